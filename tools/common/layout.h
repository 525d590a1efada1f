/* Text for a terminal: colours, wrapped paragraphs and aligned tables. Text is escaped here. */
#ifndef CLI_LAYOUT_H
#define CLI_LAYOUT_H

#include "common/cli.h"

enum {
	CLI_LINE_WIDTH = 100
};

typedef enum {
	CLI_PLAIN,
	CLI_BOLD,
	CLI_DIM,
	CLI_RED,
	CLI_GREEN,
	CLI_YELLOW,
	CLI_CYAN
} cli_style;

/* A stream, and whether styles show on it. */
typedef struct cli_page {
	FILE *out;
	bool color;
} cli_page;

/* Prints in a style. Line ends in `format` are kept; other control bytes are not. */
void cli_print(const cli_page *page, cli_style style, const char *format, ...) CLI_PRINTF(3, 4);
/* Prints `lead`, then the text wrapped to the line width and indented to match, and a line end. */
void cli_paragraph(const cli_page *page, cli_style style, const char *lead, const char *format, ...)
	CLI_PRINTF(4, 5);

typedef struct cli_table cli_table;

/* `alignment` has an 'l' or 'r' for each column. */
cli_table *cli_table_new(const char *alignment);
/* Cells fill rows from left to right. A heading is a row like any other. */
void cli_table_cell(cli_table *table, cli_style style, const char *format, ...) CLI_PRINTF(3, 4);
/* Prints the table with `indent` before each row, and releases it. */
void cli_table_finish(cli_table *table, const cli_page *page, const char *indent);

#endif
