/* The sentences that every report shares. */
#include "compare/report.h"

#include <math.h>
#include <stdlib.h>

enum {
	/* A longer call path keeps its ends. */
	PATH_HEAD = 2,
	PATH_TAIL = 10
};

/* A step that carries less than this of its callee's change is labelled with its share. */
#define FORK 0.9

typedef struct sentence {
	FILE *out;
	char *text;
	size_t size;
} sentence;

static FILE *begin(sentence *sentence)
{
	return sentence->out = cli_need(open_memstream(&sentence->text, &sentence->size));
}

static char *finish(sentence *sentence)
{
	return cli_need(fclose(sentence->out) == 0 ? sentence->text : NULL);
}

static bool has_data(const report *report)
{
	return report->summary->total.a.value != 0 && report->summary->total.b.value != 0;
}

static const char *kind_of(const pfa_compare_function *function, const pfa_compare_change *change)
{
	return change == &function->flat ? "flat" : "cum";
}

/* "+390 ms (+36.8%)" */
static void put_change(FILE *out, const report *report, const pfa_compare_function *function,
		       const pfa_compare_change *change)
{
	fputs(report_difference(report, change->difference).text, out);
	cli_figure percent = report_percent(function, change);
	if (percent.text[0] && change->difference != 0)
		fprintf(out, " (%s)", percent.text);
}

static void put_test(FILE *out, const report *report, const pfa_compare_change *change)
{
	if (isnan(change->p_adjusted))
		return;
	if (change->is_speed_adjusted)
		fprintf(out, ", or %s at equal machine speed",
			report_difference(report, change->estimate).text);
	fprintf(out, "; 95%% interval %s", report_interval(report, change).text);
	if (report->summary->judged)
		fprintf(out, ", adjusted p %s", report_p(change).text);
}

static size_t count_causes(const report *report)
{
	size_t count = 0;
	for (const pfa_compare_function *function;
	     (function = pfa_compare_function_at(report->compare, count)) &&
	     function->role == PFA_COMPARE_ROLE_CAUSE;)
		count++;
	return count;
}

static void put_finding_headline(FILE *out, const report *report)
{
	const pfa_compare_summary *summary = report->summary;
	const pfa_compare_function *first = pfa_compare_function_at(report->compare, 0);
	size_t causes = count_causes(report);
	bool regressed = summary->verdict == PFA_COMPARE_REGRESSED;
	fputs(regressed ? "Regressed: " : "Improved: ", out);
	const pfa_compare_change *change = NULL;
	if (causes > 0 && first->flat.verdict == summary->verdict)
		change = &first->flat;
	else if (causes > 0 && first->cum.verdict == summary->verdict)
		change = &first->cum;
	if (!change) {
		fprintf(out, "total %s ", summary->metric);
		put_change(out, report, NULL, &summary->total);
		fputs(", with no one function standing out.", out);
		return;
	}
	fputs(first->name, out);
	if (first->caller)
		fprintf(out, " under %s", first->caller);
	fprintf(out, ", %s ", summary->metric);
	put_change(out, report, first, change);
	if (causes > 1)
		fprintf(out, ", and %zu more finding%s", causes - 1, cli_plural(causes - 1));
	/* When much has changed, the first finding alone would understate it. */
	if (summary->total.verdict == summary->verdict &&
	    fabs(summary->total.difference) > 2 * fabs(change->difference)) {
		fputs("; total ", out);
		put_change(out, report, NULL, &summary->total);
	}
	fputc('.', out);
}

char *report_headline(const report *report)
{
	const pfa_compare_summary *summary = report->summary;
	const pfa_compare_function *first = pfa_compare_function_at(report->compare, 0);
	const pfa_compare_change *largest = first ? report_main_change(report, first) : NULL;
	sentence sentence;
	FILE *out = begin(&sentence);
	if (summary->verdict != PFA_COMPARE_UNCLEAR) {
		put_finding_headline(out, report);
	} else if (!has_data(report)) {
		fprintf(out, "No data: %s no samples.",
			summary->total.a.value != 0   ? "the candidate has"
			: summary->total.b.value != 0 ? "the baseline has"
						      : "both sides have");
	} else if (summary->judged) {
		fprintf(out, "Unclear: no change in %s stands out from run-to-run noise.",
			summary->metric);
	} else if (!largest || largest->difference == 0) {
		fprintf(out, "No function's %s %s changed.",
			report->sort == PFA_COMPARE_SORT_CUM ? "cum" : "flat", summary->metric);
	} else {
		fprintf(out, "Largest change: %s, %s ", first->name, summary->metric);
		put_change(out, report, first, largest);
		fputs("; no verdict.", out);
	}
	return finish(&sentence);
}

