/* Memory that never moves and is released all at once, as a result's rows and text are. */
#ifndef PFAI_ARENA_H
#define PFAI_ARENA_H

#include "base/context.h"
#include "base/span.h"

/* Starts zeroed. Every call gives NULL when memory runs out. */
typedef struct pfai_arena {
	struct pfai_arena_block *blocks;
	char *next;
	size_t left, block_size;
} pfai_arena;

/* Zeroed and aligned to 8 bytes. A count of 0 is not a failure. */
void *pfai_arena_array(pfai_arena *arena, size_t count, size_t item_size);
/* The bytes as they are, aligned to 8, and a NUL. */
char *pfai_arena_copy(pfai_arena *arena, pfai_span bytes);
/* Both give valid UTF-8, fit for a result. */
char *pfai_arena_text(pfai_arena *arena, pfai_span text);
char *pfai_arena_format(const pfa_ctx *ctx, pfai_arena *arena, const char *format, ...)
	PFAI_PRINTF(3, 4);
void pfai_arena_release(pfai_arena *arena);

#endif
