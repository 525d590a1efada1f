/*
 * The one reader of text lines, in constant memory; decoder.h says what it cleans. It pulls from a
 * stream, or has bytes pushed to it:
 *
 *	pfai_lines_init(&lines, ctx, stream.name, &stream, warnings);
 *	while (status == PFA_OK && pfai_lines_next(&lines, &line))
 *		status = parse(line);
 *	status = status ? status : lines.status;
 *	pfai_lines_release(&lines);
 */
#ifndef PFAI_LINES_H
#define PFAI_LINES_H

#include "base/decoder.h"
#include "base/stream.h"

typedef struct pfai_lines {
	/* Why the lines ended; PFA_OK at the end of the input, or of what was pushed. */
	pfa_status status;
	/* Of the last line taken, from 1. */
	uint64_t number;
	/* The input's last line has no line end, and is the one just taken or peeked. */
	bool unterminated;
	/* An owner that outlives one call sets this anew before each push. */
	pfa_ctx *ctx;
	const char *name;

	pfai_stream *stream;
	pfa_warnings *warnings;
	pfai_decoder decoder;
	pfai_span pushed, decoded, block;
	pfai_buf partial;
	bool push_ended, input_ended, partial_given, skipping;
} pfai_lines;

/*
 * `stream` is NULL for pushing. A line past the line limit is skipped with a warning, or is
 * PFA_ERR_LIMIT when `warnings` is NULL.
 */
void pfai_lines_init(pfai_lines *lines, pfa_ctx *ctx, const char *name, pfai_stream *stream,
		     pfa_warnings *warnings);
void pfai_lines_release(pfai_lines *lines);

/* The next line without its line end, valid until the next call. Blank lines are given too. */
bool pfai_lines_next(pfai_lines *lines, pfai_span *line);

/*
 * For readers that search rather than look at each line: one or more whole lines, each with its
 * LF unless `unterminated` is set. They stay unread until taken or skipped.
 */
bool pfai_lines_peek(pfai_lines *lines, pfai_span *block);
/* Passes over the first `size` bytes of that block, which must be whole lines, and counts them. */
void pfai_lines_skip(pfai_lines *lines, size_t size);

/* Borrows `bytes` until next or peek returns false, which must happen before another push. */
void pfai_lines_push(pfai_lines *lines, pfai_span bytes, bool last);

#endif
