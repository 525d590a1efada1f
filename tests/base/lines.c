#include "base/lines.h"
#include "base/internals.h"
#include "base/utf8.h"
#include "base/warnings.h"

struct saving {
	pfai_encoding encoding;
	bool mark;
	const char *line_end;
};

static void add_unit(pfai_buf *saved, const struct saving *how, uint32_t unit)
{
	bool little = how->encoding == PFAI_UTF16_LE;
	uint8_t bytes[2] = {(uint8_t)(little ? unit : unit >> 8),
			    (uint8_t)(little ? unit >> 8 : unit)};
	pfai_buf_add(saved, bytes, 2);
}

static void add_character(pfai_buf *saved, const struct saving *how, uint32_t character)
{
	char bytes[4];
	if (how->encoding == PFAI_UTF8) {
		pfai_buf_add(saved, bytes, pfai_utf8_encode(character, bytes));
	} else if (character > 0xffff) {
		add_unit(saved, how, 0xd800 + ((character - 0x10000) >> 10));
		add_unit(saved, how, 0xdc00 + (character & 0x3ff));
	} else {
		add_unit(saved, how, character);
	}
}

static void add_ascii(pfai_buf *saved, const struct saving *how, const char *text)
{
	for (; *text; text++)
		add_character(saved, how, (uint8_t)*text);
}

static void make_text(uint64_t *seed, pfai_buf *saved, pfai_buf *plain)
{
	static const char *const ends[] = {"\n", "\r\n", "\r", "\r\r\n", "\r\033[0m\n"};
	static const char *const escapes[] = {"\033[m", "\033[1;31m",	  "\033[?25l",
					      "\033(B", "\033]0;title\a", "\033]8;;file:x\033\\"};
	static const uint32_t characters[] = {'a', '[', ' ', 'm', 0xe9, 0x2014, 0x1f600};
	static const struct saving utf8 = {PFAI_UTF8};
	struct saving how = {PFAI_UTF8 + random_below(seed, 3), random_below(seed, 2),
			     ends[random_below(seed, COUNT(ends))]};
	if (how.mark)
		add_character(saved, &how, 0xfeff);
	for (uint64_t line = 1 + random_below(seed, 8); line > 0; line--) {
		add_ascii(saved, &how, ">");
		pfai_buf_add_text(plain, ">");
		for (uint64_t left = random_below(seed, 12); left > 0; left--) {
			uint32_t character = characters[random_below(seed, COUNT(characters))];
			add_character(saved, &how, character);
			add_character(plain, &utf8, character);
			if (random_below(seed, 4) == 0)
				add_ascii(saved, &how, escapes[random_below(seed, COUNT(escapes))]);
		}
		if (line > 1 || random_below(seed, 2)) {
			add_ascii(saved, &how, how.line_end);
			pfai_buf_add_text(plain, "\n");
		}
	}
}

static void take_lines(pfai_lines *lines, pfai_buf *got)
{
	for (pfai_span line; pfai_lines_next(lines, &line);) {
		pfai_buf_add(got, line.data, line.size);
		pfai_buf_add_text(got, lines->unterminated ? "" : "\n");
	}
}

void lines_are_the_same_however_saved_and_cut(void **state)
{
	uint64_t seed = 1;
	for (int round = 0; round < 3000; round++) {
		pfai_buf saved = {0}, plain = {0}, got = {0};
		make_text(&seed, &saved, &plain);
		pfai_lines lines;
		pfai_lines_init(&lines, *state, "text", NULL, NULL);
		uint64_t largest = 2 + random_below(&seed, round % 2 ? 5 : 500);
		for (size_t at = 0, size; at < saved.size; at += size) {
			size = random_below(&seed, largest);
			size = size < saved.size - at ? size : saved.size - at;
			pfai_lines_push(&lines, (pfai_span){saved.data + at, size}, false);
			take_lines(&lines, &got);
		}
		pfai_lines_push(&lines, (pfai_span){0}, true);
		take_lines(&lines, &got);
		assert_ok(*state, lines.status);
		assert_string_equal(got.data, plain.data);
		pfai_lines_release(&lines);
		pfai_buf_release(&saved);
		pfai_buf_release(&plain);
		pfai_buf_release(&got);
	}
}

/* Skipping counts with vector instructions, and taking does not. */
void skipping_counts_lines_as_taking_does(void **state)
{
	uint64_t seed = 2;
	for (uint64_t spacing = 1; spacing < 3000; spacing *= 3) {
		pfai_buf text = {0};
		for (uint64_t size = random_below(&seed, 400000); size > 0; size--)
			pfai_buf_add_text(&text, random_below(&seed, spacing) ? "x" : "\n");
		pfai_lines taken, skipped;
		pfai_lines_init(&taken, *state, "text", NULL, NULL);
		pfai_lines_push(&taken, pfai_buf_span(&text), true);
		skipped = taken;
		pfai_span span;
		while (pfai_lines_next(&taken, &span))
			continue;
		while (pfai_lines_peek(&skipped, &span))
			pfai_lines_skip(&skipped, span.size);
		assert_true(taken.number > 0);
		assert_int_equal(skipped.number, taken.number);
		pfai_lines_release(&taken);
		pfai_lines_release(&skipped);
		pfai_buf_release(&text);
	}
}

void long_lines_are_skipped_or_refused(void **state)
{
	pfa_ctx_set_limit(*state, PFA_LIMIT_LINE_BYTES, 4);
	pfa_warnings warnings = {0};
	for (int skips = 0; skips < 2; skips++) {
		pfai_buf got = {0};
		pfai_lines lines;
		pfai_lines_init(&lines, *state, "log", NULL, skips ? &warnings : NULL);
		pfai_lines_push(&lines, pfai_span_of("1234\n12345\nab\n123456789012"), true);
		take_lines(&lines, &got);
		assert_status(*state, lines.status, skips ? PFA_OK : PFA_ERR_LIMIT);
		assert_string_equal(got.data, skips ? "1234\nab\n" : "1234\n");
		pfai_lines_release(&lines);
		pfai_buf_release(&got);
	}
	assert_int_equal(pfa_warnings_count(&warnings), 2);
	assert_contains(pfa_warnings_at(&warnings, 0),
			"log:2: a line is too long (the limit line-bytes is 4)");
	assert_contains(pfa_warnings_at(&warnings, 1), "log:4:");
	pfai_warnings_release(&warnings);
}

void bad_utf8_is_mended(void **state)
{
	(void)state;
	static const char text[] = "long enough\0\xe2\x82 \xed\xa0\x80 \xc0\xaf \xf0\x9f\x98\x80";
	pfai_buf mended = {0};
	pfai_utf8_add_clean(&mended, (pfai_span){text, sizeof(text) - 1});
	assert_string_equal(mended.data,
			    "long enough\ufffd\ufffd \ufffd\ufffd\ufffd \ufffd\ufffd \U0001f600");
	pfai_buf_clear(&mended);
	pfai_utf8_add_legacy(&mended, pfai_span_of("caf\xe9 \x80 \xc3\xa9"));
	assert_string_equal(mended.data, "caf\u00e9 \u20ac \u00e9");
	pfai_buf_release(&mended);
}