char *report_side(const report *report, pfa_compare_side side)
{
	const pfa_compare_source *source = report->sources[side];
	const pfa_compare_change *total = &report->summary->total;
	sentence sentence;
	FILE *out = begin(&sentence);
	fputs(source->name, out);
	if (source->runs > 1)
		fprintf(out, " and %zu more", source->runs - 1);
	fprintf(out, ", %s", report_value(report, side ? total->b.value : total->a.value).text);
	if (report->summary->quantity == PFA_COMPARE_COUNTED)
		fprintf(out, " %s", report->summary->metric);
	if (source->runs > 1)
		fputs(" per run", out);
	return finish(&sentence);
}

char *report_total(const report *report)
{
	const pfa_compare_change *total = &report->summary->total;
	sentence sentence;
	FILE *out = begin(&sentence);
	if (report->summary->basis == PFA_COMPARE_SHARE) {
		fputs("not compared, as the basis is each function's share", out);
		return finish(&sentence);
	}
	put_change(out, report, NULL, total);
	put_test(out, report, total);
	if (report->summary->judged)
		fprintf(out, ": %s", report_verdict_name(total->verdict));
	return finish(&sentence);
}

static void put_detectable(FILE *out, const report *report, const pfa_compare_change *change,
			   const char *name)
{
	/* Without the plus sign, since it holds both ways. */
	fputs(report_difference(report, change->detectable).text + 1, out);
	if (change->before != 0)
		fprintf(out, " (%.0f%%)", 100 * change->detectable / fabs(change->before));
	fprintf(out, " in %s", name);
}

static void put_reach(FILE *out, const report *report)
{
	const pfa_compare_change *total = &report->summary->total;
	const pfa_compare_function *heaviest =
		pfa_compare_function_at(report->compare, report->summary->heaviest);
	if (!heaviest && isnan(total->detectable))
		return;
	fputs(report->summary->judged ? "These runs could have found a change of about "
				      : " Sampling alone could hide a change of about ",
	      out);
	if (heaviest)
		put_detectable(out, report, &heaviest->flat, heaviest->name);
	if (heaviest && !isnan(total->detectable))
		fputs(", or ", out);
	if (!isnan(total->detectable))
		put_detectable(out, report, total, "the total");
	fputs(report->summary->judged ? ". More runs find smaller ones." : ".", out);
}

char *report_caveat(const report *report)
{
	const pfa_compare_summary *summary = report->summary;
	size_t a_runs = report->sources[PFA_COMPARE_A]->runs;
	size_t b_runs = report->sources[PFA_COMPARE_B]->runs;
	if (summary->verdict != PFA_COMPARE_UNCLEAR || !has_data(report))
		return NULL;
	bool tested = summary->heaviest != SIZE_MAX || !isnan(summary->total.p_adjusted);
	sentence sentence;
	FILE *out = begin(&sentence);
	if (a_runs == 1 && b_runs == 1)
		fprintf(out,
			"With one run a side %s, so nothing is called a regression; for a verdict, "
			"pass several (A1 A2 ... --vs B1 B2 ...).",
			tested ? "only sampling noise is known, not how much runs differ"
			       : "and few or no sample counts, the noise is unknown");
	else if (a_runs == 1 || b_runs == 1)
		fputs("With only one run on a side, its run-to-run noise is unknown, so nothing is "
		      "called a regression. For a verdict, pass two or more runs on each side.",
		      out);
	else if (!summary->judged)
		fputs("There are too few samples to test anything. Record for longer.", out);
	if (summary->judged || (a_runs == 1 && b_runs == 1))
		put_reach(out, report);
	return finish(&sentence);
}

char *report_finding(const report *report, const pfa_compare_function *function)
{
	const pfa_compare_change *change = report_main_change(report, function);
	sentence sentence;
	FILE *out = begin(&sentence);
	fprintf(out, "%s %s to %s, ", kind_of(function, change),
		report_level(report, change->before).text,
		report_level(report, change->after).text);
	put_change(out, report, function, change);
	put_test(out, report, change);
	return finish(&sentence);
}

char *report_path(const report *report, size_t function)
{
	size_t length = pfa_compare_function_at(report->compare, function)->path_length;
	sentence sentence;
	FILE *out = begin(&sentence);
	for (size_t i = 0; i < length; i++) {
		if (i == PATH_HEAD && length > PATH_HEAD + PATH_TAIL + 1) {
			fputs("... > ", out);
			i = length - PATH_TAIL;
		}
		const pfa_compare_step *step = pfa_compare_step_at(report->compare, function, i);
		const pfa_compare_step *callee =
			pfa_compare_step_at(report->compare, function, i + 1);
		fputs(step->name, out);
		if (callee && step->carried < FORK * fmin(callee->carried, 1))
			fprintf(out, " (%.0f%%)", 100 * step->carried);
		fputs(callee ? " > " : "", out);
	}
	return finish(&sentence);
}
