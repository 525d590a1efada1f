/* Sets of members, kept as runs, and their public form. */
#include "rank/analyse/analysis.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
	BRIEF_BYTES = 32,
	BRIEF_PROCESSES = 2
};

static void add_run(rank_analysis *a, rank_set *set, rank_run run)
{
	if (set->count) {
		rank_run *last = &set->runs[set->count - 1];
		if (run.first >= last->first && run.first <= last->last + 1) {
			last->last = run.last > last->last ? run.last : last->last;
			return;
		}
		set->untidy |= run.first < last->first;
	}
	if (PFAI_RESERVE(set->runs, set->capacity, set->count + 1))
		set->runs[set->count++] = run;
	else
		a->failed = true;
}

void pfai_rank_set_add(rank_analysis *a, rank_set *set, size_t member)
{
	add_run(a, set, (rank_run){(uint32_t)member, (uint32_t)member});
}

void pfai_rank_set_add_all(rank_analysis *a, rank_set *set, const rank_set *others)
{
	for (size_t i = 0; i < others->count; i++)
		add_run(a, set, others->runs[i]);
}

static int compare_runs(const void *left, const void *right)
{
	const rank_run *x = left, *y = right;
	RANK_ORDER_BY(x->first, y->first);
	return 0;
}

static void tidy(rank_set *set)
{
	if (!set->untidy)
		return;
	qsort(set->runs, set->count, sizeof(*set->runs), compare_runs);
	rank_run *last = set->runs;
	for (size_t i = 1; i < set->count; i++) {
		rank_run run = set->runs[i];
		if (run.first > last->last + 1)
			*++last = run;
		else if (run.last > last->last)
			last->last = run.last;
	}
	set->count = (size_t)(last - set->runs) + 1;
	set->untidy = false;
}

uint64_t pfai_rank_set_size(rank_set *set)
{
	tidy(set);
	uint64_t size = 0;
	for (size_t i = 0; i < set->count; i++)
		size += set->runs[i].last - set->runs[i].first + 1;
	return size;
}

uint32_t pfai_rank_set_first(rank_set *set)
{
	tidy(set);
	return set->runs[0].first;
}

void pfai_rank_set_release(rank_set *set)
{
	free(set->runs);
	*set = (rank_set){0};
}

rank_row *pfai_rank_tally(rank_analysis *a, rank_tally *tally, const void *key, size_t size)
{
	size_t count = tally->keys.count;
	uint32_t id = PFAI_RESERVE(tally->rows, tally->capacity, count + 1)
			      ? pfai_intern_add(&tally->keys, (pfai_span){key, size})
			      : PFAI_NO_ID;
	if (id == PFAI_NO_ID) {
		a->failed = true;
		return NULL;
	}
	if (id == count)
		tally->rows[id] = (rank_row){0};
	return &tally->rows[id];
}

void pfai_rank_tally_release(rank_tally *tally)
{
	for (size_t i = 0; i < tally->keys.count; i++)
		pfai_rank_set_release(&tally->rows[i].set);
	free(tally->rows);
	pfai_intern_release(&tally->keys);
}

/* By hand, because a million ranks can be half a million ranges. */
static void write_number(pfai_buf *out, const char *before, uint64_t number)
{
	char digits[20], *start = digits + sizeof(digits);
	do
		*--start = (char)('0' + number % 10);
	while (number /= 10);
	pfai_buf_add_text(out, before);
	pfai_buf_add(out, start, (size_t)(digits + sizeof(digits) - start));
}

static const char *keep_range_text(rank_analysis *a, const pfa_coalesce_ranks *ranks)
{
	for (size_t i = 0; i < ranks->range_count; i++) {
		write_number(&a->text, i ? "," : "", ranks->ranges[i].first);
		if (ranks->ranges[i].last > ranks->ranges[i].first)
			write_number(&a->text, "-", ranks->ranges[i].last);
	}
	return pfai_rank_keep_text(a);
}

