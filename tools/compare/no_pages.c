/* Refuses the page formats in a tree that lacks their writers. */
#include "compare/report.h"

#include <stdlib.h>

static void refuse(const report *report)
{
	(void)report;
	fputs("pfa-compare: this build writes only text and JSON\n", stderr);
	exit(2);
}

void write_markdown(const report *report)
{
	refuse(report);
}

void write_html(const report *report)
{
	refuse(report);
}

void write_folded(const report *report)
{
	refuse(report);
}
