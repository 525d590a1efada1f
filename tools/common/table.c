#include "common/escape.h"
#include "common/internal.h"
#include "common/layout.h"

#include <stdlib.h>
#include <string.h>

enum {
	GAP = 2
};

struct cell {
	char *text;
	cli_style style;
};

struct cli_table {
	char *alignment;
	size_t columns, *widths;
	struct cell *cells;
	size_t count, capacity;
};

cli_table *cli_table_new(const char *alignment)
{
	cli_table *table = cli_need(calloc(1, sizeof(*table)));
	table->alignment = cli_need(strdup(alignment));
	table->columns = strlen(alignment);
	table->widths = cli_need(calloc(table->columns, sizeof(*table->widths)));
	return table;
}

void cli_table_cell(cli_table *table, cli_style style, const char *format, ...)
{
	if (table->count == table->capacity) {
		table->capacity = table->capacity * 2 + 64;
		table->cells =
			cli_need(realloc(table->cells, table->capacity * sizeof(*table->cells)));
	}
	va_list args;
	va_start(args, format);
	char *text = cli_vformat(format, args);
	va_end(args);
	size_t width = cli_text_width(text),
	       *widest = &table->widths[table->count % table->columns];
	*widest = width > *widest ? width : *widest;
	table->cells[table->count++] = (struct cell){text, style};
}

/* Padding is written only before text, so that no row ends in blanks. */
static void print_row(const cli_table *table, size_t first, const cli_page *page)
{
	size_t owed = 0;
	for (size_t column = 0; column < table->columns && first + column < table->count;
	     column++) {
		const struct cell *cell = &table->cells[first + column];
		size_t width = table->widths[column], spare = width - cli_text_width(cell->text);
		bool right = table->alignment[column] == 'r';
		if (*cell->text) {
			fprintf(page->out, "%*s", (int)(owed + (right ? spare : 0)), "");
			cli_print(page, cell->style, "%s", cell->text);
			owed = GAP + (right ? 0 : spare);
		} else if (width) {
			owed += width + GAP;
		}
	}
	fputc('\n', page->out);
}

void cli_table_finish(cli_table *table, const cli_page *page, const char *indent)
{
	for (size_t first = 0; first < table->count; first += table->columns) {
		fputs(indent, page->out);
		print_row(table, first, page);
	}
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	free(table->widths);
	free(table->alignment);
	free(table);
}
