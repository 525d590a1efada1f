/* Whole-buffer inflating through libdeflate, within a limit. Checksums are verified. */
#ifndef PFAI_INFLATE_H
#define PFAI_INFLATE_H

#include "base/buffer.h"

/* Starts zeroed and serves one thread. Keep it between calls: it holds libdeflate's tables. */
typedef struct pfai_inflater {
	struct libdeflate_decompressor *decompressor;
} pfai_inflater;

bool pfai_is_gzip(pfai_span bytes);
/* Replaces `out` with every member's content, within the input limit. */
pfa_status pfai_inflate_gzip(pfa_ctx *ctx, pfai_inflater *inflater, const char *name,
			     pfai_span packed, pfai_buf *out);
/* Replaces `out` with one zlib stream's content, within the document limit. */
pfa_status pfai_inflate_zlib(pfa_ctx *ctx, pfai_inflater *inflater, const char *name,
			     pfai_span packed, pfai_buf *out);
void pfai_inflater_release(pfai_inflater *inflater);

#endif
