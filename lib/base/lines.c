#include "base/lines.h"

#include "base/warnings.h"

/* Bounds the decoder's copies, however much is in memory already. */
enum {
	SLICE_BYTES = 128 << 10
};

void pfai_lines_init(pfai_lines *lines, pfa_ctx *ctx, const char *name, pfai_stream *stream,
		     pfa_warnings *warnings)
{
	*lines = (pfai_lines){.ctx = ctx,
			      .name = name,
			      .stream = stream,
			      .warnings = warnings,
			      .pushed = {"", 0}};
}

void pfai_lines_release(pfai_lines *lines)
{
	pfai_decoder_release(&lines->decoder);
	pfai_buf_release(&lines->partial);
}

void pfai_lines_push(pfai_lines *lines, pfai_span bytes, bool last)
{
	lines->pushed = bytes.size ? bytes : (pfai_span){"", 0};
	lines->push_ended = last;
}

/* Only a line that spans slices can pass the limit, even once UTF-16 has grown by half. */
static pfai_span first_slice(const pfai_lines *lines, pfai_span bytes)
{
	uint64_t limit = lines->ctx->limits[PFA_LIMIT_LINE_BYTES];
	size_t most = limit / 2 < SLICE_BYTES ? (size_t)limit / 2 + 1 : SLICE_BYTES;
	return (pfai_span){bytes.data, bytes.size < most ? bytes.size : most};
}

static pfa_status decode_slice(pfai_lines *lines)
{
	pfai_stream *stream = lines->stream;
	pfai_span slice;
	if (stream) {
		/* Content that is held whole needs no read, which is where progress is told. */
		PFAI_TRY(stream->offset && stream->at_end
				 ? pfai_progress_add(lines->ctx, 0)
				 : pfai_stream_fill(lines->ctx, stream, 1));
		slice = first_slice(lines, stream->window);
		pfai_stream_consume(stream, slice.size);
		lines->input_ended = stream->at_end && stream->window.size == 0;
	} else {
		slice = first_slice(lines, lines->pushed);
		lines->pushed = pfai_span_after(lines->pushed, slice.size);
		lines->input_ended = lines->push_ended && lines->pushed.size == 0;
	}
	return pfai_decode(lines->ctx, &lines->decoder, lines->name, slice, lines->input_ended,
			   &lines->decoded);
}

static pfa_status give_up_on_line(pfai_lines *lines)
{
	pfai_set_limit_error(lines->ctx, PFA_LIMIT_LINE_BYTES, lines->name, lines->number + 1);
	if (!lines->warnings)
		return PFA_ERR_LIMIT;
	lines->skipping = true;
	pfai_buf_clear(&lines->partial);
	return pfai_warn(lines->ctx, lines->warnings, "%s; the line was skipped",
			 lines->ctx->message);
}

static void give_partial(pfai_lines *lines)
{
	lines->block = pfai_buf_span(&lines->partial);
	lines->partial_given = true;
}

/* Adds decoded text to the line that spans slices, and gives that line once it is whole. */
static pfa_status extend_partial(pfai_lines *lines)
{
	pfai_span piece;
	bool whole = pfai_take_until(&lines->decoded, '\n', &piece);
	if (!lines->skipping &&
	    lines->partial.size + piece.size > lines->ctx->limits[PFA_LIMIT_LINE_BYTES])
		PFAI_TRY(give_up_on_line(lines));
	if (lines->skipping) {
		lines->skipping = !whole;
		lines->number += whole;
		return PFA_OK;
	}
	pfai_buf_add(&lines->partial, piece.data, piece.size + whole);
	PFAI_TRY(pfai_buf_status(lines->ctx, &lines->partial));
	if (whole)
		give_partial(lines);
	return PFA_OK;
}

static pfa_status split_decoded(pfai_lines *lines)
{
	pfai_span text = lines->decoded;
	const char *last_end =
		lines->partial.size || lines->skipping ? NULL : memrchr(text.data, '\n', text.size);
	if (!last_end)
		return extend_partial(lines);
	lines->block = pfai_span_between(text.data, last_end + 1);
	lines->decoded = pfai_span_after(text, lines->block.size);
	return PFA_OK;
}

static bool refill(pfai_lines *lines)
{
	if (lines->partial_given)
		pfai_buf_clear(&lines->partial);
	lines->partial_given = false;
	while (lines->status == PFA_OK && lines->block.size == 0) {
		if (lines->decoded.size) {
			lines->status = split_decoded(lines);
		} else if (lines->input_ended && lines->partial.size) {
			give_partial(lines);
			lines->unterminated = true;
		} else if (!lines->input_ended &&
			   (lines->stream || lines->pushed.size || lines->push_ended)) {
			lines->status = decode_slice(lines);
		} else {
			return false;
		}
	}
	return lines->status == PFA_OK;
}

bool pfai_lines_peek(pfai_lines *lines, pfai_span *block)
{
	if (lines->block.size == 0 && !refill(lines))
		return false;
	*block = lines->block;
	return true;
}

bool pfai_lines_next(pfai_lines *lines, pfai_span *line)
{
	if (lines->block.size == 0 && !refill(lines))
		return false;
	pfai_take_until(&lines->block, '\n', line);
	lines->number++;
	/* Files that were joined keep their byte-order marks. */
	pfai_take(line, "\xef\xbb\xbf");
	return true;
}

static uint64_t count_line_ends(const char *at, size_t size)
{
	typedef uint8_t lanes __attribute__((vector_size(16)));
	enum {
		STEP = 4 * sizeof(lanes),
		STEPS_BEFORE_OVERFLOW = 63
	};
	const char *end = at + size;
	uint64_t count = 0;
	while (end - at >= STEP) {
		lanes counts = {0};
		for (int step = 0; step < STEPS_BEFORE_OVERFLOW && end - at >= STEP;
		     step++, at += STEP) {
			lanes a, b, c, d;
			memcpy(&a, at, sizeof(a));
			memcpy(&b, at + sizeof(a), sizeof(b));
			memcpy(&c, at + 2 * sizeof(a), sizeof(c));
			memcpy(&d, at + 3 * sizeof(a), sizeof(d));
			/* A lane that matches is -1. */
			counts -= (lanes)((a == '\n') + (b == '\n') + (c == '\n') + (d == '\n'));
		}
		for (size_t lane = 0; lane < sizeof(lanes); lane++)
			count += counts[lane];
	}
	for (; at < end; at++)
		count += *at == '\n';
	return count;
}

void pfai_lines_skip(pfai_lines *lines, size_t size)
{
	if (size == 0)
		return;
	lines->number += count_line_ends(lines->block.data, size) + lines->unterminated;
	lines->block = pfai_span_after(lines->block, size);
}
