/* The profile readers other than pprof's: whatever they accept must equal itself. */
#include "fuzz/fuzz.h"

#include <perfanalysis/profile_compare.h>

#include <math.h>

static void check_result(const pfa_compare *compare)
{
	fuzz_check_warnings(pfa_compare_warnings(compare));
	fuzz_check_text(pfa_compare_get_summary(compare)->metric);
	size_t functions = pfa_compare_function_count(compare);
	for (size_t i = 0; i < functions; i++)
		fuzz_check_text(pfa_compare_function_at(compare, i)->name);
	for (size_t i = 0; i < pfa_compare_stack_count(compare); i++) {
		const pfa_compare_stack *stack = pfa_compare_stack_at(compare, i);
		fuzz_require(isfinite(stack->a.value) && stack->a.value == stack->b.value);
		for (size_t depth = 0; depth < stack->depth; depth++)
			fuzz_require(stack->frames[depth] < functions);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_input *a, *b;
	pfa_compare_opts *opts;
	pfa_compare *compare;
	fuzz_require(pfa_input_from_memory(ctx, data, size, "a", &a) == PFA_OK);
	fuzz_require(pfa_input_from_memory(ctx, data, size, "b", &b) == PFA_OK);
	fuzz_require(pfa_compare_opts_new(ctx, &opts) == PFA_OK);
	pfa_compare_opts_set_keep_stacks(opts, 1);
	pfa_compare_opts_set_raw_names(opts, size % 8 == 0);
	if (size % 8 == 1)
		fuzz_require(pfa_compare_opts_add_label(ctx, opts, "thread", "i") == PFA_OK);

	pfa_status status = pfa_compare_run(ctx, &a, 1, &b, 1, opts, &compare);
	fuzz_check_status(ctx, status);
	if (status == PFA_OK)
		check_result(compare);
	pfa_compare_free(compare);
	pfa_compare_opts_free(opts);
	pfa_input_free(a);
	pfa_input_free(b);
	pfa_ctx_free(ctx);
	return 0;
}
