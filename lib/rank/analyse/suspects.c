/* Weighs the leads against each other. The first lead to name a member makes it a suspect. */
#include "rank/analyse/names.h"

#include <stdlib.h>

enum {
	/* Further leads on the same ranks lengthen the reason, up to this many. */
	MOST_ADDITIONS = 3
};

typedef struct suspect {
	pfa_coalesce_suspect row;
	unsigned additions;
} suspect;

typedef struct lineup {
	rank_analysis *a;
	suspect *suspects;
	size_t count, capacity;
	/* By member, one more than the position of its suspect, or 0. */
	uint32_t *named_in;
} lineup;

static void add_suspect(lineup *l, pfa_coalesce_suspect row)
{
	if (PFAI_RESERVE(l->suspects, l->capacity, l->count + 1))
		l->suspects[l->count++] = (suspect){row};
	else
		l->a->failed = true;
}

/* The suspect that is these very members, or NULL. */
static suspect *suspect_for(const lineup *l, rank_set *members)
{
	uint32_t named_in = l->named_in[pfai_rank_set_first(members)];
	if (!named_in || named_in > l->count ||
	    l->suspects[named_in - 1].row.ranks->count != pfai_rank_set_size(members))
		return NULL;
	for (size_t i = 0; i < members->count; i++)
		for (size_t at = members->runs[i].first; at <= members->runs[i].last; at++)
			if (l->named_in[at] != named_in)
				return NULL;
	return &l->suspects[named_in - 1];
}

/* Adds the written text to the reason of the suspect that is these members, if there is one. */
static bool corroborate(lineup *l, rank_set *members)
{
	rank_analysis *a = l->a;
	suspect *same = suspect_for(l, members);
	if (same && same->additions++ < MOST_ADDITIONS) {
		const char *addition = pfai_rank_keep_text(a);
		pfai_rank_write(a, "%s %s", same->row.reason, addition);
		same->row.reason = pfai_rank_keep_text(a);
	}
	return same != NULL;
}

/* The written text is the reason. */
static void follow_lead(lineup *l, rank_set *members)
{
	rank_analysis *a = l->a;
	rank_set fresh = {0};
	if (!corroborate(l, members))
		for (size_t i = 0; i < members->count; i++)
			for (size_t at = members->runs[i].first; at <= members->runs[i].last; at++)
				if (!l->named_in[at]) {
					l->named_in[at] = (uint32_t)l->count + 1;
					pfai_rank_set_add(a, &fresh, at);
				}
	if (fresh.count) {
		const rank_record *first = a->members[pfai_rank_set_first(&fresh)].record;
		pfa_coalesce_suspect row = {.reason = pfai_rank_keep_text(a),
					    .pid = rank_pid(a, first)};
		row.ranks = pfai_rank_publish(a, &fresh);
		row.source = pfai_rank_keep(a, pfai_span_of(a->names[first->source].label));
		add_suspect(l, row);
	}
	pfai_buf_clear(&a->text);
	pfai_rank_set_release(&fresh);
}

/* A signal to the whole job is a way to get dumps, and makes a fatal Python error of each. */
static bool is_signal_to_all(const rank_analysis *a, size_t note)
{
	return a->result->notes[note].ranks->count == a->compared &&
	       !a->members[pfai_rank_set_first(a->note_sets[note])].record->from_gpu;
}

/* An issue on most ranks singles nobody out, and so is the weaker lead. */
static void follow_issues(lineup *l, bool rare)
{
	rank_analysis *a = l->a;
	for (size_t i = 0; i < a->result->note_count; i++) {
		const pfa_coalesce_note *note = &a->result->notes[i];
		if (note->kind != PFA_COALESCE_NOTE_ISSUE ||
		    (note->ranks->count <= a->compared / 2) != rare || is_signal_to_all(a, i))
			continue;
		pfai_rank_write(a, "%s.", note->text);
		follow_lead(l, a->note_sets[i]);
	}
}

