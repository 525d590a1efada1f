#include "fuzz/fuzz.h"

#include <jansson.h>
#include <stdlib.h>

void fuzz_require(bool condition)
{
	if (!condition)
		abort();
}

pfa_ctx *fuzz_context(void)
{
	pfa_ctx *ctx = pfa_ctx_new();
	fuzz_require(ctx != NULL);
	pfa_ctx_set_limit(ctx, PFA_LIMIT_INPUT_BYTES, 4 << 20);
	pfa_ctx_set_limit(ctx, PFA_LIMIT_DOCUMENT_BYTES, 1 << 20);
	pfa_ctx_set_limit(ctx, PFA_LIMIT_LINE_BYTES, 8 << 10);
	pfa_ctx_set_limit(ctx, PFA_LIMIT_STACK_FRAMES, 2048);
	pfa_ctx_set_limit(ctx, PFA_LIMIT_PROFILE_FRAMES, 1 << 20);
	return ctx;
}

void fuzz_check_status(const pfa_ctx *ctx, pfa_status status)
{
	fuzz_require(status != PFA_ERR_NOMEM);
	fuzz_require(status == PFA_OK || pfa_ctx_error_message(ctx)[0]);
}

void fuzz_check_text(const char *text)
{
	/* jansson is a judge of UTF-8 that shares no code with the library's. */
	json_t *string = text ? json_string(text) : json_null();
	fuzz_require(string != NULL);
	json_decref(string);
}

void fuzz_check_warnings(const pfa_warnings *warnings)
{
	for (size_t i = 0; i < pfa_warnings_count(warnings); i++)
		fuzz_check_text(pfa_warnings_at(warnings, i));
}
