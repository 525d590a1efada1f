/* A/B tables, cut by an arm column and by time. */
#include "ab/fuzzing.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	for (int by_time = 0; by_time < 2; by_time++) {
		pfa_absplit_opts *opts = NULL;
		fuzz_require(pfa_absplit_opts_new(ctx, &opts) == PFA_OK);
		if (by_time) {
			pfa_absplit_opts_set_period(opts, 2);
			pfa_absplit_opts_set_settle(opts, 0.5);
		} else {
			fuzz_require(pfa_absplit_opts_set_arm_column(ctx, opts, "variant") ==
				     PFA_OK);
		}
		fuzz_absplit(ctx, opts, data, size);
		pfa_absplit_opts_free(opts);
	}
	pfa_ctx_free(ctx);
	return 0;
}
