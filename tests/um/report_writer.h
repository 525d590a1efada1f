/* A stand-in for the producer: adds up random migrations, and writes both reports. */
#ifndef UM_REPORT_WRITER_H
#define UM_REPORT_WRITER_H

#include "support/testing.h"

#include <jansson.h>

enum {
	MOST_DEVICES = 4
};

typedef struct bucket {
	uint64_t count, total, min, max, time;
	double average, throughput;
} bucket;

typedef struct device {
	uint32_t id;
	const char *name;
	bucket buckets[3];
} device;

typedef struct report {
	size_t device_count;
	device devices[MOST_DEVICES];
	uint64_t faults, triggers[5];
	bool xnack;
} report;

extern const char *const direction_keys[3];

report random_report(uint64_t *seed);
/* For free(). */
char *report_text(const report *from);
json_t *report_json(const report *from);

#endif
