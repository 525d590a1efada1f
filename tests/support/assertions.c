#include "support/testing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_close(double actual, double expected, double tolerance, const char *what,
		 const char *file, int line)
{
	if (actual == expected || (isnan(actual) && isnan(expected)) ||
	    (isfinite(expected) && fabs(actual - expected) <= tolerance * fmax(1, fabs(expected))))
		return;
	fprintf(stderr, "%s:%d: %s is %.17g, not %.17g\n", file, line, what, actual, expected);
	_fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
	if (text && (strstr(text, part) != NULL) == wanted)
		return;
	fprintf(stderr, "%s:%d: \"%s\" is %s:\n%.4000s\n", file, line, part,
		wanted ? "not in" : "in", text ? text : "(null)");
	_fail(file, line);
}

void check_status(const pfa_ctx *ctx, pfa_status actual, pfa_status expected, const char *file,
		  int line)
{
	if (actual == expected)
		return;
	fprintf(stderr, "%s:%d: status %d, not %d: %s\n", file, line, actual, expected,
		ctx ? pfa_ctx_error_message(ctx) : "");
	_fail(file, line);
}

void check_exit(run_result result, int expected, const char *file, int line)
{
	if (result.code == expected)
		return;
	fprintf(stderr, "%s:%d: exit code %d, not %d\nstdout: %.2000s\nstderr: %.4000s\n", file,
		line, result.code, expected, result.out, result.err);
	_fail(file, line);
}

void skip_because(const char *reason)
{
	fprintf(stderr, "skipped: %s\n", reason);
	skip();
}

void need_extra(bool present, const char *reason)
{
	if (present)
		return;
	if (getenv("PFA_TEST_REQUIRE_EXTRAS"))
		fail_msg("%s", reason);
	skip_because(reason);
}

void need_program(const char *name)
{
	need_extra(run("command -v %s", quoted(name)).code == 0,
		   text_of("%s is not installed", name));
}
