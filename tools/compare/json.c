/* The JSON report: the Python script's keys, and outside classic mode ours beside them. */
#include "compare/report.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NANOS_PER_SECOND 1e9

/* The keys of the two sides differ only in their last letter. */
static json_t *set_for_side(json_t *object, const char *stem, int side, json_t *value)
{
	char key[64];
	snprintf(key, sizeof(key), "%s_%c", stem, side ? 'b' : 'a');
	return cli_json_set(object, key, value);
}

static json_t *add_object(json_t *object, const char *key)
{
	return cli_json_set(object, key, json_object());
}

static void set_real(json_t *object, const char *key, double value)
{
	cli_json_set(object, key, cli_json_real(value));
}

static void set_text(json_t *object, const char *key, const char *text)
{
	cli_json_set(object, key, cli_json_text(text));
}

static json_t *figure_json(pfa_compare_figure figure)
{
	return figure.is_exact ? json_integer(figure.exact) : cli_json_real(figure.value);
}

static json_t *type_json(const pfa_compare_metric *metric)
{
	if (!metric)
		return json_null();
	json_t *pair = cli_need(json_array());
	cli_json_append(pair, cli_json_text(metric->type));
	cli_json_append(pair, cli_json_text(metric->unit));
	return pair;
}

static const pfa_compare_metric *compared_type(const report *report, int side)
{
	const pfa_compare_source *source = report->sources[side];
	return pfa_compare_metrics_at(source->metrics, source->metric_index);
}

static void add_meta(json_t *root, const report *report)
{
	json_t *meta = add_object(root, "meta");
	const pfa_compare_source *const *sources = report->sources;
	for (int side = 0; side < 2; side++)
		set_for_side(meta, "time", side, json_integer(sources[side]->time_nanos));
	for (int side = 0; side < 2; side++)
		set_for_side(meta, "duration", side, json_integer(sources[side]->duration_nanos));
	for (int side = 0; side < 2; side++) {
		json_t *types = set_for_side(meta, "sample_types", side, json_array());
		for (size_t i = 0; i < pfa_compare_metrics_count(sources[side]->metrics); i++)
			cli_json_append(types, type_json(pfa_compare_metrics_at(
						       sources[side]->metrics, i)));
	}
}

/* The script shows the top lists of CPU time in seconds, if it knows the unit's name. */
static bool lists_seconds(const report *report)
{
	static const char *const known[] = {"nanoseconds",  "ns", "microseconds", "us",
					    "milliseconds", "ms", "seconds",	  "s"};
	const pfa_compare_summary *summary = report->summary;
	if (strcmp(summary->metric, "cpu") != 0 || summary->quantity != PFA_COMPARE_TIME)
		return false;
	bool is_known = false;
	for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
		is_known |= strcasecmp(summary->unit, known[i]) == 0;
	return !report->classic || (is_known && compared_type(report, PFA_COMPARE_A));
}

static void add_lists(json_t *object, const report *report, const char *stem, pfa_compare_list list)
{
	double divisor = lists_seconds(report) ? NANOS_PER_SECOND / report->summary->unit_size : 1;
	for (int side = 0; report->detailed && side < 2; side++) {
		json_t *pairs = set_for_side(object, stem, side, json_array());
		const pfa_compare_entry *entry = NULL;
		for (size_t i = 0; (entry = pfa_compare_entry_at(report->compare, side, list, i));
		     i++) {
			double value = list == PFA_COMPARE_TOP_CUM ? entry->cum : entry->flat;
			json_t *pair = cli_json_append(pairs, json_array());
			cli_json_append(pair, cli_json_text(entry->name));
			cli_json_append(pair, cli_json_real(value / divisor));
		}
	}
}

static void add_top_n(json_t *object, const report *report, pfa_compare_list list, double jaccard,
		      double cosine)
{
	json_t *top = add_object(object, list == PFA_COMPARE_TOP_FLAT ? "flat" : "cum");
	set_real(top, "top_n_jaccard", jaccard);
	set_real(top, "top_n_cosine", cosine);
	add_lists(top, report, "top_n_list", list);
}

