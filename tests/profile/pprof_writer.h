/* Builds pprof messages for tests, field by field or from stacks written as text. */
#ifndef PPROF_WRITER_H
#define PPROF_WRITER_H

#include "support/testing.h"

/* Starts zeroed. Whatever takes one as a part empties it. */
typedef struct wire {
	uint8_t *data;
	size_t size, capacity;
} wire;

void wire_varint(wire *out, uint64_t value);
void wire_number(wire *out, unsigned field, uint64_t value);
void wire_bytes(wire *out, unsigned field, const void *bytes, size_t size);
void wire_part(wire *out, unsigned field, wire *part);
/* A message of two numbers, in its fields 1 and 2. */
void wire_pair(wire *out, unsigned field, uint64_t first, uint64_t second);

/* The fields of Profile. */
enum {
	PB_SAMPLE_TYPE = 1,
	PB_SAMPLE = 2,
	PB_MAPPING = 3,
	PB_LOCATION = 4,
	PB_FUNCTION = 5,
	PB_STRING = 6,
	PB_DROP_FRAMES = 7,
	PB_KEEP_FRAMES = 8,
	PB_TIME = 9,
	PB_DURATION = 10,
	PB_PERIOD_TYPE = 11,
	PB_PERIOD = 12
};

/* Starts zeroed. A function's id and its location's id are its name's place among the strings. */
typedef struct pprof {
	wire body;
	char *strings[512];
	bool is_function[512];
	size_t string_count;
} pprof;

uint64_t pprof_string(pprof *profile, const char *text);
uint64_t pprof_function(pprof *profile, const char *name);
void pprof_type(pprof *profile, const char *type, const char *unit);
/* `stack` is root first, as "main>f". `rest`, which may be NULL, has further fields of Sample. */
void pprof_sample(pprof *profile, const char *stack, int64_t value, wire *rest);
/* Adds the strings, empties the profile, and returns the message, whose data is for free(). */
wire pprof_finish(pprof *profile);
/* The same into a scratch file, whose path it returns. */
const char *pprof_save(pprof *profile, const char *name);

/* A file of one sample type, from "main>f 10, main>g 5". */
const char *pprof_of(const char *name, const char *type, const char *unit, const char *samples);

#endif
