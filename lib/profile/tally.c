#include "profile/tally.h"

#include "base/buffer.h"

#include <stdlib.h>

#define NANOS_PER_SECOND 1e9

/* One run on its way into the tally. */
typedef struct merger {
	pfa_ctx *ctx;
	pfai_tally *tally;
	size_t side;
	pfai_run *run;
	/* A value times these is in the basis's unit, and a share of the run's total. */
	double to_level, to_share;
	/* The tally's id for each of the run's names; NULL when they are the same. */
	uint32_t *names;
	uint32_t *frames;
	size_t frame_capacity;
} merger;

void pfai_tally_init(pfai_tally *tally, const pfa_ctx *ctx, const pfa_compare_opts *opts)
{
	*tally = (pfai_tally){.opts = opts};
	pfai_intern_init(&tally->names, ctx);
	pfai_intern_init(&tally->stacks, ctx);
}

void pfai_tally_release(pfai_tally *tally)
{
	pfai_intern_release(&tally->names);
	pfai_intern_release(&tally->stacks);
	free(tally->functions);
	free(tally->stack_sums);
	*tally = (pfai_tally){0};
}

static void add_moment(pfai_moments *moments, double value)
{
	moments->sum += value;
	moments->squares += value * value;
}

static void add_to_series(const merger *merger, pfai_series *series, pfai_amount value,
			  uint32_t seen)
{
	pfai_amount_add(&series->sum, value);
	add_moment(&series->level, pfai_amount_real(value) * merger->to_level);
	add_moment(&series->share, pfai_amount_real(value) * merger->to_share);
	series->seen = series->seen ? series->seen : seen;
}

static pfa_status find_scales(merger *merger)
{
	const pfai_profile *profile = &merger->run->profile;
	pfa_compare_basis basis = merger->tally->opts->basis;
	double total = pfai_amount_real(merger->run->total);
	merger->to_share = total > 0 ? 1 / total : 0;
	merger->to_level = basis == PFA_COMPARE_SHARE ? merger->to_share : 1;
	if (basis != PFA_COMPARE_RATE || total == 0)
		return PFA_OK;
	if (profile->duration_nanos <= 0)
		return pfai_fail(merger->ctx, PFA_ERR_NO_DATA,
				 "%s: it records no duration, so it has no rate; use the absolute "
				 "or share basis",
				 profile->name);
	merger->to_level = NANOS_PER_SECOND / (double)profile->duration_nanos;
	return PFA_OK;
}

static pfa_status add_totals(merger *merger)
{
	const pfai_run *run = merger->run;
	pfai_side_tally *side = &merger->tally->sides[merger->side];
	pfai_amount magnitude = run->metric ? run->metric->magnitude : run->total;
	if (__builtin_add_overflow(side->magnitude.whole, magnitude.whole, &side->magnitude.whole))
		return pfai_fail(merger->ctx, PFA_ERR_FORMAT,
				 "%s: with this run, the sum of its side overflows 64 bits; pass "
				 "fewer runs",
				 run->profile.name);
	side->magnitude.rest += magnitude.rest;
	side->runs++;
	add_to_series(merger, &side->total, run->total, 1);
	side->samples += run->samples;
	side->samples_unknown |= run->samples == 0 && !pfai_amount_is_zero(run->total);
	side->has_negative |= run->has_negative;
	if (__builtin_add_overflow(side->duration_nanos, run->profile.duration_nanos,
				   &side->duration_nanos))
		side->duration_nanos = INT64_MAX;
	side->timed_runs += run->profile.duration_nanos > 0;
	side->period_nanos += run->period_nanos;
	side->periodic_runs += run->period_nanos > 0;
	merger->tally->counts_samples |= run->metric && pfai_profile_counts_samples(run->metric);
	return PFA_OK;
}

static bool cover_names(pfai_tally *tally)
{
	if (!PFAI_RESERVE(tally->functions, tally->function_capacity, tally->names.count))
		return false;
	while (tally->function_count < tally->names.count)
		tally->functions[tally->function_count++] = (pfai_function_tally){0};
	return true;
}

static bool map_names(merger *merger)
{
	const pfai_intern *names = &merger->run->profile.names;
	merger->names = calloc(names->count + 1, sizeof(*merger->names));
	for (size_t i = 0; merger->names && i < names->count; i++) {
		merger->names[i] = pfai_intern_add(&merger->tally->names, names->keys[i]);
		if (merger->names[i] == PFAI_NO_ID)
			return false;
	}
	return merger->names != NULL;
}

