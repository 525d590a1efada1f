/* The JSON report of one run. */
#include "common/json.h"
#include "absplit/report.h"

static json_t *present_number(uint64_t present)
{
	return present == PFA_ABSPLIT_NO_PRESENT ? json_null() : cli_json_count(present);
}

static void add_phase(json_t *list, const pfa_absplit_phase *phase, bool classic)
{
	json_t *row = cli_json_append(list, json_object());
	cli_json_set(row, "kind", cli_json_text(phase->arm));
	cli_json_set(row, "index", cli_json_count(phase->index));
	cli_json_set(row, "begin_present", present_number(phase->begin_present));
	cli_json_set(row, "settled_present", present_number(phase->settled_present));
	cli_json_set(row, "end_present", present_number(phase->end_present));
	json_t *reports = cli_json_set(row, "clean_reports", json_object());
	cli_json_set(reports, "present", cli_json_count(phase->present_reports));
	cli_json_set(reports, "gputime", cli_json_count(phase->gputime_reports));
	cli_json_set(reports, "draw", cli_json_count(phase->draw_reports));
	cli_json_set(reports, "syncwait", cli_json_count(phase->syncwait_reports));
	cli_json_set(row, "metrics", json_object());
	if (classic)
		return;
	cli_json_set(row, "per_frame", json_object());
	cli_json_set(row, "arm", cli_json_text(phase->arm));
	cli_json_set(row, "line", cli_json_count(phase->line));
	cli_json_set(row, "samples", cli_json_count(phase->samples));
	cli_json_set(row, "complete", json_boolean(phase->complete));
	cli_json_set(row, "skipped", json_boolean(phase->skipped));
}

static void add_phases(json_t *list, const report *r)
{
	const pfa_absplit_phase *phase = NULL;
	const pfa_absplit_metric *metric = NULL;
	const pfa_absplit_value *value = NULL;
	for (size_t i = 0; (phase = pfa_absplit_phase_at(r->split, r->last_run, i)); i++)
		add_phase(list, phase, r->classic);
	for (size_t m = 0; (metric = pfa_absplit_metric_at(r->split, r->last_run, m)); m++) {
		for (size_t i = 0; (value = pfa_absplit_value_at(r->split, r->last_run, m, i));
		     i++) {
			json_t *row = json_array_get(list, value->phase);
			cli_json_set(
				json_object_get(row, metric->derived ? "per_frame" : "metrics"),
				metric->name, cli_json_real(value->value));
		}
	}
}

static void add_mean(json_t *list, const char *metric, const pfa_absplit_mean *mean, bool classic)
{
	json_t *row = cli_json_append(list, json_object());
	cli_json_set(row, "metric", cli_json_text(metric));
	if (!classic)
		cli_json_set(row, "arm", cli_json_text(mean->arm));
	cli_json_set(row, "a", cli_json_real(mean->baseline_mean));
	cli_json_set(row, "b", cli_json_real(mean->arm_mean));
	cli_json_set(row, "change", cli_json_real(mean->difference));
	cli_json_set(row, "change_pct", cli_json_real(mean->percent));
	json_t *noise =
		cli_json_set(row, "noise", mean->neighbour_count ? json_object() : json_null());
	if (!mean->neighbour_count)
		return;
	cli_json_set(noise, "mean", cli_json_real(mean->neighbour_mean));
	cli_json_set(noise, "se", cli_json_real(mean->neighbour_se));
	cli_json_set(noise, "sd", cli_json_real(mean->neighbour_sd));
	cli_json_set(noise, "n", cli_json_count(mean->neighbour_count));
}

static void add_means(json_t *list, const report *r)
{
	const pfa_absplit_metric *metric = NULL;
	const pfa_absplit_mean *mean = NULL;
	for (size_t m = 0; (metric = pfa_absplit_metric_at(r->split, r->last_run, m)); m++)
		for (size_t i = 0; (mean = pfa_absplit_mean_at(r->split, r->last_run, m, i)); i++)
			if (!metric->derived)
				add_mean(list, metric->name, mean, r->classic);
}

