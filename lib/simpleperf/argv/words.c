#include "simpleperf/argv/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void pfai_simpleperf_add_span(word_list *words, pfai_span word)
{
	char *copy = words->failed ? NULL : pfai_arena_copy(&words->arena, word);
	if (!copy || !PFAI_RESERVE(words->items, words->capacity, words->count + 2)) {
		words->failed = true;
		return;
	}
	words->items[words->count++] = copy;
	words->items[words->count] = NULL;
}

void pfai_simpleperf_add_all(word_list *words, const char *const *list)
{
	for (; list && *list; list++)
		pfai_simpleperf_add_span(words, pfai_span_of(*list));
}

void pfai_simpleperf_add_built(word_list *words, pfai_buf *text)
{
	words->failed |= text->failed;
	pfai_simpleperf_add_span(words, pfai_buf_span(text));
	pfai_buf_release(text);
}

void pfai_simpleperf_add_number(word_list *words, int64_t number)
{
	char digits[24];
	snprintf(digits, sizeof(digits), "%" PRId64, number);
	ADD_WORDS(words, digits);
}

void pfai_simpleperf_words_release(word_list *words)
{
	free((void *)words->items);
	pfai_arena_release(&words->arena);
	*words = (word_list){0};
}

void pfai_simpleperf_join(pfai_buf *text, const word_list *words, const char *separator)
{
	text->failed |= words->failed;
	for (size_t i = 0; i < words->count; i++) {
		pfai_buf_add_text(text, i ? separator : "");
		pfai_buf_add_text(text, words->items[i]);
	}
}

/* An equals sign is plain only in an option: elsewhere it may assign, or expand in zsh. */
static bool is_plain(const char *word)
{
	const char *marks = word[0] == '-' ? "_@+:,./-=" : "_@+:,./-";
	for (const char *at = word; *at; at++)
		if (!pfai_is_letter(*at) && !pfai_is_digit(*at) && !strchr(marks, *at))
			return false;
	return word[0] != '\0';
}

void pfai_simpleperf_quote(pfai_buf *line, const char *word)
{
	if (is_plain(word)) {
		pfai_buf_add_text(line, word);
		return;
	}
	pfai_span rest = pfai_span_of(word);
	pfai_buf_add_text(line, "'");
	for (bool more = true; more;) {
		pfai_span part;
		more = pfai_take_until(&rest, '\'', &part);
		pfai_buf_add(line, part.data, part.size);
		pfai_buf_add_text(line, more ? "'\\''" : "'");
	}
}

void pfai_simpleperf_quote_all(pfai_buf *line, const word_list *words)
{
	line->failed |= words->failed;
	for (size_t i = 0; i < words->count; i++) {
		pfai_buf_add_text(line, i ? " " : "");
		pfai_simpleperf_quote(line, words->items[i]);
	}
}

void pfai_simpleperf_add_adb(word_list *words, route way)
{
	ADD_WORDS(words, "adb");
	if (way.serial[0])
		ADD_WORDS(words, "-s", way.serial);
}

static void add_local_shell(word_list *words, pfa_simpleperf_su su, pfai_buf *line)
{
	if (su == PFA_SIMPLEPERF_SU_AOSP)
		ADD_WORDS(words, "su", "root");
	ADD_WORDS(words, su == PFA_SIMPLEPERF_SU_DASH_C ? "su" : "sh", "-c");
	pfai_simpleperf_add_built(words, line);
}

void pfai_simpleperf_add_shell(word_list *words, route way, pfai_buf *line)
{
	if (!way.serial) {
		add_local_shell(words, way.su, line);
		return;
	}
	pfai_simpleperf_add_adb(words, way);
	ADD_WORDS(words, "shell");
	if (way.su == PFA_SIMPLEPERF_SU_NONE) {
		pfai_simpleperf_add_built(words, line);
		return;
	}
	/* adb joins its words unquoted for the device's shell, so su's words are quoted again. */
	word_list as_root = {0};
	pfai_buf outer = {0};
	add_local_shell(&as_root, way.su, line);
	pfai_simpleperf_quote_all(&outer, &as_root);
	pfai_simpleperf_add_built(words, &outer);
	pfai_simpleperf_words_release(&as_root);
}