static void add_functions(merger *merger, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const pfai_run_sum *flat = &merger->run->flat[i];
		const pfai_run_sum *cum = &merger->run->cum[i];
		pfai_function_tally *into =
			&merger->tally->functions[merger->names ? merger->names[i] : i];
		add_to_series(merger, &into->flat[merger->side], flat->amount, flat->seen);
		add_to_series(merger, &into->cum[merger->side], cum->amount, cum->seen);
		into->has_callees |= flat->amount.whole != cum->amount.whole ||
				     flat->amount.rest != cum->amount.rest;
	}
}

/* The script joins a stack's names with ";" and splits them again, which cuts names that hold one.
 */
static pfa_status split_frames(merger *merger, pfai_frames frames, size_t *depth)
{
	const pfai_profile *profile = &merger->run->profile;
	*depth = 0;
	for (size_t i = 0; i < frames.depth; i++) {
		pfai_span rest = profile->names.keys[frames.at[i]];
		for (bool more = true; more; (*depth)++) {
			pfai_span part;
			more = pfai_take_until(&rest, ';', &part);
			if (*depth >= merger->ctx->limits[PFA_LIMIT_STACK_FRAMES])
				return pfai_fail_limit(merger->ctx, PFA_LIMIT_STACK_FRAMES,
						       profile->name, 0);
			uint32_t name = pfai_intern_add(&merger->tally->names, part);
			if (name == PFAI_NO_ID ||
			    !PFAI_RESERVE(merger->frames, merger->frame_capacity, *depth + 1))
				return pfai_nomem(merger->ctx);
			merger->frames[*depth] = name;
		}
	}
	return PFA_OK;
}

static pfa_status map_stack(merger *merger, size_t stack, uint32_t *id)
{
	pfai_frames frames = pfai_stack_frames(&merger->run->profile.stacks, stack);
	size_t depth = frames.depth;
	if (!PFAI_RESERVE(merger->frames, merger->frame_capacity, depth + 1))
		return pfai_nomem(merger->ctx);
	if (merger->tally->opts->classic)
		PFAI_TRY(split_frames(merger, frames, &depth));
	else
		for (size_t i = 0; i < depth; i++)
			merger->frames[i] = merger->names[frames.at[i]];
	pfai_span key = {(const char *)merger->frames, depth * sizeof(*merger->frames)};
	*id = pfai_intern_add(&merger->tally->stacks, key);
	return *id == PFAI_NO_ID ? pfai_nomem(merger->ctx) : PFA_OK;
}

static pfa_status add_stacks(merger *merger, size_t count)
{
	pfai_tally *tally = merger->tally;
	if (!PFAI_RESERVE(tally->stack_sums, tally->stack_capacity, tally->stack_count + count))
		return pfai_nomem(merger->ctx);
	for (uint32_t stack = 0; stack < count; stack++) {
		pfai_amount value = merger->run->metric
					    ? pfai_metric_value(merger->run->metric, stack)
					    : (pfai_amount){0};
		uint32_t id = stack;
		if (merger->names && pfai_amount_is_zero(value) && !tally->opts->classic)
			continue;
		if (merger->names)
			PFAI_TRY(map_stack(merger, stack, &id));
		if (id == tally->stack_count)
			tally->stack_sums[tally->stack_count++] = (pfai_stack_tally){0};
		pfai_stack_tally *into = &tally->stack_sums[id];
		pfai_amount_add(&into->sum[merger->side], value);
		into->level[merger->side] += pfai_amount_real(value) * merger->to_level;
		if (into->seen[merger->side] == 0)
			into->seen[merger->side] = stack + 1;
	}
	return PFA_OK;
}

static void swap_tables(pfai_intern *a, pfai_intern *b)
{
	pfai_intern held = *a;
	*a = *b;
	*b = held;
}

static pfa_status merge(merger *merger)
{
	pfai_tally *tally = merger->tally;
	pfai_profile *profile = &merger->run->profile;
	size_t name_count = profile->names.count;
	size_t stack_count = profile->stacks.count;
	PFAI_TRY(find_scales(merger));
	PFAI_TRY(add_totals(merger));
	/* The first run's tables become the tally's, which saves copying them. */
	if (tally->names.count == 0 && tally->stacks.count == 0 && !tally->opts->classic) {
		swap_tables(&tally->names, &profile->names);
		swap_tables(&tally->stacks, &profile->stacks);
	} else if (!map_names(merger)) {
		return pfai_nomem(merger->ctx);
	}
	PFAI_TRY(add_stacks(merger, stack_count));
	if (!cover_names(tally))
		return pfai_nomem(merger->ctx);
	add_functions(merger, name_count);
	return PFA_OK;
}

pfa_status pfai_tally_add(pfa_ctx *ctx, pfai_tally *tally, size_t side, pfai_run *run)
{
	merger merger = {.ctx = ctx, .tally = tally, .side = side, .run = run};
	pfa_status status = merge(&merger);
	free(merger.names);
	free(merger.frames);
	return status;
}
