/* pfa-umcheck: can this unified-memory report be trusted? */
#include "report.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
	EXIT_PASSED = 0,
	EXIT_TROUBLE = 2,
	EXIT_USAGE = 64,
	EXIT_INVALID = 65,
	EXIT_NO_INPUT = 66
};

enum {
	OUTPUT_DIR = 1,
	TXT_FILE,
	JSON_FILE,
	TRACE,
	STRICT,
	REQUIRE_TRACE,
	SUMMARY
};

static const cli_option options[] = {
	{OUTPUT_DIR, "--output-dir", "DIR",
	 "check every unified_memory*.txt and .json in DIR, each against its own trace"},
	{TXT_FILE, "--txt-file", "FILE", "check this text report; needs --json-file"},
	{JSON_FILE, "--json-file", "FILE", "check this JSON report; needs --txt-file"},
	{TRACE, "--trace", "PATH",
	 "use this Perfetto trace, or directory of traces, and not those beside the report; alone, "
	 "list what it holds"},
	{STRICT, "--strict", NULL, "fail on warnings too"},
	{REQUIRE_TRACE, "--require-trace", NULL,
	 "fail if a process cannot be checked against a trace"},
	{SUMMARY, "--summary", NULL, "add what moved where, what triggered it, and hints"},
	{0},
};

static const char *const formats[] = {"text", "json", "junit", NULL};
static void (*const writers[])(const report *) = {write_text, write_json, write_junit};

static const cli_tool tool = {
	.name = "pfa-umcheck",
	.usage = "Usage: pfa-umcheck [OPTION]... --output-dir DIR\n"
		 "       pfa-umcheck [OPTION]... --txt-file FILE --json-file FILE\n"
		 "       pfa-umcheck [OPTION]... --trace PATH\n"
		 "\n"
		 "Check the unified-memory reports of rocprofiler-systems: their types and "
		 "arithmetic,\n"
		 "the text against the JSON, and both against the Perfetto trace.\n",
	.examples =
		"Examples:\n"
		"  pfa-umcheck --output-dir rocprofsys-app-output/run1 --summary\n"
		"  pfa-umcheck --txt-file unified_memory.txt --json-file unified_memory.json\n"
		"  pfa-umcheck --output-dir run1 --require-trace --format junit --output um.xml\n"
		"\n"
		"Exit codes: 0 passed, 64 bad command line, 65 a check failed, 66 an input is "
		"missing,\n"
		"2 out of memory or the report could not be written.\n",
	.options = options,
	.formats = formats,
	.has_workers = true,
	.usage_exit = EXIT_USAGE,
	.error_exit = EXIT_TROUBLE,
};

typedef struct request {
	const char *directory, *text, *json, *trace;
	bool strict, require_trace, with_summary;
} request;

/* Help wins over any mistake in the other arguments. */
static void start(cli *cli, int argc, char **argv)
{
	static char help[] = "--help";
	static char *only_help[3] = {NULL, help, NULL};
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "-h") == 0 || strcmp(argv[i], help) == 0) {
			only_help[0] = argv[0];
			cli_start(cli, &tool, 2, only_help);
			return;
		}
	}
	cli_start(cli, &tool, argc, argv);
}

static request parse_arguments(cli *cli)
{
	request asked = {0};
	cli_arg arg;
	while (cli_next(cli, &arg)) {
		switch (arg.id) {
		case OUTPUT_DIR:
			asked.directory = arg.value;
			break;
		case TXT_FILE:
			asked.text = arg.value;
			break;
		case JSON_FILE:
			asked.json = arg.value;
			break;
		case TRACE:
			asked.trace = arg.value;
			break;
		case STRICT:
			asked.strict = true;
			break;
		case REQUIRE_TRACE:
			asked.require_trace = true;
			break;
		case SUMMARY:
			asked.with_summary = true;
			break;
		default:
			cli_usage_error(
				cli, "unexpected argument '%s'; name a directory with --output-dir",
				arg.value);
		}
	}
	return asked;
}

