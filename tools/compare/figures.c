/* Numbers as every report shows them. */
#include "compare/report.h"

#include <math.h>
#include <stdarg.h>

CLI_PRINTF(1, 2) static cli_figure figure_of(const char *format, ...)
{
	cli_figure figure;
	va_list args;
	va_start(args, format);
	vsnprintf(figure.text, sizeof(figure.text), format, args);
	va_end(args);
	return figure;
}

static cli_figure counted(double value)
{
	double size = fabs(value);
	if (!isfinite(value))
		return figure_of("-");
	if (size >= 1e15 || (size < 0.1 && size > 0))
		return figure_of("%.3g", value);
	if (size < 99.95 && size != floor(size))
		return figure_of("%.*f", size < 9.995 ? 2 : 1, value);
	return figure_of("%s%s", value < 0 ? "-" : "", cli_grouped((uint64_t)llround(size)).text);
}

cli_figure report_value(const report *report, double value)
{
	double size = value * report->summary->unit_size;
	if (value == 0 || report->summary->quantity == PFA_COMPARE_COUNTED)
		return counted(value);
	return report->summary->quantity == PFA_COMPARE_TIME ? cli_duration(size) : cli_bytes(size);
}

cli_figure report_level(const report *report, double value)
{
	if (isnan(value))
		return figure_of("-");
	if (report->summary->basis == PFA_COMPARE_SHARE)
		return figure_of("%.1f%%", 100 * value);
	bool rate = report->summary->basis == PFA_COMPARE_RATE && value != 0;
	return figure_of("%s%s", report_value(report, value).text, rate ? "/s" : "");
}

cli_figure report_difference(const report *report, double difference)
{
	if (report->summary->basis == PFA_COMPARE_SHARE && !isnan(difference))
		return figure_of("%+.1f pt", fabs(difference) < 0.0005 ? 0 : 100 * difference);
	return figure_of("%s%s", difference > 0 ? "+" : "", report_level(report, difference).text);
}

cli_figure report_percent(const pfa_compare_function *function, const pfa_compare_change *change)
{
	if (change->before == 0 && change->after == 0)
		return figure_of("%s", "");
	if (function && function->presence == PFA_COMPARE_GONE)
		return figure_of("gone");
	if (function && function->presence == PFA_COMPARE_NEW)
		return figure_of("new");
	if (isnan(change->percent))
		return figure_of("from 0");
	if (fabs(change->percent) < 0.05)
		return figure_of("0%%");
	if (change->percent >= 1e4)
		return figure_of("%.3gx", 1 + change->percent / 100);
	return figure_of("%+.*f%%", fabs(change->percent) < 99.95, change->percent);
}

cli_figure report_interval(const report *report, const pfa_compare_change *change)
{
	if (isnan(change->low))
		return figure_of("%s", "");
	return figure_of("%s to %s", report_difference(report, change->low).text,
			 report_difference(report, change->high).text);
}

cli_figure report_p(const pfa_compare_change *change)
{
	if (isnan(change->p_adjusted))
		return figure_of("%s", "");
	return change->p_adjusted < 0.001 ? figure_of("<0.001")
					  : figure_of("%.2g", change->p_adjusted);
}

const char *report_verdict_name(pfa_compare_verdict verdict)
{
	return verdict == PFA_COMPARE_REGRESSED	 ? "regressed"
	       : verdict == PFA_COMPARE_IMPROVED ? "improved"
						 : "unclear";
}

const char *report_basis_name(pfa_compare_basis basis)
{
	return basis == PFA_COMPARE_SHARE  ? "share"
	       : basis == PFA_COMPARE_RATE ? "rate"
					   : "absolute";
}

const pfa_compare_change *report_main_change(const report *report,
					     const pfa_compare_function *function)
{
	if (function->flat.verdict != PFA_COMPARE_UNCLEAR)
		return &function->flat;
	bool by_cum = function->cum.verdict != PFA_COMPARE_UNCLEAR ||
		      report->sort == PFA_COMPARE_SORT_CUM;
	return by_cum ? &function->cum : &function->flat;
}
