/* A progress line on a terminal's standard error, for work that lasts. */
#include "common/internal.h"
#include "common/units.h"

#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 0.5, redraw_seconds = 0.1;

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int show_progress(void *user, uint64_t done, uint64_t total)
{
	cli *cli = user;
	double time = now();
	if (time - cli->started < quiet_seconds || time - cli->progress_shown_at < redraw_seconds)
		return 0;
	cli->progress_shown_at = time;
	cli_figure read = cli_bytes((double)done);
	if (total)
		fprintf(stderr, "\r%s: read %s of %s\033[K", cli->tool->name, read.text,
			cli_bytes((double)total).text);
	else
		fprintf(stderr, "\r%s: read %s\033[K", cli->tool->name, read.text);
	return 0;
}

void cli_progress_start(cli *cli)
{
	if (!isatty(STDERR_FILENO))
		return;
	cli->started = now();
	pfa_ctx_set_progress(cli->ctx, show_progress, cli);
}

void cli_progress_clear(cli *cli)
{
	if (cli->progress_shown_at > 0)
		fputs("\r\033[K", stderr);
	cli->progress_shown_at = 0;
}
