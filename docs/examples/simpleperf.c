/*
 * simpleperf CONFIG.json [SECONDS]
 * Prints the command for a configuration. Given a time, it also records for that long.
 */
#include <perfanalysis/simpleperf_argv.h>

#include <stdio.h>
#include <stdlib.h>

static int record(pfa_ctx *ctx, const pfa_simpleperf_opts *opts, double seconds)
{
	pfa_simpleperf_recording *recording = NULL;
	/* A harness runs its workload in place of the wait. */
	int failed = pfa_simpleperf_recording_start(ctx, opts, &recording) ||
		     pfa_simpleperf_recording_wait(ctx, recording, seconds, NULL) ||
		     pfa_simpleperf_recording_stop(ctx, recording);
	if (!failed) {
		const pfa_simpleperf_info *info = pfa_simpleperf_recording_get_info(recording);
		printf("%s: %llu samples\n", info->path, (unsigned long long)info->samples);
	}
	pfa_simpleperf_recording_free(recording);
	return failed;
}

int main(int argc, char **argv)
{
	pfa_ctx *ctx = argc == 2 || argc == 3 ? pfa_ctx_new() : NULL;
	pfa_input *config = NULL;
	pfa_simpleperf_opts *opts = NULL;
	pfa_simpleperf_argv *command = NULL;
	if (!ctx) {
		fputs("usage: simpleperf CONFIG.json [SECONDS]\n", stderr);
		return 2;
	}
	int failed = pfa_input_from_path(ctx, argv[1], &config) ||
		     pfa_simpleperf_opts_new(ctx, &opts) ||
		     pfa_simpleperf_opts_read_config(ctx, opts, config) ||
		     pfa_simpleperf_argv_build(ctx, opts, &command);
	if (!failed) {
		const pfa_warnings *warnings = pfa_simpleperf_argv_warnings(command);
		for (size_t i = 0; i < pfa_warnings_count(warnings); i++)
			fprintf(stderr, "warning: %s\n", pfa_warnings_at(warnings, i));
		puts(pfa_simpleperf_argv_line(command));
		failed = argc == 3 && record(ctx, opts, strtod(argv[2], NULL));
	}
	if (failed)
		fprintf(stderr, "%s\n", pfa_ctx_error_message(ctx));
	pfa_simpleperf_argv_free(command);
	pfa_simpleperf_opts_free(opts);
	pfa_input_free(config);
	pfa_ctx_free(ctx);
	return failed;
}
