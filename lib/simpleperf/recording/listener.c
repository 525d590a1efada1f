#include "simpleperf/recording/listener.h"

#include "base/number.h"

enum {
	MOST_GREETING_BYTES = 1 << 20
};

static const char started_word[] = "STARTED";

static pfa_status open_channel(pfa_ctx *ctx, listener *ear, channel *from, int relay_fd)
{
	pfai_lines_init(&from->lines, ear->ctx, "the recorder's output", NULL, ear->warnings);
	/* Whatever a command prints first, the recorder's own lines are plain. */
	from->lines.decoder.encoding = PFAI_UTF8;
	from->relay_fd = relay_fd;
	return pfai_simpleperf_capture_open(ctx, &from->source);
}

pfa_status pfai_simpleperf_listener_open(pfa_ctx *ctx, listener *ear,
					 const pfa_simpleperf_opts *opts, pfa_ctx *own_ctx,
					 pfa_warnings *warnings)
{
	ear->ctx = own_ctx;
	ear->warnings = warnings;
	ear->shared = opts->target == PFA_SIMPLEPERF_TARGET_COMMAND;
	if (route_is_direct(opts->route) || uses_perf(opts))
		PFAI_TRY(pfai_simpleperf_capture_open(ctx, &ear->signal));
	if (!route_is_direct(opts->route))
		PFAI_TRY(open_channel(ctx, ear, &ear->out, opts->stdio.out));
	return open_channel(ctx, ear, &ear->err, opts->stdio.err);
}

static void keep_failure(listener *ear, pfa_status status)
{
	if (ear->status == PFA_OK)
		ear->status = status;
}

static void hear_line(listener *ear, channel *from, pfai_span line)
{
	pfai_span foreign;
	bool was_waiting = ear->heard.waiting_for_app;
	keep_failure(ear,
		     pfai_simpleperf_hear(ear->ctx, &ear->heard, ear->warnings, line, &foreign));
	if (ear->heard.waiting_for_app && !was_waiting) {
		/* The user has to act on this one. */
		pfai_buf_add_text(&from->relayed, "simpleperf is waiting for the app to start\n");
	} else if (ear->shared && (foreign.size || !line.size)) {
		pfai_buf_add(&from->relayed, foreign.data, foreign.size);
		pfai_buf_add_text(&from->relayed, "\n");
	}
}

/* What a recorder says as it fails to start goes into the error instead. */
static void relay(const listener *ear, channel *from)
{
	if (ear->shared && !ear->sampling && !ear->heard.finished)
		return;
	pfai_simpleperf_pass_on(from->relay_fd, pfai_buf_span(&from->relayed));
	pfai_buf_clear(&from->relayed);
}

static void hear_bytes(listener *ear, channel *from, pfai_span bytes, bool last)
{
	pfai_span line;
	pfai_lines_push(&from->lines, bytes, last);
	while (pfai_lines_next(&from->lines, &line))
		hear_line(ear, from, line);
	keep_failure(ear, from->lines.status);
	keep_failure(ear, pfai_buf_status(ear->ctx, &from->relayed));
	relay(ear, from);
}

static void drain(listener *ear, channel *from, bool last)
{
	if (!from->source.fd)
		return;
	/* Only what is there now, as a command may print faster than we read. */
	off_t end = pfai_simpleperf_capture_size(&from->source);
	while (pfai_simpleperf_capture_take(&from->source, &ear->piece)) {
		hear_bytes(ear, from, pfai_buf_span(&ear->piece), false);
		pfai_buf_clear(&ear->piece);
		if (from->source.taken >= end)
			break;
	}
	keep_failure(ear, pfai_buf_status(ear->ctx, &ear->piece));
	if (last)
		hear_bytes(ear, from, pfai_span_of(""), true);
}

static void cut_out(pfai_buf *text, const char *start, const char *end)
{
	size_t at = (size_t)(start - text->data);
	size_t size = (size_t)(end - start);
	memmove(text->data + at, end, text->size - at - size + 1);
	text->size -= size;
}

static void take_pid(listener *ear)
{
	pfai_span all = pfai_buf_span(&ear->greeting);
	const char *mark = pfai_span_find(all, PID_MARK);
	if (!mark)
		return;
	pfai_span rest = pfai_span_between(mark + strlen(PID_MARK), pfai_span_end(all));
	pfai_span digits;
	uint64_t pid = 0;
	if (!pfai_take_until(&rest, '\n', &digits) || !pfai_parse_u64(pfai_trim(digits), &pid) ||
	    pid == 0 || pid > INT32_MAX)
		return;
	ear->pid = (int64_t)pid;
	cut_out(&ear->greeting, mark, rest.data);
}

/* simpleperf's word has no line end, and the command may print on either side of it. */
static void read_greeting(listener *ear)
{
	bool signalled = pfai_simpleperf_capture_size(&ear->signal) > 0;
	while (ear->greeting.size < MOST_GREETING_BYTES &&
	       pfai_simpleperf_capture_take(&ear->out.source, &ear->greeting))
		continue;
	keep_failure(ear, pfai_buf_status(ear->ctx, &ear->greeting));
	if (!ear->pid)
		take_pid(ear);
	if (ear->out.source.fd && !ear->pid)
		return;
	const char *word =
		ear->signal.fd ? NULL : pfai_span_find(pfai_buf_span(&ear->greeting), started_word);
	if (word)
		cut_out(&ear->greeting, word, word + strlen(started_word));
	/* Only a command that is running, and so being sampled, prints that much. */
	ear->sampling =
		signalled || word || (ear->shared && ear->greeting.size >= MOST_GREETING_BYTES);
}

void pfai_simpleperf_listen(listener *ear, bool last)
{
	if (ear->closed)
		return;
	ear->closed = last;
	if (!ear->sampling)
		read_greeting(ear);
	bool settled = ear->sampling || last;
	if (settled && ear->greeting.size) {
		hear_bytes(ear, &ear->out, pfai_buf_span(&ear->greeting), false);
		pfai_buf_clear(&ear->greeting);
	}
	if (settled)
		drain(ear, &ear->out, last);
	/* Until the start is settled, a shared line may be the command's or a reason to fail. */
	if (settled || !ear->shared)
		drain(ear, &ear->err, last);
	relay(ear, &ear->out);
}

void pfai_simpleperf_listener_close(listener *ear)
{
	pfai_simpleperf_capture_close(&ear->out.source);
	pfai_simpleperf_capture_close(&ear->err.source);
	pfai_simpleperf_capture_close(&ear->signal);
	pfai_lines_release(&ear->out.lines);
	pfai_lines_release(&ear->err.lines);
	pfai_simpleperf_transcript_release(&ear->heard);
	pfai_buf_release(&ear->greeting);
	pfai_buf_release(&ear->piece);
	pfai_buf_release(&ear->out.relayed);
	pfai_buf_release(&ear->err.relayed);
}
