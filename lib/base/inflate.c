#include "base/inflate.h"

#include <libdeflate.h>
#include <stdlib.h>

enum {
	/* Deflate cannot expand more than this. */
	BEST_RATIO = 1032,
	/* A size trailer is believed up to this ratio; past it, the data must bear it out. */
	PLAUSIBLE_RATIO = 32,
	/* A false trailer can cost no more real memory than this. */
	USUAL_RATIO = 8,
	GROWTH = 4,
	SMALLEST_ROOM = 4096,
};

typedef enum libdeflate_result (*decompress_fn)(struct libdeflate_decompressor *, const void *,
						size_t, void *, size_t, size_t *, size_t *);

struct job {
	decompress_fn decompress;
	const char *format, *name;
	pfa_limit limit;
	/* What is left to inflate, and the size of it all. */
	pfai_span packed;
	size_t packed_size;
	/* The content's size according to the file, or 0. */
	uint64_t claimed;
	/* How large the content may grow without another allocation. */
	uint64_t room;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

bool pfai_is_gzip(pfai_span bytes)
{
	return pfai_span_starts(bytes, "\x1f\x8b");
}

static pfa_status damaged(pfa_ctx *ctx, const struct job *job, const char *how)
{
	return pfai_fail(ctx, PFA_ERR_FORMAT,
			 "%s: the %s data from byte %zu %s; copy or record it again", job->name,
			 job->format, job->packed_size - job->packed.size, how);
}

static pfa_status set_room(pfa_ctx *ctx, struct job *job, uint64_t room, pfai_buf *out)
{
	job->room = smaller(smaller(room, ctx->limits[job->limit]), PTRDIFF_MAX / 2);
	if (job->room < out->capacity)
		return PFA_OK;
	char *data = realloc(out->data, job->room + 1);
	if (!data)
		return pfai_nomem(ctx);
	out->data = data;
	out->capacity = job->room + 1;
	return PFA_OK;
}

static pfa_status grow_room(pfa_ctx *ctx, struct job *job, pfai_buf *out)
{
	uint64_t limit = ctx->limits[job->limit],
		 possible = (uint64_t)job->packed_size * BEST_RATIO;
	if (job->room >= possible)
		return damaged(ctx, job, "is damaged or cut short");
	if (job->room >= limit || (job->claimed > limit && job->claimed <= possible))
		return pfai_fail_limit(ctx, job->limit, job->name, 0);
	uint64_t room = (job->room > job->packed_size ? job->room : job->packed_size) * GROWTH;
	return set_room(ctx, job, job->claimed > job->room ? smaller(room, job->claimed) : room,
			out);
}

/* libdeflate cannot stream, so a member that does not fit starts again with more room. */
static pfa_status inflate_member(pfa_ctx *ctx, pfai_inflater *inflater, struct job *job,
				 pfai_buf *out)
{
	if (!inflater->decompressor)
		inflater->decompressor = libdeflate_alloc_decompressor();
	if (!inflater->decompressor)
		return pfai_nomem(ctx);
	for (;;) {
		size_t taken = 0, made = 0;
		enum libdeflate_result result = job->decompress(
			inflater->decompressor, job->packed.data, job->packed.size,
			out->data + out->size, job->room - out->size, &taken, &made);
		if (result == LIBDEFLATE_SUCCESS) {
			job->packed = pfai_span_after(job->packed, taken);
			out->size += made;
			out->data[out->size] = '\0';
			return PFA_OK;
		}
		if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
			return damaged(ctx, job,
				       "is damaged or cut short, or fails its checksum or size");
		PFAI_TRY(grow_room(ctx, job, out));
		PFAI_TRY(pfai_progress_add(ctx, 0));
	}
}

/* The last member's size modulo 2^32, so a hint at best. */
static uint64_t size_trailer(pfai_span packed)
{
	uint64_t size = 0;
	for (size_t i = 1; i <= 4 && i <= packed.size; i++)
		size = size << 8 | (uint8_t)packed.data[packed.size - i];
	return size;
}

/* Tape and archive tools pad a gzip file with zeros. */
static bool only_padding(pfai_span bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		if (bytes.data[i])
			return false;
	return true;
}

pfa_status pfai_inflate_gzip(pfa_ctx *ctx, pfai_inflater *inflater, const char *name,
			     pfai_span packed, pfai_buf *out)
{
	struct job job = {libdeflate_gzip_decompress_ex, "gzip", name,
			  PFA_LIMIT_INPUT_BYTES,	 packed, packed.size,
			  size_trailer(packed),		 0};
	uint64_t room = smaller(job.claimed, (uint64_t)packed.size * PLAUSIBLE_RATIO);
	pfai_buf_clear(out);
	PFAI_TRY(set_room(ctx, &job, room + SMALLEST_ROOM, out));
	pfai_expect_filling(out->data, smaller(job.room, (uint64_t)packed.size * USUAL_RATIO));
	do
		PFAI_TRY(inflate_member(ctx, inflater, &job, out));
	while (pfai_is_gzip(job.packed));
	return only_padding(job.packed) ? PFA_OK : damaged(ctx, &job, "is not a gzip member");
}

pfa_status pfai_inflate_zlib(pfa_ctx *ctx, pfai_inflater *inflater, const char *name,
			     pfai_span packed, pfai_buf *out)
{
	struct job job = {libdeflate_zlib_decompress_ex,
			  "zlib",
			  name,
			  PFA_LIMIT_DOCUMENT_BYTES,
			  packed,
			  packed.size,
			  0,
			  0};
	/* Room that an earlier stream needed is free to use. */
	uint64_t room = (uint64_t)packed.size * GROWTH + SMALLEST_ROOM;
	pfai_buf_clear(out);
	PFAI_TRY(set_room(ctx, &job, out->capacity > room ? out->capacity - 1 : room, out));
	return inflate_member(ctx, inflater, &job, out);
}

void pfai_inflater_release(pfai_inflater *inflater)
{
	libdeflate_free_decompressor(inflater->decompressor);
	inflater->decompressor = NULL;
}
