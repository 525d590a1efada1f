/* Checks that a perf.data file is whole. simpleperf and perf share its outer layout. */
#ifndef PFAI_SIMPLEPERF_PERF_DATA_H
#define PFAI_SIMPLEPERF_PERF_DATA_H

#include "base/warnings.h"

typedef struct profile_figures {
	uint64_t bytes, samples, lost_samples;
} profile_figures;

/* Damage is PFA_ERR_FORMAT, under `name`. The samples are counted only if `count` is set. */
pfa_status pfai_simpleperf_check_profile(pfa_ctx *ctx, const pfa_input *file, const char *name,
					 bool count, pfa_warnings *warnings, profile_figures *out);

#endif
