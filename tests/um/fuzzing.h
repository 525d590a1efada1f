/* What the three unified-memory fuzz targets share. */
#ifndef UM_FUZZING_H
#define UM_FUZZING_H

#include "fuzz/fuzz.h"

typedef enum {
	FUZZ_TEXT,
	FUZZ_JSON,
	FUZZ_TRACE
} fuzzed_part;

/* Checks a sound process with that part replaced, and that the result keeps its promises. */
void fuzz_process(fuzzed_part part, const uint8_t *data, size_t size);

#endif
