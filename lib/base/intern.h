/* Numbers distinct byte strings (names, or arrays such as stacks) from 0, in first-seen order. */
#ifndef PFAI_INTERN_H
#define PFAI_INTERN_H

#include "base/arena.h"

#define PFAI_NO_ID UINT32_MAX

typedef struct pfai_intern {
	/* By id. A key's bytes never move, are aligned to 8 and are followed by a NUL. */
	pfai_span *keys;
	size_t count;

	size_t capacity;
	struct pfai_intern_slot *slots;
	size_t slot_count;
	uint64_t seed;
	pfai_arena arena;
} pfai_intern;

/* Allocates nothing. */
void pfai_intern_init(pfai_intern *table, const pfa_ctx *ctx);
/* The key's id, which is the old count if the key is new; PFAI_NO_ID when memory runs out. */
uint32_t pfai_intern_add(pfai_intern *table, pfai_span key);

/*
 * Adding in two steps, for tables too large for the cache: the first hashes the key and starts to
 * fetch its slot, so other work should come between them. A key that is `borrowed` is not copied,
 * and must outlive the table.
 */
uint32_t pfai_intern_prepare(const pfai_intern *table, pfai_span key);
uint32_t pfai_intern_add_prepared(pfai_intern *table, pfai_span key, uint32_t hash, bool borrowed);
/* Makes room for `count` keys in all, which saves growing by steps. */
bool pfai_intern_reserve(pfai_intern *table, size_t count);

/* PFAI_NO_ID if it is absent. */
uint32_t pfai_intern_find(const pfai_intern *table, pfai_span key);
/* Leaves the table empty and usable. Safe on a zeroed one. */
void pfai_intern_release(pfai_intern *table);

#endif
