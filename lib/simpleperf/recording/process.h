/* Child processes, what they print, and waiting for them without signal handlers or threads. */
#ifndef PFAI_SIMPLEPERF_PROCESS_H
#define PFAI_SIMPLEPERF_PROCESS_H

#include "simpleperf/argv/words.h"

#include <sys/types.h>

enum {
	/* A child gets the descriptors below this from us. */
	CHILD_FDS = 6,
	/* The host reaped the child, as happens when it ignores SIGCHLD. */
	EXIT_UNKNOWN = -1,
	EXIT_NOT_FOUND = 127,
	EXIT_BY_SIGNAL = 128,
	/* How long a program gets to act on a signal. */
	GRACE_SECONDS = 2
};

/*
 * A file in memory that a child appends to. A pipe would fill, and block the recorder, while the
 * host is busy between our calls. Starts zeroed.
 */
typedef struct capture {
	int fd;
	off_t taken;
	bool zeroed;
} capture;

pfa_status pfai_simpleperf_capture_open(pfa_ctx *ctx, capture *from);
/* Appends the next piece, and tells whether there was one. */
bool pfai_simpleperf_capture_take(capture *from, pfai_buf *into);
/* How much has been written to it in all. */
off_t pfai_simpleperf_capture_size(const capture *from);
void pfai_simpleperf_capture_close(capture *from);
/* Moves a descriptor out of the way of a child's. On failure it is closed and -1 is returned. */
int pfai_simpleperf_move_fd_up(int fd);
/* Writes to a caller's descriptor, which may be -1 or a closed pipe. */
void pfai_simpleperf_pass_on(int fd, pfai_span bytes);

/* Starts zeroed. */
typedef struct process {
	pid_t pid;
	int64_t spawned_ns;
	bool ended;
	/* When it ends, also end whatever it started and left behind. */
	bool sweep;
	/* Once it has ended, as a shell would give it. */
	int code;
	/* When we saw that. */
	int64_t ended_ns;
} process;

/* `fds[i]` becomes the child's descriptor i; -1 is /dev/null for the standard three. */
pfa_status pfai_simpleperf_spawn(pfa_ctx *ctx, process *child, const word_list *words,
				 const int fds[CHILD_FDS]);
/* Reaps it if so. False for a process that was never started. */
bool pfai_simpleperf_has_ended(process *child);
/* Whether it ends within the grace. */
bool pfai_simpleperf_ends_soon(process *child);
/* Ends it and its group, by force if need be, and reaps it. */
void pfai_simpleperf_terminate(process *child);

/* On CLOCK_MONOTONIC. */
int64_t pfai_simpleperf_now_ns(void);
double pfai_simpleperf_seconds_since(int64_t start_ns);
/* One short step of a wait that began then, and a chance to cancel. `ctx` may be NULL. */
pfa_status pfai_simpleperf_pause(pfa_ctx *ctx, int64_t start_ns);

#endif
