/* The result's insides, and the steps that analyse.c takes to fill it. */
#ifndef PFAI_AB_RESULT_H
#define PFAI_AB_RESULT_H

#include "ab/model.h"
#include "base/warnings.h"

#include <math.h>

typedef struct pfai_ab_series {
	pfa_absplit_metric row;
	pfa_absplit_value *values;
	pfa_absplit_mean *means;
	pfa_absplit_effect *effects;
	size_t value_count, mean_count, effect_count;
	/* Its id in the model. */
	uint32_t metric;
	/* Usable phases in which the value is known to be unknown. */
	size_t unknown;
} pfai_ab_series;

typedef struct pfai_ab_run_result {
	pfa_absplit_run_info info;
	pfa_absplit_arm *arms;
	pfa_absplit_phase *phases;
	pfai_ab_series *series;
	size_t arm_count, phase_count, series_count;
} pfai_ab_run_result;

struct pfa_absplit {
	pfai_ab_run_result *runs;
	size_t run_count;
	pfa_warnings warnings;
	pfai_arena arena;
};

/* The analysis of one run. */
typedef struct pfai_ab_study {
	pfa_ctx *ctx;
	const pfai_ab_model *model;
	pfa_absplit *split;
	size_t position;
	const pfai_ab_run *run;
	/* In step with the result's phases. */
	const pfai_ab_phase *phases;
	pfai_ab_run_result *out;
	/* The baseline's position among the arms, or PFAI_NO_ID if the run lacks it. */
	uint32_t baseline;
} pfai_ab_study;

static inline bool pfai_ab_is_usable(const pfa_absplit_phase *phase)
{
	return phase->complete && !phase->skipped;
}

static inline bool pfai_ab_improves(const pfai_ab_series *series, const pfa_absplit_effect *effect)
{
	return (effect->difference > 0) == (series->row.higher_is_better != 0);
}

/* A change beyond rounding error, in values that had room for noise but show none. */
static inline bool pfai_ab_is_exact_change(const pfa_absplit_effect *effect)
{
	return effect->df > 0 && isnan(effect->se) &&
	       fabs(effect->difference) > 1e-9 * fabs(effect->level);
}

pfa_status pfai_ab_analyse(pfa_ctx *ctx, const pfai_ab_model *model, pfa_absplit *split);

/* means.c */
pfa_status pfai_ab_take_means(const pfai_ab_study *study, pfai_ab_series *series);

/* estimate.c. The workspace is for free(), and may serve any number of fits. */
typedef struct pfai_ab_fit pfai_ab_fit;
pfai_ab_fit *pfai_ab_fit_new(void);
pfa_status pfai_ab_estimate(const pfai_ab_study *study, pfai_ab_fit *fit, pfai_ab_series *series);

/* judge.c: adjusts p over the run's effects, and gives them and the arms their verdicts. */
pfa_status pfai_ab_judge(const pfai_ab_study *study);

/* explain.c: the notes and warnings of one run, and the warnings about all of them. */
pfa_status pfai_ab_explain_run(const pfai_ab_study *study);
pfa_status pfai_ab_explain_input(pfa_ctx *ctx, const pfai_ab_model *model, pfa_absplit *split);

#endif
