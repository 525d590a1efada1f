/* Checks the unified-memory reports in a directory: umcheck DIRECTORY */
#include <perfanalysis/um_validate.h>

#include <inttypes.h>
#include <stdio.h>

static void print_result(const pfa_umcheck *check)
{
	for (size_t i = 0; i < pfa_umcheck_finding_count(check); i++) {
		const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, i);
		printf("%s: %s: expected %s, found %s\n", finding->file, finding->rule,
		       finding->expected, finding->found);
	}
	const pfa_umcheck_totals *totals = pfa_umcheck_get_totals(check, PFA_UMCHECK_ALL);
	printf("%s; %" PRIu64 " page faults, %" PRIu64 " bytes moved to the GPUs\n",
	       pfa_umcheck_passed(check) ? "passed" : "failed", totals->page_faults,
	       totals->migrations[PFA_UMCHECK_HOST_TO_DEVICE].total_size_bytes);
}

int main(int argc, char **argv)
{
	pfa_ctx *ctx = argc == 2 ? pfa_ctx_new() : NULL;
	if (!ctx) {
		fprintf(stderr, "usage: %s DIRECTORY\n", argv[0]);
		return 2;
	}
	pfa_input *directory = NULL;
	pfa_umcheck *check = NULL;
	int code = 2;
	if (pfa_input_from_path(ctx, argv[1], &directory) == PFA_OK &&
	    pfa_umcheck_run(ctx, directory, NULL, NULL, &check) == PFA_OK) {
		print_result(check);
		code = pfa_umcheck_passed(check) ? 0 : 1;
	} else {
		fprintf(stderr, "%s\n", pfa_ctx_error_message(ctx));
	}
	pfa_umcheck_free(check);
	pfa_input_free(directory);
	pfa_ctx_free(ctx);
	return code;
}
