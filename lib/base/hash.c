#include "base/hash.h"

#include <string.h>

static uint64_t load64(const uint8_t *at)
{
	uint64_t value = 0;
	memcpy(&value, at, sizeof(value));
	return value;
}

static uint64_t load32(const uint8_t *at)
{
	uint32_t value = 0;
	memcpy(&value, at, sizeof(value));
	return value;
}

/* Both factors of every product hide behind the seed, so no input can make one of them zero. */
uint64_t pfai_hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
	const uint8_t *at = bytes;
	uint64_t state = pfai_hash_fold(seed ^ size, 0x9e3779b97f4a7c15U), first = 0, second = 0;
	if (size > 16) {
		const uint8_t *last = at + size - 16;
		for (; at < last; at += 16)
			state = pfai_hash_fold(load64(at) ^ seed, load64(at + 8) ^ state);
		first = load64(last);
		second = load64(last + 8);
	} else if (size >= 8) {
		first = load64(at);
		second = load64(at + size - 8);
	} else if (size >= 4) {
		first = load32(at);
		second = load32(at + size - 4);
	} else if (size > 0) {
		first = (uint64_t)at[0] << 16 | (uint64_t)at[size / 2] << 8 | at[size - 1];
	}
	return pfai_hash_fold(pfai_hash_fold(first ^ seed, second ^ state), 0xd1b54a32d192ed03U);
}
