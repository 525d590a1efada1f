#include "profile/reduce.h"

#include "profile/units.h"

#include <math.h>
#include <stdlib.h>

enum {
	STACKS_BETWEEN_PROGRESS = 65536
};

static double smallest_value(const pfai_profile *profile, const pfai_metric *metric)
{
	double smallest = INFINITY;
	for (size_t stack = 0; stack < profile->stacks.count; stack++) {
		double size = fabs(pfai_amount_real(pfai_metric_value(metric, stack)));
		smallest = size > 0 && size < smallest ? size : smallest;
	}
	return smallest;
}

static double count_samples(const pfai_profile *profile, const pfai_metric *metric)
{
	double total = pfai_amount_real(metric->magnitude);
	if (pfai_profile_counts_samples(metric))
		return total;
	if (metric->samples > 0)
		return (double)metric->samples;
	const pfai_metric *counts = pfai_profile_sample_counts(profile, metric);
	if (counts && !pfai_amount_is_zero(counts->magnitude))
		return pfai_amount_real(counts->magnitude);
	/* Some profilers write a meaningless period; no sample can be worth more than a stack. */
	return metric->period > 0 ? total / fmin(metric->period, smallest_value(profile, metric))
				  : 0;
}

static double find_period(const pfai_run *run)
{
	pfai_unit unit = pfai_profile_unit_of(run->metric->unit);
	if (run->profile.period_nanos > 1)
		return run->profile.period_nanos;
	if (unit.quantity != PFA_COMPARE_TIME || run->samples == 0)
		return 0;
	return pfai_amount_real(run->metric->magnitude) * (double)unit.size / run->samples;
}

static void multiply(pfai_metric *metric, int64_t factor)
{
	metric->overflowed |=
		__builtin_mul_overflow(metric->magnitude.whole, factor, &metric->magnitude.whole);
	if (metric->overflowed)
		return;
	metric->magnitude.rest *= (double)factor;
	metric->baseline_total *= factor;
	for (size_t i = 0; i < metric->whole_count; i++)
		metric->wholes[i] *= factor;
	for (size_t i = 0; i < metric->rest_count; i++)
		metric->rests[i] *= (double)factor;
}

/* A later run may be finer than the first ones, which chose the unit. */
static bool divide(pfai_metric *metric, size_t stack_count, int64_t divisor)
{
	double *rests = calloc(stack_count + 1, sizeof(*rests));
	if (!rests)
		return false;
	for (size_t i = 0; i < stack_count; i++) {
		pfai_amount value = pfai_metric_value(metric, i);
		rests[i] = ((double)(value.whole % divisor) + value.rest) / (double)divisor;
	}
	for (size_t i = 0; i < metric->whole_count; i++)
		metric->wholes[i] /= divisor;
	free(metric->rests);
	metric->rests = rests;
	metric->rest_count = metric->rest_capacity = stack_count;
	pfai_amount *total = &metric->magnitude;
	total->rest = ((double)(total->whole % divisor) + total->rest) / (double)divisor;
	total->whole /= divisor;
	metric->baseline_total /= divisor;
	return true;
}

static pfa_status convert(pfa_ctx *ctx, pfai_run *run, const char *unit)
{
	int64_t from = pfai_profile_unit_of(run->metric->unit).size;
	int64_t to = pfai_profile_unit_of(unit).size;
	if (from > to)
		multiply(run->metric, from / to);
	if (from < to && !divide(run->metric, run->profile.stacks.count, to / from))
		return pfai_nomem(ctx);
	if (run->metric->overflowed)
		return pfai_fail(
			ctx, PFA_ERR_FORMAT,
			"%s: the sum of %s in %s overflows 64 bits; the values are damaged",
			run->profile.name, run->metric->type, unit);
	return PFA_OK;
}

static inline void add_to(pfai_run_sum *sum, pfai_amount value, uint32_t *seen_count)
{
	pfai_amount_add(&sum->amount, value);
	if (sum->seen == 0)
		sum->seen = ++*seen_count;
}

static pfa_status sum_functions(pfa_ctx *ctx, pfai_run *run)
{
	const pfai_profile *profile = &run->profile;
	/* The script keeps rows of zero, and counts a recursive function once for each frame. */
	bool classic = profile->classic;
	uint32_t flat_count = 0;
	uint32_t cum_count = 0;
	for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
		if (stack % STACKS_BETWEEN_PROGRESS == 0)
			PFAI_TRY(pfai_progress_add(ctx, 0));
		pfai_amount value = pfai_metric_value(run->metric, stack);
		pfai_frames frames = pfai_stack_frames(&profile->stacks, stack);
		run->has_negative |= pfai_amount_real(value) < 0;
		if (frames.depth == 0 || (pfai_amount_is_zero(value) && !classic))
			continue;
		add_to(&run->flat[frames.at[0]], value, &flat_count);
		for (size_t i = 0; i < frames.depth; i++) {
			pfai_run_sum *cum = &run->cum[frames.at[i]];
			if (cum->last_stack == stack + 1 && !classic)
				continue;
			cum->last_stack = stack + 1;
			add_to(cum, value, &cum_count);
		}
	}
	return PFA_OK;
}

pfa_status pfai_profile_reduce(pfa_ctx *ctx, const pfai_choice *choice, size_t side, pfai_run *run)
{
	PFAI_TRY(pfai_profile_find_chosen(ctx, choice, side, &run->profile, &run->metric));
	run->flat = calloc(run->profile.names.count + 1, sizeof(*run->flat));
	run->cum = calloc(run->profile.names.count + 1, sizeof(*run->cum));
	if (!run->flat || !run->cum)
		return pfai_nomem(ctx);
	if (!run->metric)
		return PFA_OK;
	run->samples = count_samples(&run->profile, run->metric);
	run->period_nanos = find_period(run);
	PFAI_TRY(convert(ctx, run, run->profile.classic ? run->metric->unit : choice->unit));
	run->total = run->metric->baseline_total ? (pfai_amount){run->metric->baseline_total, 0}
						 : run->metric->magnitude;
	return sum_functions(ctx, run);
}

void pfai_run_release(pfai_run *run)
{
	pfai_profile_release(&run->profile);
	free(run->flat);
	free(run->cum);
	*run = (pfai_run){0};
}
