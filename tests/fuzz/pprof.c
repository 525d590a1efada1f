/* The pprof reader and every analysis behind it: the input against a small profile, and itself. */
#include "fuzz.h"

#include <perfanalysis/profile_compare.h>

#include <math.h>

/* cpu/ns, with one sample of 5 in the function "f". */
static const char baseline[] = "\x0a\x04\x08\x01\x10\x02\x12\x04\x08\x01\x10\x05"
			       "\x22\x06\x08\x01\x22\x02\x08\x01\x2a\x04\x08\x01\x10\x03"
			       "\x32\x00\x32\x03\x63\x70\x75\x32\x02\x6e\x73\x32\x01\x66";

static void check_result(const pfa_compare *result)
{
	size_t count = pfa_compare_function_count(result);
	for (size_t i = 0; i < count; i++) {
		const pfa_compare_function *function = pfa_compare_function_at(result, i);
		fuzz_check_text(function->name);
		fuzz_require(isfinite(function->cum.difference));
		fuzz_require(!(function->flat.p_adjusted < 0 || function->flat.p_adjusted > 1));
		fuzz_require((function->path_length > 0) ==
			     (function->role == PFA_COMPARE_ROLE_CAUSE));
	}
	for (size_t i = 0; i < pfa_compare_stack_count(result); i++) {
		const pfa_compare_stack *stack = pfa_compare_stack_at(result, i);
		for (size_t frame = 0; frame < stack->depth; frame++)
			fuzz_require(stack->frames[frame] < count);
	}
	fuzz_check_text(pfa_compare_get_summary(result)->metric);
	fuzz_check_text(pfa_compare_get_summary(result)->unit);
	fuzz_check_warnings(pfa_compare_warnings(result));
}

static pfa_status try_runs(pfa_ctx *ctx, pfa_input *a, pfa_input *b, size_t runs,
			   const pfa_compare_opts *opts)
{
	pfa_input *sides[2][2] = {{a, a}, {b, b}};
	pfa_compare *result = NULL;
	pfa_status status = pfa_compare_run(ctx, sides[0], runs, sides[1], runs, opts, &result);
	fuzz_check_status(ctx, status);
	if (status == PFA_OK)
		check_result(result);
	pfa_compare_free(result);
	return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_input *input = NULL;
	pfa_input *other = NULL;
	pfa_compare_opts *opts = NULL;
	fuzz_require(pfa_input_from_memory(ctx, data, size, "input", &input) == PFA_OK &&
		     pfa_input_from_memory(ctx, baseline, sizeof(baseline) - 1, "other", &other) ==
			     PFA_OK &&
		     pfa_compare_opts_new(ctx, &opts) == PFA_OK);
	if (try_runs(ctx, input, input, 1, opts) == PFA_OK) {
		pfa_compare_opts_set_classic(opts, 1);
		try_runs(ctx, other, input, 1, opts);
		pfa_compare_opts_set_classic(opts, 0);
		pfa_compare_opts_set_keep_stacks(opts, 1);
		pfa_compare_opts_set_basis(opts, (pfa_compare_basis)(size % 3));
		try_runs(ctx, other, input, 2, opts);
		fuzz_require(pfa_compare_opts_add_ignore(ctx, opts, "^g") == PFA_OK &&
			     pfa_compare_opts_add_label(ctx, opts, "bytes",
							size % 2 ? "1b:" : "1.") == PFA_OK);
		try_runs(ctx, input, input, 1, opts);
	}
	pfa_compare_opts_free(opts);
	pfa_input_free(other);
	pfa_input_free(input);
	pfa_ctx_free(ctx);
	return 0;
}
