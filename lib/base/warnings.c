#include "base/warnings.h"

#include "base/utf8.h"

#include <stdlib.h>

enum {
	MOST_WARNINGS = 100
};

size_t pfa_warnings_count(const pfa_warnings *warnings)
{
	return warnings->count + (warnings->left_out > 0);
}

const char *pfa_warnings_at(const pfa_warnings *warnings, size_t i)
{
	if (i < warnings->count)
		return warnings->lines[i];
	return i < pfa_warnings_count(warnings) ? warnings->left_out_line : NULL;
}

static void leave_out(const pfa_ctx *ctx, pfa_warnings *warnings, uint64_t count)
{
	warnings->left_out += count;
	pfai_format(ctx, warnings->left_out_line, sizeof(warnings->left_out_line),
		    "and %llu more warning%s", (unsigned long long)warnings->left_out,
		    warnings->left_out == 1 ? "" : "s");
}

static bool has_line(const pfa_warnings *warnings, const char *line)
{
	for (size_t i = 0; i < warnings->count; i++)
		if (strcmp(warnings->lines[i], line) == 0)
			return true;
	return false;
}

pfa_status pfai_warn(pfa_ctx *ctx, pfa_warnings *warnings, const char *format, ...)
{
	if (warnings->count == MOST_WARNINGS) {
		leave_out(ctx, warnings, 1);
		return PFA_OK;
	}
	if (!PFAI_RESERVE(warnings->lines, warnings->capacity, warnings->count + 1))
		return pfai_nomem(ctx);
	char raw[PFAI_MESSAGE_BYTES] = "";
	va_list args;
	va_start(args, format);
	pfai_vformat(ctx, raw, sizeof(raw), format, args);
	va_end(args);

	pfai_buf line = {0};
	pfai_utf8_add_clean(&line, pfai_span_of(raw));
	pfa_status status = pfai_buf_status(ctx, &line);
	if (status == PFA_OK && !has_line(warnings, line.data))
		warnings->lines[warnings->count++] = line.data;
	else
		pfai_buf_release(&line);
	return status;
}

pfa_status pfai_warnings_append(pfa_ctx *ctx, pfa_warnings *to, const pfa_warnings *from)
{
	for (size_t i = 0; i < from->count; i++)
		PFAI_TRY(pfai_warn(ctx, to, "%s", from->lines[i]));
	if (from->left_out)
		leave_out(ctx, to, from->left_out);
	return PFA_OK;
}

void pfai_warnings_release(pfa_warnings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		free(warnings->lines[i]);
	free(warnings->lines);
	*warnings = (pfa_warnings){0};
}