static json_t *outlier_indexes(const pfa_absplit *split, size_t run, size_t metric)
{
	json_t *list = cli_need(json_array());
	const pfa_absplit_value *value = NULL;
	for (size_t i = 0; (value = pfa_absplit_value_at(split, run, metric, i)); i++)
		if (value->outlier)
			cli_json_append(
				list,
				cli_json_count(
					pfa_absplit_phase_at(split, run, value->phase)->index));
	return list;
}

static void fill_effect(json_t *row, const pfa_absplit_effect *e)
{
	const struct {
		const char *key;
		double value;
	} reals[] = {
		{"level", e->level},
		{"delta", e->difference},
		{"pct", e->percent},
		{"se", e->se},
		{"lo", e->low},
		{"hi", e->high},
		{"lo_pct", e->low_percent},
		{"hi_pct", e->high_percent},
		{"p", e->p},
		{"p_adjusted", e->p_adjusted},
		{"mde", e->detectable},
		{"mde_pct", e->detectable_percent},
	};
	cli_json_set(row, "n", cli_json_count(e->n));
	cli_json_set(row, "df", cli_json_count(e->df));
	for (size_t i = 0; i < sizeof(reals) / sizeof(reals[0]); i++)
		cli_json_set(row, reals[i].key, cli_json_real(reals[i].value));
	cli_json_set(row, "phases_needed",
		     e->phases_needed < 0x1p53 ? cli_json_count((uint64_t)e->phases_needed)
					       : cli_json_real(e->phases_needed));
	cli_json_set(row, "verdict", cli_json_text(verdict_word(e->verdict)));
}

static json_t *effects_on(const pfa_absplit *split, size_t run, size_t m)
{
	if (pfa_absplit_effect_count(split, run, m) == 0)
		return json_null();
	const pfa_absplit_metric *metric = pfa_absplit_metric_at(split, run, m);
	const pfa_absplit_effect *effect = NULL;
	json_t *by_arm = cli_need(json_object());
	for (size_t i = 0; (effect = pfa_absplit_effect_at(split, run, m, i)); i++) {
		json_t *row = cli_json_set(by_arm, effect->arm, json_object());
		fill_effect(row, effect);
		cli_json_set(row, "outliers", outlier_indexes(split, run, m));
		cli_json_set(row, "higher_is_better", json_boolean(metric->higher_is_better));
		cli_json_set(row, "decisive", json_boolean(metric->decisive));
	}
	return by_arm;
}

static void add_verdicts(json_t *root, const pfa_absplit *split, size_t run)
{
	cli_json_set(root, "run", cli_json_count(run + 1));
	cli_json_set(root, "run_count", cli_json_count(pfa_absplit_run_count(split)));
	cli_json_set(root, "baseline", cli_json_text(pfa_absplit_run_at(split, run)->baseline));
	json_t *verdicts = cli_json_set(root, "verdicts", json_object());
	json_t *effects = cli_json_set(root, "effects", json_object());
	json_t *notes = cli_json_set(root, "notes", json_object());
	cli_json_set(root, "warnings", cli_json_warnings(pfa_absplit_warnings(split)));

	const pfa_absplit_arm *arm = NULL;
	const pfa_absplit_metric *metric = NULL;
	for (size_t i = 0; (arm = pfa_absplit_arm_at(split, run, i)); i++)
		if (!is_baseline(split, run, arm->name))
			cli_json_set(verdicts, arm->name,
				     cli_json_text(verdict_word(arm->verdict)));
	for (size_t m = 0; (metric = pfa_absplit_metric_at(split, run, m)); m++) {
		cli_json_set(effects, metric->name, effects_on(split, run, m));
		if (metric->note)
			cli_json_set(notes, metric->name, cli_json_text(metric->note));
	}
}

void write_json(FILE *out, const report *r)
{
	json_t *root = cli_need(json_object());
	cli_json_set(root, "config",
		     cli_json_text(pfa_absplit_run_at(r->split, r->last_run)->config));
	add_phases(cli_json_set(root, "phases", json_array()), r);
	add_means(cli_json_set(root, "metrics", json_array()), r);
	if (!r->classic)
		add_verdicts(root, r->split, r->last_run);
	cli_json_write(out, root);
}
