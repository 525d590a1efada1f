/* What the files of this folder share, and tools do not need. */
#ifndef CLI_INTERNAL_H
#define CLI_INTERNAL_H

#include "common/cli.h"

#include <stdarg.h>

/* Common options have negative ids, so that they never meet a tool's. */
enum {
	OPTION_HELP = -100,
	OPTION_VERSION,
	OPTION_FORMAT,
	OPTION_OUTPUT,
	OPTION_THREADS,
	OPTION_LIMIT,
	OPTION_COLOR,
	OPTION_NO_COLOR,
};

extern const cli_option cli_common_options[];

/* For free(). */
char *cli_vformat(const char *format, va_list args) CLI_PRINTF(1, 0);
/* "a, b or c", for free(). */
char *cli_list_choices(const char *const *choices);
void cli_write_help(const cli_tool *tool, FILE *out);

void cli_progress_start(cli *cli);
/* Wipes the progress line, before anything else is written. */
void cli_progress_clear(cli *cli);

/* False after reporting that the report was not written. */
bool cli_close_output(cli *cli);

#endif
