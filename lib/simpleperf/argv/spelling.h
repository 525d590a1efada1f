/* Tells a typing slip from a different name. */
#ifndef PFAI_SIMPLEPERF_SPELLING_H
#define PFAI_SIMPLEPERF_SPELLING_H

#include "base/span.h"

/* The closest name so far. Starts zeroed, and `name` stays NULL while none is close. */
typedef struct likely_name {
	const char *name;
	size_t edits;
} likely_name;

/* Case does not count, and a dash is as good as an underscore. */
bool pfai_simpleperf_spelled_alike(pfai_span typed, const char *name);
void pfai_simpleperf_consider(likely_name *best, pfai_span typed, const char *name);

#endif
