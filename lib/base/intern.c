#include "base/intern.h"

#include "base/buffer.h"
#include "base/hash.h"

#include <stdlib.h>

struct pfai_intern_slot {
	uint32_t hash;
	/* Zero marks an empty slot. */
	uint32_t id_plus_one;
};

void pfai_intern_init(pfai_intern *table, const pfa_ctx *ctx)
{
	*table = (pfai_intern){.seed = ctx->hash_seed};
}

static uint32_t hash_of(const pfai_intern *table, pfai_span key)
{
	return (uint32_t)pfai_hash_bytes(table->seed, key.data, key.size);
}

/* The key's slot, or the empty one where it belongs. */
static struct pfai_intern_slot *slot_for(const pfai_intern *table, pfai_span key, uint32_t hash)
{
	size_t mask = table->slot_count - 1;
	for (size_t at = hash & mask;; at = (at + 1) & mask) {
		struct pfai_intern_slot *slot = &table->slots[at];
		if (!slot->id_plus_one ||
		    (slot->hash == hash &&
		     pfai_span_equal(table->keys[slot->id_plus_one - 1], key)))
			return slot;
	}
}

static bool grow_slots(pfai_intern *table, size_t key_count)
{
	size_t count = table->slot_count ? table->slot_count * 2 : 32;
	while (count / 2 < key_count)
		count *= 2;
	struct pfai_intern_slot *slots = calloc(count, sizeof(*slots));
	if (!slots)
		return false;
	pfai_expect_filling(slots, count * sizeof(*slots));
	for (size_t i = 0; i < table->slot_count; i++) {
		if (!table->slots[i].id_plus_one)
			continue;
		size_t at = table->slots[i].hash & (count - 1);
		while (slots[at].id_plus_one)
			at = (at + 1) & (count - 1);
		slots[at] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_count = count;
	return true;
}

bool pfai_intern_reserve(pfai_intern *table, size_t count)
{
	return count < INT32_MAX && PFAI_RESERVE(table->keys, table->capacity, count) &&
	       (count <= table->slot_count / 2 || grow_slots(table, count));
}

uint32_t pfai_intern_prepare(const pfai_intern *table, pfai_span key)
{
	uint32_t hash = hash_of(table, key);
	if (table->slots)
		__builtin_prefetch(&table->slots[hash & (table->slot_count - 1)]);
	return hash;
}

uint32_t pfai_intern_add(pfai_intern *table, pfai_span key)
{
	return pfai_intern_add_prepared(table, key, hash_of(table, key), false);
}

uint32_t pfai_intern_add_prepared(pfai_intern *table, pfai_span key, uint32_t hash, bool borrowed)
{
	if (table->count >= table->slot_count / 2 && !grow_slots(table, table->count + 1))
		return PFAI_NO_ID;
	struct pfai_intern_slot *slot = slot_for(table, key, hash);
	if (slot->id_plus_one)
		return slot->id_plus_one - 1;
	if (table->count >= INT32_MAX ||
	    !PFAI_RESERVE(table->keys, table->capacity, table->count + 1))
		return PFAI_NO_ID;
	const char *copy = borrowed ? key.data : pfai_arena_copy(&table->arena, key);
	if (!copy)
		return PFAI_NO_ID;
	table->keys[table->count++] = (pfai_span){copy, key.size};
	*slot = (struct pfai_intern_slot){hash, (uint32_t)table->count};
	return slot->id_plus_one - 1;
}

uint32_t pfai_intern_find(const pfai_intern *table, pfai_span key)
{
	return table->count ? slot_for(table, key, hash_of(table, key))->id_plus_one - 1
			    : PFAI_NO_ID;
}

void pfai_intern_release(pfai_intern *table)
{
	free(table->keys);
	free(table->slots);
	pfai_arena_release(&table->arena);
	*table = (pfai_intern){.seed = table->seed};
}
