/* Follows a running recorder's output: its pid, its word that it samples, and its messages. */
#ifndef PFAI_SIMPLEPERF_LISTENER_H
#define PFAI_SIMPLEPERF_LISTENER_H

#include "base/lines.h"
#include "simpleperf/argv/options.h"
#include "simpleperf/recording/process.h"
#include "simpleperf/recording/transcript.h"

/* What the shell prints, before its pid, when it is about to become the recorder. */
#define PID_MARK "pfa-pid:"

typedef struct channel {
	capture source;
	pfai_lines lines;
	/* Gets the lines that are the command's. */
	int relay_fd;
	pfai_buf relayed;
} channel;

/* Starts zeroed. */
typedef struct listener {
	/* Standard output is ours only through adb or su, where it brings the pid and the word. */
	channel out, err;
	/* A descriptor just for the word, where one can be passed. */
	capture signal;
	/* The recorder's command prints on the same streams. */
	bool shared;

	bool sampling;
	int64_t pid;
	transcript heard;
	/* A failure sticks and does not end a wait, which could cost the profile. */
	pfa_status status;

	pfa_ctx *ctx;
	pfa_warnings *warnings;
	pfai_buf greeting, piece;
	bool closed;
} listener;

/* `own_ctx` and `warnings` are borrowed for the listener's life. */
pfa_status pfai_simpleperf_listener_open(pfa_ctx *ctx, listener *ear,
					 const pfa_simpleperf_opts *opts, pfa_ctx *own_ctx,
					 pfa_warnings *warnings);
/* Takes in what has come so far. `last` also takes unfinished lines, and ends the listening. */
void pfai_simpleperf_listen(listener *ear, bool last);
void pfai_simpleperf_listener_close(listener *ear);

#endif
