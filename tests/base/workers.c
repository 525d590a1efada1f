#include "base/workers.h"
#include "base/internals.h"

#include <sched.h>

enum {
	JOBS = 500,
	FIRST_BAD_JOB = 137
};

struct log {
	size_t merged;
	bool out_of_order;
};

static pfa_status dawdle(pfa_ctx *ctx, void *user, size_t worker, size_t job)
{
	(void)ctx;
	(void)user;
	if ((job + worker) % 3 == 0)
		sched_yield();
	return PFA_OK;
}

static pfa_status fail_late_jobs(pfa_ctx *ctx, void *user, size_t worker, size_t job)
{
	dawdle(ctx, user, worker, job);
	return job < FIRST_BAD_JOB ? PFA_OK : pfai_fail(ctx, PFA_ERR_FORMAT, "job %zu", job);
}

static pfa_status note_merge(pfa_ctx *ctx, void *user, size_t worker, size_t job)
{
	struct log *log = user;
	log->out_of_order |= log->merged++ != job;
	return dawdle(ctx, user, worker, job);
}

void merges_run_in_job_order(void **state)
{
	for (size_t threads = 1; threads <= 6; threads++) {
		struct log log = {0};
		pfa_ctx_set_threads(*state, threads);
		assert_ok(*state, pfai_run_jobs(*state, JOBS, dawdle, note_merge, &log));
		assert_int_equal(log.merged, JOBS);
		assert_false(log.out_of_order);
	}
}

void the_lowest_failed_job_is_reported(void **state)
{
	for (size_t threads = 1; threads <= 12; threads++) {
		struct log log = {0};
		pfa_ctx_set_threads(*state, threads);
		assert_status(*state,
			      pfai_run_jobs(*state, JOBS, fail_late_jobs,
					    threads % 2 ? note_merge : NULL, &log),
			      PFA_ERR_FORMAT);
		assert_string_equal(pfa_ctx_error_message(*state), "job 137");
		assert_int_equal(log.merged, threads % 2 ? FIRST_BAD_JOB : 0);
	}
}