static bool is_standard_input(const char *path)
{
	return path && strcmp(path, "-") == 0;
}

/* NULL if the request is sound. */
static const char *usage_mistake(const request *asked)
{
	bool pair = asked->text && asked->json;
	bool trace_alone = asked->trace && !asked->text && !asked->json && !asked->directory;
	if (pair == (asked->directory != NULL) && !trace_alone)
		return "provide either (--txt-file AND --json-file) OR --output-dir, not both";
	int from_standard_input = is_standard_input(asked->text) + is_standard_input(asked->json) +
				  is_standard_input(asked->trace);
	return from_standard_input > 1 ? "only one input can be standard input" : NULL;
}

static pfa_status run_check(cli *cli, const request *asked, pfa_umcheck **check)
{
	pfa_umcheck_opts *opts;
	pfa_status status = pfa_umcheck_opts_new(cli->ctx, &opts);
	if (status != PFA_OK)
		return status;
	pfa_umcheck_opts_set_strict(opts, asked->strict);
	pfa_umcheck_opts_set_require_trace(opts, asked->require_trace);

	pfa_input *trace = asked->trace ? cli_input(cli, asked->trace) : NULL;
	pfa_input *first = NULL, *second = NULL;
	if (asked->directory) {
		status = pfa_input_from_path(cli->ctx, asked->directory, &first);
		if (status == PFA_OK)
			status = pfa_umcheck_run(cli->ctx, first, trace, opts, check);
	} else if (asked->text) {
		first = cli_input(cli, asked->text);
		second = cli_input(cli, asked->json);
		status = pfa_umcheck_run_pair(cli->ctx, first, second, trace, opts, check);
	} else {
		status = pfa_umcheck_run_traces(cli->ctx, trace, opts, check);
	}
	pfa_input_free(first);
	pfa_input_free(second);
	pfa_input_free(trace);
	pfa_umcheck_opts_free(opts);
	return status;
}

static const char *failure_message(const cli *cli, const request *asked, char *room, size_t size)
{
	struct stat info;
	if (!asked->directory ||
	    (stat(asked->directory, &info) == 0 ? S_ISDIR(info.st_mode) : errno == EACCES))
		return pfa_ctx_error_message(cli->ctx);
	snprintf(room, size, "--output-dir does not exist or is not a directory: %s",
		 asked->directory);
	return room;
}

static int exit_code(pfa_status status, const pfa_umcheck *check)
{
	if (status == PFA_ERR_IO || status == PFA_ERR_NO_DATA)
		return EXIT_NO_INPUT;
	return status == PFA_OK && pfa_umcheck_passed(check) ? EXIT_PASSED : EXIT_INVALID;
}

/* Test harnesses read standard error in place of standard output if it has anything, so it is kept
 * quiet. */
int main(int argc, char **argv)
{
	cli cli;
	start(&cli, argc, argv);
	request asked = parse_arguments(&cli);
	const char *mistake = usage_mistake(&asked);
	if (mistake) {
		printf("Error: %s\nTry 'pfa-umcheck --help'.\n", mistake);
		return cli_finish(&cli, EXIT_USAGE);
	}

	pfa_umcheck *check = NULL;
	pfa_status status = run_check(&cli, &asked, &check);
	if (status == PFA_ERR_NOMEM)
		return cli_finish(&cli, cli_library_error(&cli));
	char room[4096];
	report result = {{cli_open_output(&cli), cli_use_color(&cli)},
			 check,
			 check ? NULL : failure_message(&cli, &asked, room, sizeof room),
			 asked.with_summary};
	writers[cli.format < 0 ? 0 : cli.format](&result);
	if (!check && result.page.out != stdout)
		write_text(&(report){{stdout}, .failure = result.failure});
	int code = exit_code(status, check);
	pfa_umcheck_free(check);
	return cli_finish(&cli, code);
}
