/* Builds protobuf messages, and the packets of a Perfetto trace. */
#ifndef UM_TRACE_WRITER_H
#define UM_TRACE_WRITER_H

#include "support/testing.h"

#define FAULT_TRACK "Unified Memory Page Faults [Device 0]"
#define THROUGHPUT_TRACK "Unified Memory Migration Throughput [Device 0]"

/* Lives until release_bytes(), a cmocka teardown. */
typedef struct bytes {
	const uint8_t *data;
	size_t size;
} bytes;

int release_bytes(void **state);

#define JOIN(...) join((const bytes[]){__VA_ARGS__}, COUNT(((const bytes[]){__VA_ARGS__})))
#define NESTED(field, ...) nested(field, JOIN(__VA_ARGS__))
#define PACKET(...) delimited(1, JOIN(__VA_ARGS__))
#define RAW(literal) ((bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

bytes join(const bytes *parts, size_t count);
bytes repeated(bytes part, size_t times);
bytes of_text(const char *text);
bytes varint(uint64_t value);
bytes number(unsigned field, uint64_t value);
bytes real(unsigned field, double value);
bytes delimited(unsigned field, bytes content);
/* The same with the length padded to four bytes, as the SDK writes it. */
bytes nested(unsigned field, bytes content);
bytes gzipped(bytes content);

/* Each gives whole packets. A process's track has its pid as uuid. */
bytes process_track(uint64_t pid);
bytes counter_track(uint64_t uuid, uint64_t parent, const char *name);
bytes sample(uint64_t uuid, double value);
bytes compressed(bytes packets);
/* A process with a fault track whose running count reaches `faults`. */
bytes faulting_process(uint64_t pid, unsigned faults);
/* A throughput track of that process, with one sample. */
bytes throughput_of(uint64_t pid);

#endif
