/*
 * The earth mover's distance on the tree of stacks, built leaf first: the sum, over its edges, of
 * the difference between the two sides' shares below the edge. The tree is never built. Stacks are
 * split into groups by their next frame, and a group is a subtree.
 */
#include "profile/result.h"

#include <math.h>
#include <stdlib.h>

/* The frames of a stack that its group has not yet passed, and A's share of it less B's. */
typedef struct item {
	const uint32_t *frames;
	uint32_t depth, next_frame;
	double excess;
} item;

typedef struct group {
	uint32_t begin, end;
} group;

typedef struct splitter {
	item *items, *spare;
	/* By name: a count, then a position; zero between splits. */
	uint32_t *slots;
	uint32_t *names_met;
	/* Groups waiting to be split. They never overlap, and each has two items or more. */
	group *pending;
	size_t pending_count;
	double distance;
} splitter;

/* Passes the frames that the whole group shares, which are a chain of edges of equal cost. */
static void pass_common_frames(splitter *splitter, group group)
{
	const item *first = &splitter->items[group.begin];
	uint32_t common = first->depth;
	for (uint32_t i = group.begin + 1; i < group.end && common > 0; i++) {
		const item *other = &splitter->items[i];
		uint32_t most = other->depth < common ? other->depth : common;
		for (common = 0; common < most && other->frames[common] == first->frames[common];)
			common++;
	}
	double excess = 0;
	for (uint32_t i = group.begin; i < group.end; i++) {
		splitter->items[i].frames += common;
		splitter->items[i].depth -= common;
		excess += splitter->items[i].excess;
	}
	splitter->distance += fabs(excess) * common;
}

/* A counting sort by the next frame. Stacks that end here drop out, and lone ones are settled. */
static void split(splitter *splitter, group group)
{
	size_t count = 0;
	size_t name_count = 0;
	for (uint32_t i = group.begin; i < group.end; i++) {
		item item = splitter->items[i];
		if (item.depth == 0)
			continue;
		item.next_frame = item.frames[0];
		if (splitter->slots[item.next_frame]++ == 0)
			splitter->names_met[name_count++] = item.next_frame;
		splitter->spare[count++] = item;
	}
	uint32_t position = group.begin;
	for (size_t i = 0; i < name_count; i++) {
		uint32_t *slot = &splitter->slots[splitter->names_met[i]];
		uint32_t size = *slot;
		*slot = size > 1 ? position : PFAI_NO_ID;
		if (size > 1) {
			splitter->pending[splitter->pending_count++] =
				(struct group){position, position + size};
			position += size;
		}
	}
	for (size_t i = 0; i < count; i++) {
		const item *item = &splitter->spare[i];
		uint32_t *slot = &splitter->slots[item->next_frame];
		if (*slot == PFAI_NO_ID)
			splitter->distance += fabs(item->excess) * item->depth;
		else
			splitter->items[(*slot)++] = *item;
	}
	for (size_t i = 0; i < name_count; i++)
		splitter->slots[splitter->names_met[i]] = 0;
}

/* What turns a side's values into shares. The script divides by the signed sum, if positive. */
static double share_factor(const pfai_tally *tally, size_t side)
{
	double total = 0;
	for (size_t stack = 0; stack < tally->stack_count; stack++) {
		double value = pfai_amount_real(tally->stack_sums[stack].sum[side]);
		total += tally->opts->classic ? value : fabs(value);
	}
	return total > 0 ? 1 / total : 0;
}

/* An empty stack is the one frame "<unknown>"; in the script, so is an empty name. */
static bool rename_blanks(const pfai_tally *tally, item *item, const uint32_t *unknown,
			  uint32_t blank, pfai_arena *arena)
{
	if (item->depth == 0)
		*item = (struct item){unknown, 1, 0, item->excess};
	if (blank == PFAI_NO_ID || !tally->opts->classic)
		return true;
	uint32_t *frames = pfai_arena_array(arena, item->depth, sizeof(*frames));
	for (size_t i = 0; frames && i < item->depth; i++)
		frames[i] = item->frames[i] == blank ? *unknown : item->frames[i];
	item->frames = frames;
	return frames != NULL;
}

static pfa_status measure(pfa_ctx *ctx, const pfai_tally *tally, splitter *splitter,
			  pfai_arena *arena)
{
	uint32_t *unknown = pfai_arena_array(arena, 1, sizeof(*unknown));
	if (!unknown)
		return pfai_nomem(ctx);
	*unknown = pfai_intern_find(&tally->names, pfai_span_of(PFAI_UNKNOWN_NAME));
	*unknown = *unknown == PFAI_NO_ID ? (uint32_t)tally->names.count : *unknown;
	uint32_t blank = pfai_intern_find(&tally->names, pfai_span_of(""));
	double factors[2] = {share_factor(tally, 0), share_factor(tally, 1)};

	uint32_t count = 0;
	for (size_t stack = 0; stack < tally->stack_count; stack++) {
		const pfai_amount *sums = tally->stack_sums[stack].sum;
		pfai_frames frames = pfai_stack_frames(&tally->stacks, stack);
		item item = {frames.at, (uint32_t)frames.depth, 0,
			     pfai_amount_real(sums[0]) * factors[0] -
				     pfai_amount_real(sums[1]) * factors[1]};
		if (item.excess == 0)
			continue;
		if (!rename_blanks(tally, &item, unknown, blank, arena))
			return pfai_nomem(ctx);
		splitter->items[count++] = item;
	}
	split(splitter, (group){0, count});
	while (splitter->pending_count > 0) {
		group group = splitter->pending[--splitter->pending_count];
		pass_common_frames(splitter, group);
		split(splitter, group);
	}
	return PFA_OK;
}

pfa_status pfai_profile_tree_distance(pfa_ctx *ctx, const pfai_tally *tally, double *distance)
{
	*distance = NAN;
	if (!pfai_profile_can_score(tally))
		return PFA_OK;
	splitter splitter = {
		.items = calloc(tally->stack_count + 1, sizeof(item)),
		.spare = calloc(tally->stack_count + 1, sizeof(item)),
		.slots = calloc(tally->names.count + 1, sizeof(uint32_t)),
		.names_met = calloc(tally->names.count + 1, sizeof(uint32_t)),
		.pending = calloc(tally->stack_count / 2 + 1, sizeof(group)),
	};
	pfai_arena arena = {0};
	bool allocated = splitter.items && splitter.spare && splitter.slots && splitter.names_met &&
			 splitter.pending;
	pfa_status status = allocated ? measure(ctx, tally, &splitter, &arena) : pfai_nomem(ctx);
	*distance = splitter.distance;
	pfai_arena_release(&arena);
	free(splitter.items);
	free(splitter.spare);
	free(splitter.slots);
	free(splitter.names_met);
	free(splitter.pending);
	return status;
}
