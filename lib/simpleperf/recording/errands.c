#include "simpleperf/recording/errands.h"

#include "simpleperf/recording/transcript.h"

enum {
	MOST_OUTPUT_BYTES = 1 << 20
};

/* adb gives 0 for a lost connection, and for everything on an old device, so success is spoken. */
static const char success_mark[] = "pfa-done";

typedef struct errand {
	const char *task;
	double timeout;
	process child;
	capture out, err;
	pfai_buf printed, complaint;
} errand;

static pfa_status await(pfa_ctx *ctx, errand *job)
{
	int64_t start = pfai_simpleperf_now_ns();
	while (!pfai_simpleperf_has_ended(&job->child)) {
		if (job->timeout > 0 && pfai_simpleperf_seconds_since(start) > job->timeout)
			return pfai_fail(ctx, PFA_ERR_PROCESS,
					 "cannot %s: no answer in %g s; check the device and any "
					 "su prompt on it, or raise --timeout",
					 job->task, job->timeout);
		PFAI_TRY(pfai_simpleperf_pause(ctx, start));
	}
	return PFA_OK;
}

static pfa_status take_output(pfa_ctx *ctx, capture *from, pfai_buf *into)
{
	while (into->size < MOST_OUTPUT_BYTES && pfai_simpleperf_capture_take(from, into))
		continue;
	return pfai_buf_status(ctx, into);
}

static pfa_status perform(pfa_ctx *ctx, errand *job, const word_list *words, int out_fd)
{
	PFAI_TRY(pfai_simpleperf_capture_open(ctx, &job->out));
	PFAI_TRY(pfai_simpleperf_capture_open(ctx, &job->err));
	const int fds[CHILD_FDS] = {-1, out_fd < 0 ? job->out.fd : out_fd, job->err.fd, -1, -1, -1};
	PFAI_TRY(pfai_simpleperf_spawn(ctx, &job->child, words, fds));
	PFAI_TRY(await(ctx, job));
	PFAI_TRY(take_output(ctx, &job->out, &job->printed));
	return take_output(ctx, &job->err, &job->complaint);
}

static pfa_status report_failure(pfa_ctx *ctx, const errand *job, const word_list *words)
{
	const char *program = words->items[0];
	const char *remedy = "mend that and try again";
	if (job->child.code == EXIT_NOT_FOUND)
		remedy = "install the missing program, or put it on PATH";
	else if (strcmp(program, "adb") == 0)
		remedy = "check the connection with `adb devices`";
	transcript heard = {0};
	pfai_simpleperf_note(&heard,
			     pfai_buf_span(job->complaint.size ? &job->complaint : &job->printed));
	if (heard.remarks.size)
		pfai_set_error(ctx, "cannot %s", job->task);
	else
		pfai_set_error(ctx, "cannot %s: %s gave no answer (exit code %d)", job->task,
			       program, job->child.code);
	pfa_status status = pfai_simpleperf_explain(ctx, &heard, remedy);
	pfai_simpleperf_transcript_release(&heard);
	return status;
}

static void release(errand *job, word_list *words)
{
	pfai_simpleperf_terminate(&job->child);
	pfai_simpleperf_capture_close(&job->out);
	pfai_simpleperf_capture_close(&job->err);
	pfai_buf_release(&job->printed);
	pfai_buf_release(&job->complaint);
	pfai_simpleperf_words_release(words);
}

pfa_status pfai_simpleperf_run(pfa_ctx *ctx, const char *task, word_list *words, int out_fd)
{
	errand job = {.task = task};
	pfa_status status = perform(ctx, &job, words, out_fd);
	if (status == PFA_OK && job.child.code != 0 && job.child.code != EXIT_UNKNOWN)
		status = report_failure(ctx, &job, words);
	release(&job, words);
	return status;
}

pfa_status pfai_simpleperf_ask(pfa_ctx *ctx, machine where, const char *task, pfai_buf *script,
			       pfai_buf *answer)
{
	errand job = {.task = task, .timeout = where.timeout};
	word_list words = {0};
	pfai_buf_format(ctx, script, " && echo %s", success_mark);
	pfai_simpleperf_add_shell(&words, where.way, script);
	pfa_status status = perform(ctx, &job, &words, -1);
	pfai_span printed = pfai_buf_span(&job.printed);
	const char *mark = pfai_span_find(printed, success_mark);
	if (status == PFA_OK && !mark)
		status = report_failure(ctx, &job, &words);
	if (status == PFA_OK && answer) {
		pfai_buf_add(answer, printed.data, (size_t)(mark - printed.data));
		status = pfai_buf_status(ctx, answer);
	}
	release(&job, &words);
	return status;
}