static void add_stack_similarity(json_t *metric, const report *report)
{
	const pfa_compare_scores *scores = pfa_compare_get_scores(report->compare);
	json_t *stacks = add_object(metric, "stack_similarity");
	set_real(stacks, "stack_top_k_cosine", scores->stack_cosine);
	set_real(stacks, "stack_top_k_jaccard", scores->stack_jaccard);
	set_real(stacks, "stack_tree_emd", scores->stack_tree_emd);
	for (int side = 0; side < 2; side++)
		set_for_side(stacks, "stack_tree_total", side,
			     cli_json_real(report->sources[side]->stack_total));
	add_lists(stacks, report, "stack_top", PFA_COMPARE_TOP_STACKS);
}

static void add_global(json_t *metric, const report *report)
{
	const pfa_compare_scores *scores = pfa_compare_get_scores(report->compare);
	json_t *global = add_object(metric, "function_global");
	set_real(global, "cosine", scores->global_cosine);
	set_real(global, "js_divergence", scores->js_divergence);
	set_real(global, "kl_a_to_b", scores->kl_a_to_b);
	set_real(global, "kl_b_to_a", scores->kl_b_to_a);
	for (int side = 0; side < 2; side++)
		set_for_side(global, "total", side,
			     cli_json_real(report->sources[side]->function_total));
}

static void add_table(json_t *tables, const report *report, int side, pfa_compare_list list)
{
	bool by_flat = list == PFA_COMPARE_TOP_FLAT;
	json_t *table = cli_json_set(tables, by_flat ? "flat_table" : "cum_table", json_array());
	double total = report->sources[side]->function_total;
	double running = 0;
	const pfa_compare_entry *entry = NULL;
	for (size_t i = 0; (entry = pfa_compare_entry_at(report->compare, side, list, i)); i++) {
		json_t *row = cli_json_append(table, json_object());
		running += entry->flat;
		set_text(row, "function", entry->name);
		set_real(row, "flat", entry->flat);
		set_real(row, "flat_percent", entry->flat / total);
		if (by_flat)
			set_real(row, "sum_percent", running / total);
		set_real(row, "cum", entry->cum);
		set_real(row, "cum_percent", entry->cum / total);
	}
}

static void add_function_summary(json_t *metric, const report *report)
{
	json_t *summary = add_object(metric, "function_summary");
	for (int side = 0; side < 2; side++) {
		const pfa_compare_source *source = report->sources[side];
		json_t *tables = set_for_side(summary, "profile", side, json_object());
		set_real(tables, "total_flat", source->function_total);
		cli_json_set(tables, "flat_entry_count", cli_json_count(source->flat_count));
		cli_json_set(tables, "cum_entry_count", cli_json_count(source->cum_count));
		add_table(tables, report, side, PFA_COMPARE_TOP_FLAT);
		add_table(tables, report, side, PFA_COMPARE_TOP_CUM);
	}
}

static void add_metric(json_t *root, const report *report)
{
	const pfa_compare_scores *scores = pfa_compare_get_scores(report->compare);
	set_text(root, "metric", report->summary->metric);
	json_t *metric = add_object(add_object(root, "metrics"), report->summary->metric);
	for (int side = 0; side < 2; side++)
		set_for_side(metric, "value_index", side,
			     cli_json_count(report->sources[side]->metric_index));
	for (int side = 0; side < 2; side++)
		set_for_side(metric, "value_type", side, type_json(compared_type(report, side)));
	bool has_unit = !report->classic || compared_type(report, PFA_COMPARE_A);
	const char *unit = has_unit ? report->summary->unit : NULL;
	set_text(metric, "value_unit", lists_seconds(report) ? "seconds" : unit);

	json_t *top = add_object(metric, "function_topn");
	add_top_n(top, report, PFA_COMPARE_TOP_FLAT, scores->flat_jaccard, scores->flat_cosine);
	add_top_n(top, report, PFA_COMPARE_TOP_CUM, scores->cum_jaccard, scores->cum_cosine);
	add_stack_similarity(metric, report);
	if (!report->classic)
		add_global(metric, report);
	if (!report->classic && report->detailed)
		add_function_summary(metric, report);
}

