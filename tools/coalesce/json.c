#include "common/json.h"
#include "coalesce/report.h"

static json_t *add_array(json_t *object, const char *key)
{
	return cli_json_set(object, key, json_array());
}

/* Appends a row that starts with the keys which say whom it is about. */
static json_t *add_row(json_t *array, const pfa_coalesce_ranks *ranks)
{
	json_t *row = cli_json_append(array, json_object());
	cli_json_set(row, "ranks", cli_json_text(ranks->text));
	json_t *processes = add_array(row, "processes");
	for (size_t i = 0; i < ranks->process_count; i++) {
		const pfa_coalesce_process *process = &ranks->processes[i];
		json_t *item = cli_json_append(processes, json_object());
		cli_json_set(item, "label", cli_json_text(process->label));
		cli_json_set(item, "pid",
			     process->pid ? cli_json_count(process->pid) : json_null());
	}
	cli_json_set(row, "count", cli_json_count(ranks->count));
	return row;
}

static void set_stack(json_t *row, const pfa_coalesce_pattern *pattern)
{
	json_t *frames = add_array(row, "frames");
	for (size_t i = 0; i < pattern->frame_count; i++)
		cli_json_append(frames, cli_json_text(pattern->frames[i]->text));
	cli_json_set(row, "waits_in", cli_json_text(pattern->waits_in));
}

static void add_suspects(json_t *array, const pfa_coalesce *result)
{
	for (size_t i = 0; i < pfa_coalesce_suspect_count(result); i++) {
		const pfa_coalesce_suspect *suspect = pfa_coalesce_suspect_at(result, i);
		json_t *row = add_row(array, suspect->ranks);
		cli_json_set(row, "reason", cli_json_text(suspect->reason));
		cli_json_set(row, "source", cli_json_text(suspect->source));
		cli_json_set(row, "pid", suspect->pid ? cli_json_count(suspect->pid) : json_null());
	}
}

static void add_classes(json_t *array, const pfa_coalesce *result)
{
	for (size_t i = 0; i < pfa_coalesce_class_count(result); i++) {
		const pfa_coalesce_class *class = pfa_coalesce_class_at(result, i);
		json_t *row = add_row(array, class->ranks);
		set_stack(row, class->patterns[0]);
		json_t *others = add_array(row, "other_stacks");
		for (size_t k = 1; k < class->pattern_count; k++)
			set_stack(cli_json_append(others, json_object()), class->patterns[k]);
	}
}

static void add_unusable(json_t *array, const pfa_coalesce *result)
{
	static const char *const problems[] = {[PFA_COALESCE_NO_KERNEL] = "no_kernel",
					       [PFA_COALESCE_DEAD] = "dead",
					       [PFA_COALESCE_TIMED_OUT] = "timed_out",
					       [PFA_COALESCE_DUMP_FAILED] = "dump_failed",
					       [PFA_COALESCE_CUT_SHORT] = "cut_short",
					       [PFA_COALESCE_SPLICED] = "spliced",
					       [PFA_COALESCE_UNREADABLE] = "unreadable",
					       [PFA_COALESCE_NO_DUMP] = "no_dump"};
	for (size_t i = 0; i < pfa_coalesce_unusable_count(result); i++) {
		const pfa_coalesce_unusable *unusable = pfa_coalesce_unusable_at(result, i);
		json_t *row = add_row(array, unusable->ranks);
		bool known = unusable->problem <= PFA_COALESCE_NO_DUMP;
		cli_json_set(row, "problem",
			     cli_json_text(known ? problems[unusable->problem] : NULL));
		cli_json_set(row, "reason", cli_json_text(unusable->reason));
	}
}

static void add_patterns(json_t *array, const pfa_coalesce *result)
{
	for (size_t i = 0; i < pfa_coalesce_pattern_count(result); i++) {
		const pfa_coalesce_pattern *pattern = pfa_coalesce_pattern_at(result, i);
		json_t *row = add_row(array, pattern->ranks);
		cli_json_set(row, "scope", cli_json_text(scope_name(pattern->scope)));
		set_stack(row, pattern);
		cli_json_set(row, "wavefronts", cli_json_count(pattern->wavefronts));
		cli_json_set(row, "hint", cli_json_text(pattern->hint));
	}
}

static void add_notes(json_t *array, const pfa_coalesce *result)
{
	static const char *const kinds[] = {[PFA_COALESCE_NOTE_ISSUE] = "issue",
					    [PFA_COALESCE_NOTE_LAG] = "lag",
					    [PFA_COALESCE_NOTE_THREAD] = "thread",
					    [PFA_COALESCE_NOTE_STUCK_IN] = "stuck_in",
					    [PFA_COALESCE_NOTE_HINT] = "hint",
					    [PFA_COALESCE_NOTE_WAVEFRONTS] = "wavefronts",
					    [PFA_COALESCE_NOTE_CULLED] = "culled"};
	for (size_t i = 0; i < pfa_coalesce_note_count(result); i++) {
		const pfa_coalesce_note *note = pfa_coalesce_note_at(result, i);
		if (note->kind > PFA_COALESCE_NOTE_CULLED)
			continue;
		json_t *row = add_row(array, note->ranks);
		cli_json_set(row, "kind", cli_json_text(kinds[note->kind]));
		cli_json_set(row, "text", cli_json_text(note->text));
		cli_json_set(row, "value", cli_json_count(note->value));
	}
}

void write_json(FILE *out, const pfa_coalesce *result)
{
	const pfa_coalesce_summary *job = pfa_coalesce_get_summary(result);
	json_t *root = cli_need(json_object());
	cli_json_set(root, "verdict", cli_json_text(job->verdict));
	add_suspects(add_array(root, "suspects"), result);
	add_classes(add_array(root, "classes"), result);
	add_unusable(add_array(root, "unusable"), result);
	cli_json_set(root, "missing", cli_json_text(job->missing->text));
	cli_json_set(root, "seen", cli_json_count(job->seen->count));
	cli_json_set(root, "compared", cli_json_count(job->compared->count));
	cli_json_set(root, "rank_rule", cli_json_text(job->rank_rule));
	add_patterns(add_array(root, "patterns"), result);
	add_notes(add_array(root, "notes"), result);
	cli_json_set(root, "warnings", cli_json_warnings(pfa_coalesce_warnings(result)));
	cli_json_write(out, root);
}
