/* Writes --help from the tables of options. */
#include "common/internal.h"
#include "common/layout.h"

#include <stdlib.h>
#include <string.h>

enum {
	HELP_COLUMN = 29
};

char *cli_list_choices(const char *const *choices)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = cli_need(open_memstream(&text, &size));
	for (size_t i = 0; choices[i]; i++)
		fprintf(out, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
	fclose(out);
	return cli_need(text);
}

static void write_option(const cli_page *page, const cli_option *option, const char *more)
{
	const char *value = option->value_name ? option->value_name : "";
	const char *gap = !*value || strncmp(value, "[=", 2) == 0 ? "" : " ";
	char name[CLI_LINE_WIDTH], lead[CLI_LINE_WIDTH];
	bool fits = snprintf(name, sizeof(name), "  %s%s%s", option->name, gap, value) <
		    HELP_COLUMN - 1;
	if (!fits)
		cli_print(page, CLI_PLAIN, "%s\n", name);
	snprintf(lead, sizeof(lead), "%-*s", HELP_COLUMN, fits ? name : "");
	cli_paragraph(page, CLI_PLAIN, lead, "%s %s", option->help, more);
}

static void write_block(FILE *out, const char *text)
{
	size_t size = strlen(text);
	fprintf(out, "%s%s", text, size && text[size - 1] == '\n' ? "" : "\n");
}

void cli_write_help(const cli_tool *tool, FILE *out)
{
	cli_page page = {out, false};
	char *formats = cli_list_choices(tool->formats);
	write_block(out, tool->usage);
	fputs("\nOptions:\n", out);
	for (const cli_option *option = tool->options; option->name; option++)
		if (option->help)
			write_option(&page, option, "");
	for (const cli_option *option = cli_common_options; option->name; option++)
		if (option->help && (option->id != OPTION_THREADS || tool->has_workers))
			write_option(&page, option, option->id == OPTION_FORMAT ? formats : "");
	fputc('\n', out);
	write_block(out, tool->examples);
	free(formats);
}
