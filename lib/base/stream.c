#include "base/stream.h"

#include "base/inflate.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	HEAD_BYTES = 64 << 10,
	/* Small enough to stay in the cache between the read and the parse. */
	READ_BYTES = 128 << 10,
	/* Keeps progress moving while a whole file is read. */
	LARGEST_READ = 16 << 20,
	/*
	 * The window starts this far into the buffer. A large allocation lies 16 bytes into a page,
	 * and there the kernel's copy from the page cache is five times slower on AMD Zen 3.
	 */
	WINDOW_SKEW = 48,
};

static const struct {
	const char *magic;
	size_t magic_size;
	const char *name, *command;
} other_wrappers[] = {
	{"\x28\xb5\x2f\xfd", 4, "zstd", "zstd -dc"},
	{"\x04\x22\x4d\x18", 4, "lz4", "lz4 -dc"},
	{"\x02\x21\x4c\x18", 4, "lz4", "lz4 -dc"},
	{"\xfd\x37\x7a\x58\x5a\x00", 6, "xz", "xz -dc"},
	{"BZh91AY&SY", 10, "bzip2", "bzip2 -dc"},
	{"PK\x03\x04", 4, "zip", "funzip"},
};

static pfa_status attach(pfa_ctx *ctx, const pfa_input *input, pfai_stream *stream)
{
	if (input->kind == PFAI_INPUT_MEMORY) {
		stream->window = input->memory;
		stream->at_end = true;
		return pfai_progress_add(ctx, input->memory.size);
	}
	stream->fd = input->fd;
	if (input->kind == PFAI_INPUT_PATH) {
		do
			stream->fd = open(input->name, O_RDONLY | O_CLOEXEC | O_NOCTTY);
		while (stream->fd < 0 && errno == EINTR);
		if (stream->fd < 0)
			return pfai_fail_os(ctx, errno, input->name, "open");
		stream->owns_fd = true;
	}
	struct stat info;
	if (fstat(stream->fd, &info) != 0)
		return pfai_fail_os(ctx, errno, input->name, "read");
	off_t start = stream->owns_fd ? 0 : lseek(stream->fd, 0, SEEK_CUR);
	if (S_ISREG(info.st_mode) && start >= 0 && start < info.st_size)
		stream->file_size = (uint64_t)(info.st_size - start);
	return PFA_OK;
}

/* What a regular file is known to hold beyond the window. */
static uint64_t bytes_to_come(const pfai_stream *stream)
{
	return stream->file_size > stream->bytes_read ? stream->file_size - stream->bytes_read : 0;
}

/* Moves the window to the buffer's start, and leaves room after it on the way to `want` bytes. */
static pfa_status make_room(pfa_ctx *ctx, pfai_stream *stream, size_t want)
{
	size_t held = stream->window.size;
	if (held && stream->window.data != stream->buffer + WINDOW_SKEW)
		memmove(stream->buffer + WINDOW_SKEW, stream->window.data, held);
	if (held == stream->capacity) {
		/* A size that an input merely claims must not be allocated before the bytes come.
		 */
		uint64_t known = bytes_to_come(stream),
			 most = want > READ_BYTES ? want : READ_BYTES;
		uint64_t size = known ? held + known + 1 : 2 * (uint64_t)held + READ_BYTES;
		size = size < most ? size : most;
		char *buffer = realloc(stream->buffer, WINDOW_SKEW + size);
		if (!buffer)
			return pfai_nomem(ctx);
		stream->buffer = buffer;
		stream->capacity = size;
	}
	stream->window.data = stream->buffer + WINDOW_SKEW;
	return PFA_OK;
}

static ssize_t read_patiently(int fd, char *into, size_t size)
{
	for (;;) {
		ssize_t got = read(fd, into, size);
		if (got >= 0 || (errno != EINTR && errno != EAGAIN))
			return got;
		if (errno == EAGAIN)
			poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
	}
}

