#include "um/trace_writer.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
	struct block *next;
	uint8_t data[];
} block;

static block *blocks;

static uint8_t *allocate(size_t size)
{
	block *fresh = malloc(sizeof *fresh + size);
	if (!fresh)
		abort();
	fresh->next = blocks;
	blocks = fresh;
	return fresh->data;
}

int release_bytes(void **state)
{
	(void)state;
	while (blocks) {
		block *next = blocks->next;
		free(blocks);
		blocks = next;
	}
	return 0;
}

bytes join(const bytes *parts, size_t count)
{
	size_t size = 0;
	for (size_t i = 0; i < count; i++)
		size += parts[i].size;
	uint8_t *data = allocate(size), *at = data;
	for (size_t i = 0; i < count; at += parts[i++].size)
		if (parts[i].size)
			memcpy(at, parts[i].data, parts[i].size);
	return (bytes){data, size};
}

bytes repeated(bytes part, size_t times)
{
	uint8_t *data = allocate(part.size * times);
	for (size_t i = 0; i < times; i++)
		memcpy(data + i * part.size, part.data, part.size);
	return (bytes){data, part.size * times};
}

bytes of_text(const char *text)
{
	return (bytes){(const uint8_t *)text, strlen(text)};
}

bytes varint(uint64_t value)
{
	uint8_t data[10];
	size_t size = 0;
	for (; value > 0x7f; value >>= 7)
		data[size++] = (uint8_t)(value | 0x80);
	data[size++] = (uint8_t)value;
	return JOIN((bytes){data, size});
}

bytes number(unsigned field, uint64_t value)
{
	return JOIN(varint(field << 3), varint(value));
}

bytes real(unsigned field, double value)
{
	uint64_t bits;
	uint8_t data[8];
	memcpy(&bits, &value, sizeof bits);
	for (size_t i = 0; i < 8; i++)
		data[i] = (uint8_t)(bits >> 8 * i);
	return JOIN(varint(field << 3 | 1), (bytes){data, 8});
}

bytes delimited(unsigned field, bytes content)
{
	return JOIN(varint(field << 3 | 2), varint(content.size), content);
}

bytes nested(unsigned field, bytes content)
{
	uint8_t length[4];
	for (size_t i = 0; i < 4; i++)
		length[i] = (uint8_t)((content.size >> 7 * i & 0x7f) | (i < 3 ? 0x80 : 0));
	return JOIN(varint(field << 3 | 2), (bytes){length, 4}, content);
}

static bytes packed(bytes content, size_t (*compress)(struct libdeflate_compressor *, const void *,
						      size_t, void *, size_t))
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
	size_t room = libdeflate_gzip_compress_bound(compressor, content.size);
	uint8_t *data = allocate(room);
	size_t size = compress(compressor, content.data, content.size, data, room);
	libdeflate_free_compressor(compressor);
	return (bytes){data, size};
}

bytes gzipped(bytes content)
{
	return packed(content, libdeflate_gzip_compress);
}

bytes compressed(bytes packets)
{
	return PACKET(delimited(50, packed(packets, libdeflate_zlib_compress)));
}

bytes process_track(uint64_t pid)
{
	return PACKET(NESTED(60, number(1, pid), nested(3, number(1, pid))));
}

bytes counter_track(uint64_t uuid, uint64_t parent, const char *name)
{
	return PACKET(NESTED(60, number(1, uuid), delimited(2, of_text(name)), number(5, parent),
			     nested(8, RAW(""))));
}

bytes sample(uint64_t uuid, double value)
{
	return PACKET(number(8, 81234000000000),
		      NESTED(11, number(9, 4), number(11, uuid), real(44, value)), number(10, 2));
}

bytes faulting_process(uint64_t pid, unsigned faults)
{
	bytes trace = JOIN(process_track(pid), counter_track(pid << 32, pid, FAULT_TRACK));
	for (unsigned count = 1; count <= faults; count++)
		trace = JOIN(trace, sample(pid << 32, count));
	return trace;
}

bytes throughput_of(uint64_t pid)
{
	return JOIN(counter_track(pid << 33, pid, THROUGHPUT_TRACK), sample(pid << 33, 2.5));
}
