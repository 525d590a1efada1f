/* What unit names mean, as pprof spells them. */
#ifndef PFAI_PROFILE_UNITS_H
#define PFAI_PROFILE_UNITS_H

#include "base/span.h"

#include <perfanalysis/profile_compare.h>

typedef struct pfai_unit {
	pfa_compare_quantity quantity;
	/* In nanoseconds or bytes; 1 for a count. */
	int64_t size;
} pfai_unit;

pfai_unit pfai_profile_unit(pfai_span name);
/* Whether values in one can be given in the other. */
bool pfai_profile_units_convert(const char *a, const char *b);

static inline pfai_unit pfai_profile_unit_of(const char *name)
{
	return pfai_profile_unit(pfai_span_of(name));
}

#endif
