/* The warnings list that every result embeds. It starts zeroed. */
#ifndef PFAI_WARNINGS_H
#define PFAI_WARNINGS_H

#include "base/context.h"

struct pfa_warnings {
	char **lines;
	size_t count, capacity;
	/* A damaged input can give millions; those past the cap are only counted. */
	uint64_t left_out;
	char left_out_line[48];
};

/* Adds a line as valid UTF-8, unless the list has that very line. */
pfa_status pfai_warn(pfa_ctx *ctx, pfa_warnings *warnings, const char *format, ...)
	PFAI_PRINTF(3, 4);
pfa_status pfai_warnings_append(pfa_ctx *ctx, pfa_warnings *to, const pfa_warnings *from);
/* Leaves the list empty and usable. */
void pfai_warnings_release(pfa_warnings *warnings);

#endif