static void set_member(json_t *object, const char *stem, const char *ending, json_t *value)
{
	char key[64];
	snprintf(key, sizeof(key), "%s_%s", stem, ending);
	/* There are twenty of these in every row, and their keys need no check for UTF-8. */
	if (json_object_set_new_nocheck(object, key, value) != 0)
		cli_need(NULL);
}

static void add_change(json_t *object, const char *stem, const pfa_compare_change *change)
{
	set_member(object, stem, "a", figure_json(change->a));
	set_member(object, stem, "b", figure_json(change->b));
	set_member(object, stem, "change", cli_json_real(change->difference));
	set_member(object, stem, "percent", cli_json_real(change->percent));
	set_member(object, stem, "estimate", cli_json_real(change->estimate));
	set_member(object, stem, "low", cli_json_real(change->low));
	set_member(object, stem, "high", cli_json_real(change->high));
	set_member(object, stem, "p_adjusted", cli_json_real(change->p_adjusted));
	set_member(object, stem, "detectable", cli_json_real(change->detectable));
	set_member(object, stem, "verdict", cli_json_text(report_verdict_name(change->verdict)));
}

static void add_function(json_t *functions, const report *report, size_t position)
{
	static const char *const presences[] = {"both", "new", "gone"};
	static const char *const roles[] = {NULL, "cause", "caller", "ancestor"};
	const pfa_compare_function *function = pfa_compare_function_at(report->compare, position);
	json_t *row = cli_json_append(functions, json_object());
	set_text(row, "name", function->name);
	add_change(row, "flat", &function->flat);
	add_change(row, "cum", &function->cum);
	set_text(row, "presence", presences[function->presence]);
	set_text(row, "role", roles[function->role]);
	if (function->role != PFA_COMPARE_ROLE_CAUSE)
		return;
	set_text(row, "caller", function->caller);
	json_t *path = cli_json_set(row, "path", json_array());
	for (size_t i = 0; i < function->path_length; i++) {
		const pfa_compare_step *step = pfa_compare_step_at(report->compare, position, i);
		json_t *frame = cli_json_append(path, json_object());
		set_text(frame, "name", step->name);
		set_real(frame, "carried", step->carried);
	}
}

static void add_diff(json_t *root, const report *report)
{
	const pfa_compare_summary *summary = report->summary;
	size_t count = pfa_compare_function_count(report->compare);
	char *note = report_caveat(report);
	json_t *diff = add_object(root, "diff");
	set_text(diff, "metric", summary->metric);
	set_text(diff, "unit", summary->unit);
	set_text(diff, "basis", report_basis_name(summary->basis));
	set_text(diff, "verdict", report_verdict_name(summary->verdict));
	cli_json_set(diff, "judged", json_boolean(summary->judged));
	set_text(diff, "note", note);
	free(note);
	for (int side = 0; side < 2; side++)
		set_for_side(diff, "name", side, cli_json_text(report->sources[side]->name));
	for (int side = 0; side < 2; side++)
		set_for_side(diff, "runs", side, cli_json_count(report->sources[side]->runs));
	add_change(diff, "total", &summary->total);
	cli_json_set(diff, "function_count", cli_json_count(count));
	json_t *functions = cli_json_set(diff, "functions", json_array());
	for (size_t i = 0; i < count && i < report->rows; i++)
		add_function(functions, report, i);
}

void write_json(const report *report)
{
	json_t *root = cli_need(json_object());
	add_meta(root, report);
	add_metric(root, report);
	if (!report->classic) {
		add_diff(root, report);
		cli_json_set(root, "warnings",
			     cli_json_warnings(pfa_compare_warnings(report->compare)));
	}
	cli_json_write(report->page.out, root);
}

json_t *metrics_json(const char *name, const pfa_compare_metrics *metrics)
{
	json_t *profile = cli_need(json_object());
	set_text(profile, "name", name);
	json_t *rows = cli_json_set(profile, "metrics", json_array());
	for (size_t i = 0; i < pfa_compare_metrics_count(metrics); i++) {
		const pfa_compare_metric *metric = pfa_compare_metrics_at(metrics, i);
		json_t *row = cli_json_append(rows, json_object());
		set_text(row, "type", metric->type);
		set_text(row, "unit", metric->unit);
		set_real(row, "total", metric->total);
		cli_json_set(row, "default", json_boolean(metric->is_default));
	}
	return profile;
}
