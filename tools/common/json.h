/* JSON reports through jansson. These exit when memory runs out, so no key is silently lost. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <perfanalysis/core.h>

#include <jansson.h>
#include <stdio.h>

/* Null when the value is not finite. */
json_t *cli_json_real(double value);
/* An integer, or a real from 2^63 on, where jansson has none. */
json_t *cli_json_count(uint64_t value);
/* Null for NULL. Bad UTF-8 becomes U+FFFD. */
json_t *cli_json_text(const char *text);
json_t *cli_json_warnings(const pfa_warnings *warnings);

/* Both take over `value` and return it, so that a new object or array can be filled next. */
json_t *cli_json_set(json_t *object, const char *key, json_t *value);
json_t *cli_json_append(json_t *array, json_t *value);

/* Writes `root` indented by two, with a line end, and releases it. */
void cli_json_write(FILE *out, json_t *root);
/* Writes `root` compactly, safe inside an HTML script element, and releases it. */
void cli_json_write_for_script(FILE *out, json_t *root);

#endif