static bool is_idle_minority(const rank_analysis *a, const pfa_coalesce_unusable *row)
{
	return row->problem == PFA_COALESCE_NO_KERNEL && row->ranks->count <= a->compared;
}

static void follow_unusable(lineup *l, bool idle_minority)
{
	rank_analysis *a = l->a;
	for (size_t i = 0; i < a->result->unusable_count; i++) {
		const pfa_coalesce_unusable *row = &a->result->unusable[i];
		if (is_idle_minority(a, row) != idle_minority)
			continue;
		pfai_rank_write(a, "Has no stack, while ");
		pfai_rank_write_crowd(a, &a->classes[0].own->path, 0);
		pfai_rank_write(a, ": %s.", row->reason);
		follow_lead(l, a->unusable_sets[i]);
	}
}

/* Processes with no number may be all the missing ranks, which are then no lead. */
static void follow_missing(lineup *l)
{
	rank_analysis *a = l->a;
	const pfa_coalesce_ranks *missing = a->result->summary.missing;
	if (a->ranks_in_doubt || missing->count <= a->member_count - a->ranked_count)
		return;
	pfai_rank_write(a, "Missing: no dump was found, while ");
	pfai_rank_write_crowd(a, &a->classes[0].own->path, 0);
	pfai_rank_write(a, ". A process or its node may be down.");
	add_suspect(l, (pfa_coalesce_suspect){missing, pfai_rank_keep_text(a)});
}

static void follow_classes(lineup *l)
{
	rank_analysis *a = l->a;
	const char *culprit = l->count ? l->suspects[0].row.ranks->brief : NULL;
	for (size_t i = 1; i < a->class_count && a->classes[i].suspect; i++) {
		const rank_class *class = &a->classes[i];
		bool waits = class->own->path.waits_in != NULL;
		pfai_rank_write_difference(a, class);
		if (class->rootless)
			pfai_rank_write(a, " Its dump may only be cut short.");
		else if (waits && culprit && !suspect_for(l, class->members))
			pfai_rank_write(a, " It may only be waiting for %s.", culprit);
		else if (waits && !class->crowds->path.waits_in)
			pfai_rank_write(a, " It may only be waiting for them.");
		if (!waits && !culprit)
			culprit = a->result->classes[i].ranks->brief;
		follow_lead(l, class->members);
	}
}

/* A logger is also a thread that others lack, so threads only add to a reason. */
static void follow_counters_and_threads(lineup *l)
{
	rank_analysis *a = l->a;
	for (size_t i = 0; i < a->result->note_count; i++) {
		const pfa_coalesce_note *note = &a->result->notes[i];
		if (note->kind == PFA_COALESCE_NOTE_LAG) {
			pfai_rank_write(a, "The counter %s.", note->text);
			follow_lead(l, a->note_sets[i]);
		} else if (note->kind == PFA_COALESCE_NOTE_THREAD) {
			pfai_rank_write(a, "Another thread, which no other rank has, is in %s.",
					note->text);
			corroborate(l, a->note_sets[i]);
			pfai_buf_clear(&a->text);
		}
	}
}

static void follow_leads(lineup *l)
{
	follow_issues(l, true);
	follow_unusable(l, true);
	follow_classes(l);
	follow_issues(l, false);
	if (l->count == 0) {
		follow_unusable(l, false);
		follow_missing(l);
	}
	follow_counters_and_threads(l);
}

pfa_status pfai_rank_name_suspects(rank_analysis *a)
{
	pfa_coalesce *result = a->result;
	lineup l = {a, .named_in = pfai_rank_scratch_array(a, a->member_count, sizeof(uint32_t))};
	if (!l.named_in)
		return PFA_ERR_NOMEM;
	follow_leads(&l);
	result->suspects = pfai_rank_result_array(a, l.count, sizeof(*result->suspects));
	for (size_t i = 0; result->suspects && i < l.count; i++)
		result->suspects[result->suspect_count++] = l.suspects[i].row;
	free(l.suspects);
	pfai_rank_write_verdict(a);
	result->summary.verdict = pfai_rank_keep_text(a);
	return PFA_OK;
}
