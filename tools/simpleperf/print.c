/* Prints a command as a shell line, as words that end in NUL, or as JSON. */
#include "tool.h"

#include "common/escape.h"
#include "common/json.h"

#include <stdlib.h>
#include <string.h>

static void write_line(cli *cli, const pfa_simpleperf_argv *argv)
{
	FILE *out = cli_open_output(cli);
	/* A shell needs every byte, and a terminal must not be sent them. */
	if (cli_output_is_terminal(cli))
		cli_put_text(out, pfa_simpleperf_argv_line(argv));
	else
		fputs(pfa_simpleperf_argv_line(argv), out);
	fputc('\n', out);
}

static void write_words(cli *cli, const pfa_simpleperf_argv *argv)
{
	FILE *out = cli_open_output(cli);
	for (size_t i = 0; i < pfa_simpleperf_argv_word_count(argv); i++) {
		const char *word = pfa_simpleperf_argv_word_at(argv, i);
		if (cli_output_is_terminal(cli))
			cli_put_text(out, word);
		else
			fputs(word, out);
		fputc('\0', out);
	}
}

static json_t *json_words(const pfa_simpleperf_argv *argv)
{
	json_t *words = cli_need(json_array());
	for (size_t i = 0; i < pfa_simpleperf_argv_word_count(argv); i++)
		cli_json_append(words, cli_json_text(pfa_simpleperf_argv_word_at(argv, i)));
	return words;
}

static bool fits_json(const pfa_simpleperf_argv *argv)
{
	char *valid = cli_valid_utf8(pfa_simpleperf_argv_line(argv));
	bool unchanged = strcmp(valid, pfa_simpleperf_argv_line(argv)) == 0;
	free(valid);
	return unchanged;
}

static int write_json(cli *cli, const pfa_simpleperf_argv *argv, const pfa_simpleperf_argv *pin)
{
	if (!fits_json(argv))
		return cli_error(cli,
				 "a word is not UTF-8, so JSON would change it; use --format nul");
	json_t *root = cli_need(json_object());
	cli_json_set(root, "argv", json_words(argv));
	if (pin)
		cli_json_set(root, "pin_argv", json_words(pin));
	cli_json_set(root, "warnings", cli_json_warnings(pfa_simpleperf_argv_warnings(argv)));
	cli_json_write(cli_open_output(cli), root);
	return 0;
}

static int write_command(cli *cli, const pfa_simpleperf_argv *argv, const pfa_simpleperf_argv *pin)
{
	if (cli->format == FORMAT_JSON)
		return write_json(cli, argv, pin);
	cli_print_warnings(cli, pfa_simpleperf_argv_warnings(argv));
	if (pin)
		cli_error(cli, "note: the pin is a command of its own: %s",
			  pfa_simpleperf_argv_line(pin));
	if (cli->format == FORMAT_NUL)
		write_words(cli, argv);
	else
		write_line(cli, argv);
	return 0;
}

int print_record_command(cli *cli, const pfa_simpleperf_opts *opts)
{
	pfa_simpleperf_argv *argv = NULL;
	pfa_simpleperf_argv *pin = NULL;
	if (pfa_simpleperf_argv_build(cli->ctx, opts, &argv) != PFA_OK)
		return cli_library_error(cli);
	/* The options are sound by now, so a refusal only means that no thread is to be pinned. */
	pfa_status status = pfa_simpleperf_argv_build_taskset(cli->ctx, opts, &pin);
	int code = status == PFA_OK || status == PFA_ERR_ARGUMENT ? write_command(cli, argv, pin)
								  : cli_library_error(cli);
	pfa_simpleperf_argv_free(pin);
	pfa_simpleperf_argv_free(argv);
	return code;
}

int print_taskset_command(cli *cli, const pfa_simpleperf_opts *opts)
{
	pfa_simpleperf_argv *argv = NULL;
	if (pfa_simpleperf_argv_build_taskset(cli->ctx, opts, &argv) != PFA_OK)
		return cli_library_error(cli);
	int code = write_command(cli, argv, NULL);
	pfa_simpleperf_argv_free(argv);
	return code;
}
