#ifndef AB_EXPECTED_H
#define AB_EXPECTED_H

#include "support/testing.h"

#include <jansson.h>

/* The parsed output of a command that must succeed; for json_decref(). */
json_t *json_of(run_result result);
/* Everything in `expected` is in `actual`, numbers to a relative tolerance. `exact` bars extras. */
void check_json(const char *where, json_t *actual, json_t *expected, double tolerance, bool exact);
/* Runs the tool on each log in the folder that the file of right answers names. */
void check_cases(const char *folder, const char *answers_path);

#endif
