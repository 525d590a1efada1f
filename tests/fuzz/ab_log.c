/* A/B logs, read in the default way and in the classic one. */
#include "ab/fuzzing.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_absplit_opts *opts = NULL;
	fuzz_require(pfa_absplit_opts_new(ctx, &opts) == PFA_OK);
	fuzz_require(pfa_absplit_opts_add_program(ctx, opts, "0xc000") == PFA_OK);
	fuzz_require(pfa_absplit_opts_add_program(ctx, opts, "draw 0x1000") == PFA_OK);
	fuzz_require(pfa_absplit_opts_add_class(ctx, opts, "copy") == PFA_OK);
	pfa_absplit_opts_set_classic(opts, size % 8 == 0);
	fuzz_absplit(ctx, opts, data, size);
	pfa_absplit_opts_free(opts);
	pfa_ctx_free(ctx);
	return 0;
}
