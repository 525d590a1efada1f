/* Where the report goes. A regular file is written beside its place, and renamed when whole. */
#include "common/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MOST_LINKS = 40
};

bool cli_output_is_terminal(const cli *cli)
{
	return !cli->output_path && isatty(STDOUT_FILENO);
}

bool cli_use_color(const cli *cli)
{
	if (cli->color != CLI_COLOR_AUTO)
		return cli->color == CLI_COLOR_ALWAYS;
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
	return cli_output_is_terminal(cli) && !(no_color && *no_color) &&
	       !(terminal && strcmp(terminal, "dumb") == 0);
}

static char *path_beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');
	int kept = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
	char *joined = NULL;
	return cli_need(asprintf(&joined, "%.*s%s", kept, path, name) < 0 ? NULL : joined);
}

/* The file to replace, so that a link stays a link. NULL for a descriptor, as /dev/stdout is. */
static char *follow_links(const char *path)
{
	char *current = cli_need(strdup(path)), target[PATH_MAX];
	for (int link = 0; link < MOST_LINKS; link++) {
		if (strncmp(current, "/proc/", 6) == 0 || strncmp(current, "/dev/fd/", 8) == 0)
			break;
		ssize_t size = readlink(current, target, sizeof(target) - 1);
		if (size < 0)
			return current;
		target[size] = '\0';
		char *next = path_beside(current, target);
		free(current);
		current = next;
	}
	free(current);
	return NULL;
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);
	umask(mask);
	return 0666 & ~mask;
}

static FILE *open_file(cli *cli)
{
	struct stat old;
	bool exists = stat(cli->output_path, &old) == 0;
	if (!exists || S_ISREG(old.st_mode))
		cli->final_path = follow_links(cli->output_path);
	if (!cli->final_path)
		return fopen(cli->output_path, "ae");
	if (exists && access(cli->final_path, W_OK) != 0)
		return NULL;
	cli->temporary_path = path_beside(cli->final_path, ".pfa-output-XXXXXX");
	int fd = mkostemp(cli->temporary_path, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	fchmod(fd, exists ? old.st_mode & 0777 : mode_of_new_files());
	return cli_need(fdopen(fd, "w"));
}

FILE *cli_open_output(cli *cli)
{
	cli_progress_clear(cli);
	if (!cli->output)
		cli->output = cli->output_path ? open_file(cli) : stdout;
	if (!cli->output)
		cli_exit(cli,
			 cli_error(cli, "%s: cannot write: %s", cli->output_path, strerror(errno)));
	return cli->output;
}

/* The errno of a write that failed, or 0. */
static int flush_failure(FILE *out)
{
	if (!ferror(out) && fflush(out) == 0)
		return 0;
	/* stdio does not keep the cause of an earlier failure, so meet it again. */
	errno = 0;
	fputc('\n', out);
	fflush(out);
	return errno ? errno : EIO;
}

static int close_file(cli *cli, int failure)
{
	if (!failure && cli->temporary_path && fsync(fileno(cli->output)) != 0 && errno != EINVAL)
		failure = errno;
	if (fclose(cli->output) != 0 && !failure)
		failure = errno;
	if (!failure && cli->temporary_path && rename(cli->temporary_path, cli->final_path) != 0)
		failure = errno;
	if (failure && cli->temporary_path)
		unlink(cli->temporary_path);
	return failure;
}

bool cli_close_output(cli *cli)
{
	int failure = cli->output ? flush_failure(cli->output) : 0;
	if (cli->output && cli->output != stdout)
		failure = close_file(cli, failure);
	free(cli->temporary_path);
	free(cli->final_path);
	cli->output = NULL;
	cli->temporary_path = cli->final_path = NULL;
	if (!failure || failure == EPIPE)
		return true;
	cli_error(cli, "%s: cannot write: %s",
		  cli->output_path ? cli->output_path : "standard output", strerror(failure));
	return false;
}
