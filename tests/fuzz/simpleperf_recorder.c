/*
 * A recorder's messages and its file. The input is a byte of switches, the messages, a NUL and the
 * file; a script plays them back in the recorder's place.
 */
#include <perfanalysis/simpleperf_argv.h>

#include "fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	AS_PERF = 1,
	WITH_COMMAND = 2,
	NEVER_STARTS = 4,
	PATH_BYTES = 64
};

static const char playback[] = "#!/bin/sh\n"
			       "cd \"${0%/*}\"\n"
			       "while [ \"$1\" != -o ]; do shift; done\n"
			       "cat word >&4; cat messages >&2; exec mv file \"$2\"\n";

static void put(int directory, const char *name, const void *bytes, size_t size)
{
	int fd = openat(directory, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0700);
	fuzz_require(fd >= 0 && write(fd, bytes, size) == (ssize_t)size && close(fd) == 0);
}

static void set_path(pfa_ctx *ctx, pfa_simpleperf_opts *opts, const char *key,
		     const char *directory)
{
	char path[PATH_BYTES];
	snprintf(path, sizeof(path), "%s/pfa-%s", directory, key);
	fuzz_require(pfa_simpleperf_opts_parse(ctx, opts, key, path) == PFA_OK);
}

static void record(const char *directory, uint8_t switches)
{
	pfa_ctx *ctx = fuzz_context();
	pfa_simpleperf_opts *opts = NULL;
	pfa_simpleperf_recording *recording = NULL;
	fuzz_require(pfa_simpleperf_opts_new(ctx, &opts) == PFA_OK);
	set_path(ctx, opts, "program", directory);
	set_path(ctx, opts, "output", directory);
	if (switches & AS_PERF)
		pfa_simpleperf_opts_set_recorder(opts, PFA_SIMPLEPERF_RECORDER_PERF);
	if (switches & WITH_COMMAND)
		pfa_simpleperf_opts_set_command(ctx, opts, (const char *[]){"true"}, 1);
	else
		pfa_simpleperf_opts_set_pid(opts, getpid());
	fuzz_check_status(ctx, pfa_simpleperf_recording_start(ctx, opts, &recording));
	if (recording) {
		const pfa_simpleperf_info *info = pfa_simpleperf_recording_get_info(recording);
		fuzz_require(pfa_simpleperf_recording_wait(ctx, recording, -1, NULL) == PFA_OK);
		pfa_status status = pfa_simpleperf_recording_stop(ctx, recording);
		fuzz_check_status(ctx, status);
		fuzz_require((status == PFA_OK) == (access(info->path, F_OK) == 0));
		fuzz_require(info->stopped_ns >= info->started_ns);
		fuzz_check_warnings(pfa_simpleperf_recording_warnings(recording));
	}
	pfa_simpleperf_recording_free(recording);
	pfa_simpleperf_opts_free(opts);
	pfa_ctx_free(ctx);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = size ? memchr(data + 1, 0, size - 1) : NULL;
	if (!end)
		return 0;
	char path[] = "/tmp/pfa-fuzz-XXXXXX";
	DIR *directory = mkdtemp(path) ? opendir(path) : NULL;
	if (!directory)
		abort();
	int fd = dirfd(directory);
	put(fd, "pfa-program", playback, strlen(playback));
	put(fd, "word", "STARTED", data[0] & NEVER_STARTS ? 0 : strlen("STARTED"));
	put(fd, "messages", data + 1, (size_t)(end - data - 1));
	put(fd, "file", end + 1, (size_t)(data + size - end - 1));
	record(path, data[0]);
	rewinddir(directory);
	for (const struct dirent *entry = NULL; (entry = readdir(directory));)
		unlinkat(fd, entry->d_name, 0);
	closedir(directory);
	fuzz_require(rmdir(path) == 0);
	return 0;
}
