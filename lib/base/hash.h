/* Keyed hashing. Take the seed from the context, and never let a hash's value order a result. */
#ifndef PFAI_HASH_H
#define PFAI_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Both halves of the full product, folded together. */
static inline uint64_t pfai_hash_fold(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product = (unsigned __int128)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t pfai_hash_u64(uint64_t seed, uint64_t value)
{
	return pfai_hash_fold(pfai_hash_fold(value ^ seed, 0x9e3779b97f4a7c15U), seed | 1);
}

uint64_t pfai_hash_bytes(uint64_t seed, const void *bytes, size_t size);

#endif
