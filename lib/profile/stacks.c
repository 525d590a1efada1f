/* The result's stacks: root first and sorted by name, as flame graphs want them. */
#include "profile/result.h"

#include <stdlib.h>

static int compare_names(const void *left, const void *right, void *user)
{
	const pfai_row *rows = user;
	return strcmp(rows[*(const uint32_t *)left].function.name,
		      rows[*(const uint32_t *)right].function.name);
}

/* While they are sorted, frames are ranks in the order of names. */
static int compare_stacks(const void *left, const void *right)
{
	const pfa_compare_stack *a = left;
	const pfa_compare_stack *b = right;
	size_t depth = a->depth < b->depth ? a->depth : b->depth;
	for (size_t i = 0; i < depth; i++)
		if (a->frames[i] != b->frames[i])
			return a->frames[i] < b->frames[i] ? -1 : 1;
	return (a->depth > b->depth) - (a->depth < b->depth);
}

/* The frames are rewritten where they lie, because a copy would double the largest cost in memory.
 */
static void renumber(const pfa_compare *result, const uint32_t *numbers)
{
	for (size_t i = 0; i < result->stack_count; i++) {
		uint32_t *frames = (uint32_t *)result->stacks[i].frames;
		for (size_t j = 0; j < result->stacks[i].depth; j++)
			frames[j] = numbers[frames[j]];
	}
}

static void reverse(pfai_frames stack)
{
	uint32_t *frames = (uint32_t *)stack.at;
	for (size_t i = 0; i < stack.depth / 2; i++) {
		uint32_t held = frames[i];
		frames[i] = frames[stack.depth - 1 - i];
		frames[stack.depth - 1 - i] = held;
	}
}

static void take_stacks(pfai_tally *tally, pfa_compare *result)
{
	for (size_t id = 0; id < tally->stacks.count; id++) {
		pfai_amount sums[2] = {pfai_values_at(&tally->sides[0].sums, id),
				       pfai_values_at(&tally->sides[1].sums, id)};
		if (pfai_amount_is_zero(sums[0]) && pfai_amount_is_zero(sums[1]))
			continue;
		pfai_frames frames = pfai_stack_frames(&tally->stacks, id);
		reverse(frames);
		result->stacks[result->stack_count++] = (pfa_compare_stack){
			.frames = frames.at,
			.depth = frames.depth,
			.a = pfai_profile_mean(sums[0], tally->sides[0].runs),
			.b = pfai_profile_mean(sums[1], tally->sides[1].runs),
			.before = pfai_tally_stack_level(tally, id, 0),
			.after = pfai_tally_stack_level(tally, id, 1),
		};
	}
	result->frames[0] = tally->stacks.arena;
	result->frames[1] = tally->adopted;
	tally->stacks.arena = tally->adopted = (pfai_arena){0};
}

static void sort_stacks(pfa_compare *result, uint32_t *by_rank, uint32_t *by_name)
{
	memcpy(by_rank, result->order, result->row_count * sizeof(*by_rank));
	qsort_r(by_rank, result->row_count, sizeof(*by_rank), compare_names, result->rows);
	for (uint32_t rank = 0; rank < result->row_count; rank++)
		by_name[by_rank[rank]] = rank;
	renumber(result, by_name);
	qsort(result->stacks, result->stack_count, sizeof(*result->stacks), compare_stacks);
	for (uint32_t position = 0; position < result->row_count; position++)
		by_rank[by_name[result->order[position]]] = position;
	renumber(result, by_rank);
}

pfa_status pfai_profile_keep_stacks(pfa_ctx *ctx, pfai_tally *tally, pfa_compare *result)
{
	result->stacks = calloc(tally->stacks.count + 1, sizeof(*result->stacks));
	uint32_t *numbers = calloc(2 * tally->function_count + 1, sizeof(*numbers));
	bool allocated = result->stacks && numbers;
	if (allocated) {
		take_stacks(tally, result);
		sort_stacks(result, numbers, numbers + tally->function_count);
	}
	free(numbers);
	return allocated ? PFA_OK : pfai_nomem(ctx);
}
