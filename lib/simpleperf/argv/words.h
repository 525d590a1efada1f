/* Lists of command words, and their quoting for each shell on the way to the recorder. */
#ifndef PFAI_SIMPLEPERF_WORDS_H
#define PFAI_SIMPLEPERF_WORDS_H

#include <perfanalysis/simpleperf_argv.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Starts zeroed. A failure sticks, as in a buffer. `items`, once set, ends in NULL. */
typedef struct word_list {
	char **items;
	size_t count, capacity;
	pfai_arena arena;
	bool failed;
} word_list;

/* The way to where the recorder runs. */
typedef struct route {
	/* NULL without adb; "" for the device that adb picks. */
	const char *serial;
	pfa_simpleperf_su su;
} route;

static inline bool route_is_direct(route way)
{
	return !way.serial && way.su == PFA_SIMPLEPERF_SU_NONE;
}

void pfai_simpleperf_add_span(word_list *words, pfai_span word);
/* Adds each of a list that ends in NULL, which may itself be NULL. */
void pfai_simpleperf_add_all(word_list *words, const char *const *list);
#define ADD_WORDS(words, ...) \
	pfai_simpleperf_add_all(words, (const char *const[]){__VA_ARGS__, NULL})
/* Adds the text as one word, or takes over its failure. The text is released. */
void pfai_simpleperf_add_built(word_list *words, pfai_buf *text);
void pfai_simpleperf_add_number(word_list *words, int64_t number);
void pfai_simpleperf_words_release(word_list *words);

static inline const char *const *words_of(const word_list *words)
{
	return (const char *const *)words->items;
}

static inline pfa_status words_status(pfa_ctx *ctx, const word_list *words)
{
	return words->failed ? pfai_nomem(ctx) : PFA_OK;
}

/* Appends the words with `separator` between them. */
void pfai_simpleperf_join(pfai_buf *text, const word_list *words, const char *separator);
/* Appends a word, or words, so that a POSIX shell reads them back unchanged. */
void pfai_simpleperf_quote(pfai_buf *line, const char *word);
void pfai_simpleperf_quote_all(pfai_buf *line, const word_list *words);

/* Adds "adb" and the choice of device. */
void pfai_simpleperf_add_adb(word_list *words, route way);
/* Adds the command that has a shell at the end of the route run `line`, which is released. */
void pfai_simpleperf_add_shell(word_list *words, route way, pfai_buf *line);

#endif
