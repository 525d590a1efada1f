/* Borrowed runs of bytes, and the ASCII tests that stand in for <ctype.h>. */
#ifndef PFAI_SPAN_H
#define PFAI_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Not NUL-terminated, and may hold NUL. */
typedef struct pfai_span {
	const char *data;
	size_t size;
} pfai_span;

/* For "%.*s" in a message, which quotes 200 bytes at most. */
#define PFAI_SPAN_ARGS(span) (int)((span).size < 200 ? (span).size : 200), (span).data

static inline bool pfai_is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char pfai_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool pfai_is_letter(char c)
{
	return pfai_lower(c) >= 'a' && pfai_lower(c) <= 'z';
}

static inline bool pfai_is_hex(char c)
{
	return pfai_is_digit(c) || (pfai_lower(c) >= 'a' && pfai_lower(c) <= 'f');
}

static inline bool pfai_is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline pfai_span pfai_span_of(const char *text)
{
	return (pfai_span){text, strlen(text)};
}

static inline pfai_span pfai_span_between(const char *start, const char *end)
{
	return (pfai_span){start, (size_t)(end - start)};
}

static inline const char *pfai_span_end(pfai_span span)
{
	return span.data + span.size;
}

/* The span without its first `count` bytes, which it must have. */
static inline pfai_span pfai_span_after(pfai_span span, size_t count)
{
	return (pfai_span){span.data + count, span.size - count};
}

static inline bool pfai_span_equal(pfai_span a, pfai_span b)
{
	return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool pfai_span_is(pfai_span span, const char *text)
{
	return pfai_span_equal(span, pfai_span_of(text));
}

static inline bool pfai_span_is_nocase(pfai_span span, const char *text)
{
	if (span.size != strlen(text))
		return false;
	for (size_t i = 0; i < span.size; i++)
		if (pfai_lower(span.data[i]) != pfai_lower(text[i]))
			return false;
	return true;
}

static inline bool pfai_span_starts(pfai_span span, const char *prefix)
{
	size_t size = strlen(prefix);
	return span.size >= size && pfai_span_is((pfai_span){span.data, size}, prefix);
}

static inline bool pfai_span_ends(pfai_span span, const char *suffix)
{
	size_t size = strlen(suffix);
	return span.size >= size && pfai_span_is(pfai_span_after(span, span.size - size), suffix);
}

/* The first occurrence, or NULL. */
static inline const char *pfai_span_find(pfai_span span, const char *needle)
{
	return span.size ? memmem(span.data, span.size, needle, strlen(needle)) : NULL;
}

/* Steps over `prefix` if the span starts with it. */
static inline bool pfai_take(pfai_span *span, const char *prefix)
{
	if (!pfai_span_starts(*span, prefix))
		return false;
	*span = pfai_span_after(*span, strlen(prefix));
	return true;
}

/* Takes the text before `separator`, or all of it if there is none, and tells which. */
static inline bool pfai_take_until(pfai_span *span, char separator, pfai_span *before)
{
	const char *at = span->size ? memchr(span->data, separator, span->size) : NULL;
	*before = at ? pfai_span_between(span->data, at) : *span;
	if (span->size)
		*span = pfai_span_after(*span, before->size + (at != NULL));
	return at != NULL;
}

static inline pfai_span pfai_trim_start(pfai_span span)
{
	while (span.size && pfai_is_space(span.data[0]))
		span = pfai_span_after(span, 1);
	return span;
}

static inline pfai_span pfai_trim_end(pfai_span span)
{
	while (span.size && pfai_is_space(span.data[span.size - 1]))
		span.size--;
	return span;
}

static inline pfai_span pfai_trim(pfai_span span)
{
	return pfai_trim_end(pfai_trim_start(span));
}

/* Takes the next run of bytes that are not white space; it is empty at the end. */
static inline pfai_span pfai_take_word(pfai_span *span)
{
	*span = pfai_trim_start(*span);
	pfai_span word = {span->data, 0};
	while (word.size < span->size && !pfai_is_space(word.data[word.size]))
		word.size++;
	if (word.size)
		*span = pfai_span_after(*span, word.size);
	return word;
}

/* What follows a path's last slash. */
static inline pfai_span pfai_base_name(pfai_span path)
{
	const char *slash = path.size ? memrchr(path.data, '/', path.size) : NULL;
	return slash ? pfai_span_between(slash + 1, pfai_span_end(path)) : path;
}

#endif
