#include "simpleperf/recording/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	SHORTEST_PAUSE_NS = 500000,
	LONGEST_PAUSE_NS = 10000000
};

int64_t pfai_simpleperf_now_ns(void)
{
	struct timespec now = {0};
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

double pfai_simpleperf_seconds_since(int64_t start_ns)
{
	return (double)(pfai_simpleperf_now_ns() - start_ns) / 1e9;
}

pfa_status pfai_simpleperf_pause(pfa_ctx *ctx, int64_t start_ns)
{
	/* In proportion, so that a short wait ends promptly and a long one costs nothing. */
	int64_t pause = SHORTEST_PAUSE_NS + (pfai_simpleperf_now_ns() - start_ns) / 8;
	if (ctx)
		PFAI_TRY(pfai_progress_add(ctx, 0));
	nanosleep(&(struct timespec){0, pause < LONGEST_PAUSE_NS ? pause : LONGEST_PAUSE_NS}, NULL);
	return PFA_OK;
}

static int hand_over(posix_spawn_file_actions_t *actions, const int fds[CHILD_FDS])
{
	int error = 0;
	for (int fd = 0; fd < CHILD_FDS && !error; fd++) {
		/* The host may run with a standard descriptor closed. */
		if (fds[fd] >= 0 && fcntl(fds[fd], F_GETFD) >= 0)
			error = posix_spawn_file_actions_adddup2(actions, fds[fd], fd);
		else if (fd <= STDERR_FILENO)
			error = posix_spawn_file_actions_addopen(actions, fd, "/dev/null", O_RDWR,
								 0);
	}
	return error;
}

/*
 * A session of its own keeps Ctrl-C from adb, whose death would leave the recorder unheard. The
 * signals are reset because a background job ignores SIGINT, and children inherit that.
 */
static int spawn_detached(pid_t *pid, char *const *argv, const posix_spawn_file_actions_t *actions)
{
	posix_spawnattr_t attributes;
	int error = posix_spawnattr_init(&attributes);
	if (error)
		return error;
	sigset_t signals;
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	error = posix_spawnp(pid, argv[0], actions, &attributes, argv, environ);
	posix_spawnattr_destroy(&attributes);
	return error;
}

pfa_status pfai_simpleperf_spawn(pfa_ctx *ctx, process *child, const word_list *words,
				 const int fds[CHILD_FDS])
{
	PFAI_TRY(words_status(ctx, words));
	posix_spawn_file_actions_t actions;
	if (posix_spawn_file_actions_init(&actions))
		return pfai_nomem(ctx);
	pid_t pid = 0;
	int64_t now = pfai_simpleperf_now_ns();
	int error = hand_over(&actions, fds);
	if (!error)
		error = spawn_detached(&pid, words->items, &actions);
	posix_spawn_file_actions_destroy(&actions);
	if (error) {
		pfai_set_os_error(ctx, error, words->items[0], "run");
		return PFA_ERR_PROCESS;
	}
	*child = (process){.pid = pid, .spawned_ns = now};
	return PFA_OK;
}

static bool reap(process *child, int options)
{
	siginfo_t info = {0};
	int failed = 0;
	/* It stays a zombie at first, so that its group's number cannot be reused under us. */
	do
		failed = waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOWAIT | options);
	while (failed && errno == EINTR);
	if (!failed && info.si_pid == 0)
		return false;
	child->ended = true;
	child->ended_ns = pfai_simpleperf_now_ns();
	child->code = EXIT_UNKNOWN;
	if (failed)
		return true;
	child->code = info.si_status + (info.si_code == CLD_EXITED ? 0 : EXIT_BY_SIGNAL);
	if (child->sweep)
		kill(-child->pid, SIGTERM);
	waitpid(child->pid, NULL, WNOHANG);
	return true;
}

bool pfai_simpleperf_has_ended(process *child)
{
	return child->pid && (child->ended || reap(child, WNOHANG));
}

bool pfai_simpleperf_ends_soon(process *child)
{
	int64_t start = pfai_simpleperf_now_ns();
	while (!pfai_simpleperf_has_ended(child) &&
	       pfai_simpleperf_seconds_since(start) < GRACE_SECONDS)
		pfai_simpleperf_pause(NULL, start);
	return child->ended;
}

/* Where spawning returns early, as under an emulator, the child may have no group yet. */
static void signal_group(const process *child, int signal_number)
{
	if (kill(-child->pid, signal_number) != 0)
		kill(child->pid, signal_number);
}

void pfai_simpleperf_terminate(process *child)
{
	if (!child->pid || pfai_simpleperf_has_ended(child))
		return;
	signal_group(child, SIGTERM);
	if (pfai_simpleperf_ends_soon(child))
		return;
	signal_group(child, SIGKILL);
	reap(child, 0);
}