static pfa_status read_more(pfa_ctx *ctx, pfai_stream *stream)
{
	size_t room = stream->capacity - stream->window.size;
	size_t asked = room < LARGEST_READ ? room : LARGEST_READ;
	char *into = stream->buffer + WINDOW_SKEW + stream->window.size;
	ssize_t got = read_patiently(stream->fd, into, asked);
	if (got < 0)
		return pfai_fail_os(ctx, errno, stream->name, "read");
	if (got == 0 && bytes_to_come(stream))
		return pfai_fail(ctx, PFA_ERR_IO,
				 "%s: the file shrank from %llu to %llu bytes while it was read; "
				 "try again on a copy",
				 stream->name, (unsigned long long)stream->file_size,
				 (unsigned long long)stream->bytes_read);
	stream->window.size += (size_t)got;
	stream->bytes_read += (uint64_t)got;
	/* A short read that reaches a file's size is its end, which saves a call for each file. */
	stream->at_end =
		got == 0 || ((size_t)got < asked && stream->bytes_read == stream->file_size);
	return pfai_progress_add(ctx, (uint64_t)got);
}

pfa_status pfai_stream_fill(pfa_ctx *ctx, pfai_stream *stream, size_t want)
{
	while (stream->window.size < want && !stream->at_end) {
		PFAI_TRY(make_room(ctx, stream, want));
		PFAI_TRY(read_more(ctx, stream));
	}
	return PFA_OK;
}

pfa_status pfai_stream_fill_all(pfa_ctx *ctx, pfai_stream *stream, pfa_limit limit)
{
	if (ctx->limits[PFA_LIMIT_INPUT_BYTES] < ctx->limits[limit])
		limit = PFA_LIMIT_INPUT_BYTES;
	uint64_t most = ctx->limits[limit] < PTRDIFF_MAX ? ctx->limits[limit] : PTRDIFF_MAX;
	if (stream->window.size + bytes_to_come(stream) <= most)
		PFAI_TRY(pfai_stream_fill(ctx, stream, (size_t)most + 1));
	if (stream->window.size + bytes_to_come(stream) > most)
		return pfai_fail_limit(ctx, limit, stream->name, 0);
	return PFA_OK;
}

static pfa_status unwrap_gzip(pfa_ctx *ctx, pfai_stream *stream)
{
	if (stream->wrappers++ >= ctx->limits[PFA_LIMIT_WRAPPERS])
		return pfai_fail_limit(ctx, PFA_LIMIT_WRAPPERS, stream->name, 0);
	PFAI_TRY(pfai_stream_fill_all(ctx, stream, PFA_LIMIT_INPUT_BYTES));
	pfai_inflater inflater = {0};
	pfai_buf content = {0};
	pfa_status status =
		pfai_inflate_gzip(ctx, &inflater, stream->name, stream->window, &content);
	pfai_inflater_release(&inflater);
	free(stream->buffer);
	stream->buffer = content.data;
	stream->capacity = content.capacity;
	stream->window = pfai_buf_span(&content);
	return status;
}

static pfa_status refuse_other_wrappers(pfa_ctx *ctx, const pfai_stream *stream)
{
	for (size_t i = 0; i < PFAI_COUNT(other_wrappers); i++)
		if (stream->window.size >= other_wrappers[i].magic_size &&
		    memcmp(stream->window.data, other_wrappers[i].magic,
			   other_wrappers[i].magic_size) == 0)
			return pfai_fail(ctx, PFA_ERR_UNSUPPORTED,
					 "%s: this is compressed with %s, and only gzip is read; "
					 "pipe it through `%s`",
					 stream->name, other_wrappers[i].name,
					 other_wrappers[i].command);
	return PFA_OK;
}

static pfa_status start(pfa_ctx *ctx, const pfa_input *input, pfai_stream *stream)
{
	PFAI_TRY(attach(ctx, input, stream));
	PFAI_TRY(pfai_stream_fill(ctx, stream, HEAD_BYTES));
	while (pfai_is_gzip(stream->window))
		PFAI_TRY(unwrap_gzip(ctx, stream));
	return refuse_other_wrappers(ctx, stream);
}

pfa_status pfai_stream_open(pfa_ctx *ctx, const pfa_input *input, pfai_stream *stream)
{
	*stream = (pfai_stream){.window = {"", 0}, .name = input->name};
	pfa_status status = start(ctx, input, stream);
	if (status != PFA_OK)
		pfai_stream_close(stream);
	return status;
}

void pfai_stream_close(pfai_stream *stream)
{
	if (stream->owns_fd)
		close(stream->fd);
	free(stream->buffer);
	*stream = (pfai_stream){.window = {"", 0}, .name = stream->name, .at_end = true};
}
