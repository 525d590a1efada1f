/* The options' insides. */
#ifndef PFAI_AB_OPTIONS_H
#define PFAI_AB_OPTIONS_H

#include <perfanalysis/ab_split.h>

#include "base/buffer.h"

typedef enum {
	PFAI_AB_PROGRAMS,
	PFAI_AB_CLASSES,
	PFAI_AB_METRICS,
	PFAI_AB_HIGHER_IS_BETTER,
	PFAI_AB_BASELINE,
	PFAI_AB_ARM_COLUMN,
	PFAI_AB_ARM_CYCLE,
	PFAI_AB_TIME_COLUMN,
	PFAI_AB_APPLICATION,
	PFAI_AB_NAME_LISTS
} pfai_ab_name_list;

struct pfa_absplit_opts {
	/* Each holds its names one after another, with their NULs. */
	pfai_buf names[PFAI_AB_NAME_LISTS];
	/* Of uint64_t. Sorted in a copy. */
	pfai_buf skipped;
	double target_percent, period, start, settle, time_scale;
	int decimal_mark;
	bool classic;
};

/* Validates `from`, which may be NULL for the defaults. Release `to` also after a failure. */
pfa_status pfai_ab_opts_copy(pfa_ctx *ctx, const pfa_absplit_opts *from, pfa_absplit_opts *to);
void pfai_ab_opts_release(pfa_absplit_opts *opts);

/* A list's first name, and the one after `name`; NULL at the end. */
const char *pfai_ab_first_name(const pfa_absplit_opts *opts, pfai_ab_name_list list);
const char *pfai_ab_next_name(const pfa_absplit_opts *opts, pfai_ab_name_list list,
			      const char *name);
/* Without regard to case. */
bool pfai_ab_is_listed(const pfa_absplit_opts *opts, pfai_ab_name_list list, pfai_span name);

const uint64_t *pfai_ab_skipped(const pfa_absplit_opts *opts, size_t *count);
/* The index's place in that array, or NULL. */
const uint64_t *pfai_ab_find_skipped(const pfa_absplit_opts *opts, uint64_t index);
/* Whether an option is set that has a meaning only for a table. */
bool pfai_ab_wants_table(const pfa_absplit_opts *opts);

#endif
