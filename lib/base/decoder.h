/*
 * Turns text as people save it into plain text: UTF-16 becomes UTF-8, a byte-order mark and
 * terminal escapes go, and CRLF or a lone CR becomes LF. Bytes that are not valid UTF-8 pass
 * through. The outcome does not depend on how the input is cut into pieces.
 */
#ifndef PFAI_DECODER_H
#define PFAI_DECODER_H

#include "base/buffer.h"

typedef enum {
	PFAI_ENCODING_UNKNOWN,
	PFAI_UTF8,
	PFAI_UTF16_LE,
	PFAI_UTF16_BE,
	PFAI_UTF32
} pfai_encoding;

/* Starts zeroed. */
typedef struct pfai_decoder {
	pfai_encoding encoding;

	pfai_buf held, utf8, plain;
	uint32_t high_surrogate;
	int escape_state;
	bool after_cr;
} pfai_decoder;

/* `out` points into `bytes` or the decoder, until the next call. `last` ends the input. */
pfa_status pfai_decode(pfa_ctx *ctx, pfai_decoder *decoder, const char *name, pfai_span bytes,
		       bool last, pfai_span *out);
void pfai_decoder_release(pfai_decoder *decoder);

/* Appends the plain text of a whole input, or of its first bytes to tell a format by. */
pfa_status pfai_decode_all(pfa_ctx *ctx, const char *name, pfai_span bytes, pfai_buf *out);

#endif
