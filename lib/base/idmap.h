/* Maps sparse 64-bit keys, such as ids from a file, to positions in the caller's array. */
#ifndef PFAI_IDMAP_H
#define PFAI_IDMAP_H

#include "base/intern.h"

typedef struct pfai_idmap {
	size_t count;

	struct pfai_idmap_slot *slots;
	size_t slot_count;
	uint64_t seed;
} pfai_idmap;

/* Allocates nothing. */
void pfai_idmap_init(pfai_idmap *map, const pfa_ctx *ctx);
/* The key's value, which becomes `value` if the key is new; PFAI_NO_ID when memory runs out. */
uint32_t pfai_idmap_add(pfai_idmap *map, uint64_t key, uint32_t value);
/* PFAI_NO_ID if it is absent. */
uint32_t pfai_idmap_find(const pfai_idmap *map, uint64_t key);
/* Leaves the map empty and usable. Safe on a zeroed one. */
void pfai_idmap_release(pfai_idmap *map);

#endif
