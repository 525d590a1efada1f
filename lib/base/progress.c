#include "base/progress.h"

void pfa_ctx_set_progress(pfa_ctx *ctx, pfa_progress_fn callback, void *user)
{
	ctx->progress->callback = callback;
	ctx->progress->user = user;
}

void pfai_progress_begin(pfa_ctx *ctx, uint64_t total)
{
	ctx->progress->total = total;
	atomic_store(&ctx->progress->done, 0);
	atomic_store(&ctx->progress->cancelled, false);
}

pfa_status pfai_progress_add(pfa_ctx *ctx, uint64_t bytes)
{
	struct pfai_progress *progress = ctx->progress;
	if (!progress->callback)
		return PFA_OK;
	uint64_t done = atomic_fetch_add(&progress->done, bytes) + bytes;
	/* A file can grow while it is read. */
	if (progress->total && done > progress->total)
		done = progress->total;
	if (ctx->on_calling_thread && !atomic_load(&progress->cancelled) &&
	    progress->callback(progress->user, done, progress->total))
		atomic_store(&progress->cancelled, true);
	if (atomic_load(&progress->cancelled))
		return pfai_fail(ctx, PFA_ERR_CANCELLED, "cancelled by the progress callback");
	return PFA_OK;
}
