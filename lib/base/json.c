#include "base/json.h"

#include "base/decoder.h"

#include <errno.h>

pfa_status pfai_json_parse(pfa_ctx *ctx, const char *name, pfai_span text, size_t flags,
			   json_t **out)
{
	*out = NULL;
	if (text.size > ctx->limits[PFA_LIMIT_DOCUMENT_BYTES])
		return pfai_fail_limit(ctx, PFA_LIMIT_DOCUMENT_BYTES, name, 0);
	json_error_t error = {0};
	errno = 0;
	*out = json_loadb(text.size ? text.data : "", text.size, flags, &error);
	if (*out)
		return PFA_OK;
	/* jansson reports most failed allocations as a syntax error, or not at all. */
	if (errno == ENOMEM || json_error_code(&error) == json_error_out_of_memory)
		return pfai_nomem(ctx);
	return pfai_fail(ctx, PFA_ERR_FORMAT, "%s:%d: invalid JSON at column %d: %s", name,
			 error.line, error.column, error.text);
}

pfa_status pfai_json_read(pfa_ctx *ctx, pfai_stream *stream, size_t flags, json_t **out)
{
	*out = NULL;
	PFAI_TRY(pfai_stream_fill_all(ctx, stream, PFA_LIMIT_DOCUMENT_BYTES));
	pfai_decoder decoder = {0};
	pfai_span text;
	pfa_status status = pfai_decode(ctx, &decoder, stream->name, stream->window, true, &text);
	if (status == PFA_OK)
		status = pfai_json_parse(ctx, stream->name, text, flags, out);
	pfai_decoder_release(&decoder);
	return status;
}
