#include "base/idmap.h"

#include "base/hash.h"

#include <stdlib.h>

struct pfai_idmap_slot {
	uint64_t key;
	/* Zero marks an empty slot. */
	uint32_t value_plus_one;
};

void pfai_idmap_init(pfai_idmap *map, const pfa_ctx *ctx)
{
	*map = (pfai_idmap){.seed = ctx->hash_seed};
}

/* The key's slot, or the empty one where it belongs. */
static struct pfai_idmap_slot *slot_for(const pfai_idmap *map, uint64_t key)
{
	size_t mask = map->slot_count - 1, at = pfai_hash_u64(map->seed, key) & mask;
	while (map->slots[at].value_plus_one && map->slots[at].key != key)
		at = (at + 1) & mask;
	return &map->slots[at];
}

static bool grow_slots(pfai_idmap *map)
{
	pfai_idmap grown = *map;
	grown.slot_count = map->slot_count ? map->slot_count * 2 : 32;
	grown.slots = calloc(grown.slot_count, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	for (size_t i = 0; i < map->slot_count; i++)
		if (map->slots[i].value_plus_one)
			*slot_for(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return true;
}

uint32_t pfai_idmap_add(pfai_idmap *map, uint64_t key, uint32_t value)
{
	if (map->count >= map->slot_count / 2 && !grow_slots(map))
		return PFAI_NO_ID;
	struct pfai_idmap_slot *slot = slot_for(map, key);
	if (!slot->value_plus_one) {
		*slot = (struct pfai_idmap_slot){key, value + 1};
		map->count++;
	}
	return slot->value_plus_one - 1;
}

uint32_t pfai_idmap_find(const pfai_idmap *map, uint64_t key)
{
	return map->count ? slot_for(map, key)->value_plus_one - 1 : PFAI_NO_ID;
}

void pfai_idmap_release(pfai_idmap *map)
{
	free(map->slots);
	*map = (pfai_idmap){.seed = map->seed};
}
