/* What the parts of pfa-simpleperf share. */
#ifndef SIMPLEPERF_TOOL_H
#define SIMPLEPERF_TOOL_H

#include <perfanalysis/simpleperf_argv.h>

#include "common/cli.h"

#include <jansson.h>

enum {
	FORMAT_TEXT,
	FORMAT_NUL,
	FORMAT_JSON
};

enum {
	EXIT_COMMAND_FAILED = 1,
	EXIT_ERROR = 2
};

/* Each returns the tool's exit code. */
int print_record_command(cli *cli, const pfa_simpleperf_opts *opts);
int print_taskset_command(cli *cli, const pfa_simpleperf_opts *opts);
/* `runs` is 0 for one recording without a number. */
int record_series(cli *cli, pfa_simpleperf_opts *opts, size_t runs);

/* Both add one finished recording to a report. */
void report_as_text(FILE *out, const pfa_simpleperf_info *info);
void report_as_json(json_t *recordings, const pfa_simpleperf_info *info);

#endif
