/* A JSON configuration, and the commands that are built from it. Nothing is run. */
#include <perfanalysis/simpleperf_argv.h>

#include "fuzz.h"

#include <string.h>

static void check_command(const pfa_ctx *ctx, pfa_status status, pfa_simpleperf_argv *argv)
{
	fuzz_check_status(ctx, status);
	fuzz_require((status == PFA_OK) == (argv != NULL));
	if (!argv)
		return;
	size_t count = pfa_simpleperf_argv_word_count(argv);
	size_t bytes = 0;
	for (size_t i = 0; i < count; i++)
		bytes += strlen(pfa_simpleperf_argv_word_at(argv, i));
	fuzz_require(count >= 3 && !pfa_simpleperf_argv_word_at(argv, count));
	fuzz_require(strlen(pfa_simpleperf_argv_line(argv)) >= bytes + count - 1);
	fuzz_check_warnings(pfa_simpleperf_argv_warnings(argv));
	pfa_simpleperf_argv_free(argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_input *input = NULL;
	pfa_simpleperf_opts *opts = NULL;
	pfa_simpleperf_argv *argv = NULL;
	fuzz_require(pfa_input_from_memory(ctx, data, size, "config", &input) == PFA_OK);
	fuzz_require(pfa_simpleperf_opts_new(ctx, &opts) == PFA_OK);
	fuzz_check_status(ctx, pfa_simpleperf_opts_read_config(ctx, opts, input));
	pfa_status status = pfa_simpleperf_argv_build(ctx, opts, &argv);
	check_command(ctx, status, argv);
	status = pfa_simpleperf_argv_build_taskset(ctx, opts, &argv);
	check_command(ctx, status, argv);
	pfa_simpleperf_opts_free(opts);
	pfa_input_free(input);
	pfa_ctx_free(ctx);
	return 0;
}
