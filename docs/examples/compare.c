/* Prints the functions that changed most between two profiles, or two directories of runs. */
#include <perfanalysis/profile_compare.h>

#include <stdio.h>

int main(int argc, char **argv)
{
	pfa_ctx *ctx = argc == 3 ? pfa_ctx_new() : NULL;
	pfa_input *a = NULL, *b = NULL;
	pfa_compare *result = NULL;
	int failed = !ctx || pfa_input_from_path(ctx, argv[1], &a) ||
		     pfa_input_from_path(ctx, argv[2], &b) ||
		     pfa_compare_run(ctx, &a, 1, &b, 1, NULL, &result);
	if (failed)
		fprintf(stderr, "%s\n", ctx ? pfa_ctx_error_message(ctx) : "usage: compare A B");
	for (size_t i = 0; !failed && i < 5 && i < pfa_compare_function_count(result); i++) {
		const pfa_compare_function *row = pfa_compare_function_at(result, i);
		printf("%14.0f %14.0f  %s\n", row->flat.a.value, row->flat.b.value, row->name);
	}
	pfa_compare_free(result);
	pfa_input_free(a);
	pfa_input_free(b);
	pfa_ctx_free(ctx);
	return failed;
}