static void write_brief_processes(rank_analysis *a, const pfa_coalesce_ranks *ranks)
{
	if (ranks->process_count > BRIEF_PROCESSES) {
		pfai_rank_write(a, "%zu processes", ranks->process_count);
		return;
	}
	for (size_t i = 0; i < ranks->process_count; i++) {
		const pfa_coalesce_process *process = &ranks->processes[i];
		pfai_buf_add_text(&a->text, i ? " and " : "");
		if (process->pid)
			write_number(&a->text, "pid ", process->pid);
		else
			pfai_buf_add_text(&a->text, process->label);
	}
}

static const char *keep_brief(rank_analysis *a, const pfa_coalesce_ranks *ranks)
{
	uint64_t numbered = ranks->count - ranks->process_count;
	pfai_span list = pfai_span_of(ranks->text);
	const char *cut = list.size > BRIEF_BYTES ? memrchr(list.data, ',', BRIEF_BYTES) : NULL;
	if (cut)
		pfai_rank_write(a, "%" PRIu64 " ranks (%.*s,...)", numbered, (int)(cut - list.data),
				list.data);
	else if (numbered)
		pfai_rank_write(a, "rank%s %s", numbered > 1 ? "s" : "", list.data);
	pfai_buf_add_text(&a->text, numbered && ranks->process_count ? " and " : "");
	write_brief_processes(a, ranks);
	pfai_buf_add_text(&a->text, ranks->count ? "" : "no ranks");
	return pfai_rank_keep_text(a);
}

const pfa_coalesce_ranks *pfai_rank_publish_ranges(rank_analysis *a, pfa_coalesce_ranks ranks)
{
	static const pfa_coalesce_ranks nobody = {"", ""};
	pfa_coalesce_ranks *kept = pfai_rank_result_array(a, 1, sizeof(*kept));
	if (!kept || a->failed)
		return &nobody;
	ranks.count = ranks.process_count;
	for (size_t i = 0; i < ranks.range_count; i++)
		ranks.count += ranks.ranges[i].last - ranks.ranges[i].first + 1;
	ranks.text = keep_range_text(a, &ranks);
	ranks.brief = keep_brief(a, &ranks);
	*kept = ranks;
	return kept;
}

/* Counts the set's ranges and processes into `out`, and fills the arrays if they are given. */
static void unfold(rank_analysis *a, const rank_set *set, pfa_coalesce_ranks *out,
		   pfa_coalesce_range *ranges, pfa_coalesce_process *processes)
{
	*out = (pfa_coalesce_ranks){.ranges = ranges, .processes = processes};
	uint64_t previous = 0;
	for (size_t i = 0; i < set->count; i++) {
		for (size_t at = set->runs[i].first; at <= set->runs[i].last; at++) {
			if (at >= a->ranked_count) {
				if (processes)
					processes[out->process_count] =
						a->processes[at - a->ranked_count];
				out->process_count++;
				continue;
			}
			uint64_t rank = (uint64_t)a->members[at].rank;
			bool starts = out->range_count == 0 || rank != previous + 1;
			out->range_count += starts;
			if (ranges && starts)
				ranges[out->range_count - 1].first = rank;
			if (ranges)
				ranges[out->range_count - 1].last = rank;
			previous = rank;
		}
	}
}

const pfa_coalesce_ranks *pfai_rank_publish(rank_analysis *a, rank_set *set)
{
	pfa_coalesce_ranks ranks;
	tidy(set);
	unfold(a, set, &ranks, NULL, NULL);
	pfa_coalesce_range *ranges = pfai_rank_result_array(a, ranks.range_count, sizeof(*ranges));
	pfa_coalesce_process *processes =
		pfai_rank_result_array(a, ranks.process_count, sizeof(*processes));
	unfold(a, set, &ranks, ranges, processes);
	return pfai_rank_publish_ranges(a, ranks);
}
