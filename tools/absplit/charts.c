/* The page's pictures, as inline SVG that needs no script. */
#include "absplit/report.h"
#include "common/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
	/* The style sheet has this many colours besides the baseline's. */
	ARM_COLOURS = 7,
	WIDTH = 520,
	HEIGHT = 190,
	LEFT = 58,
	RIGHT = WIDTH - 8,
	TOP = 8,
	BOTTOM = HEIGHT - 24,
	/* The strip on the right, where each arm's estimate stands with its interval. */
	ESTIMATE_STEP = 16,
	MOST_ESTIMATE_WIDTH = 160,
	INTERVAL_WIDTH = 220,
	INTERVAL_HEIGHT = 18
};

typedef struct axis {
	double low, high;
	/* Where those two lie in the picture. */
	double from, to;
} axis;

typedef struct chart {
	FILE *out;
	const pfa_absplit *split;
	size_t run, metric;
	uint64_t first_index;
	axis x, y;
} chart;

size_t arm_colour(const pfa_absplit *split, size_t run, const char *arm)
{
	size_t others = 0;
	if (is_baseline(split, run, arm))
		return 0;
	for (size_t i = 0; strcmp(pfa_absplit_arm_at(split, run, i)->name, arm) != 0; i++)
		others += !is_baseline(split, run, pfa_absplit_arm_at(split, run, i)->name);
	return 1 + others % ARM_COLOURS;
}

/* Halves, because the span of two finite values can overflow. */
static double place(const axis *a, double value)
{
	double share = (value / 2 - a->low / 2) / (a->high / 2 - a->low / 2);
	return a->from + fmin(1, fmax(0, share)) * (a->to - a->from);
}

static void cover(axis *a, double value)
{
	a->low = fmin(a->low, value);
	a->high = fmax(a->high, value);
}

static axis value_axis(const chart *c)
{
	axis a = {INFINITY, -INFINITY, BOTTOM, TOP};
	const pfa_absplit_value *value = NULL;
	const pfa_absplit_effect *e = NULL;
	for (size_t i = 0; (value = pfa_absplit_value_at(c->split, c->run, c->metric, i)); i++)
		cover(&a, value->value);
	for (size_t i = 0; (e = pfa_absplit_effect_at(c->split, c->run, c->metric, i)); i++) {
		cover(&a, e->level);
		cover(&a, e->level + e->low);
		cover(&a, e->level + e->high);
	}
	double margin = a.high / 12 - a.low / 12;
	if (margin <= fabs(a.high) * 1e-9)
		margin = a.high != 0 ? fabs(a.high) / 100 : 1;
	if (isfinite(a.low - margin) && isfinite(a.high + margin)) {
		a.low -= margin;
		a.high += margin;
	}
	return a;
}

/* 1, 2 or 5 times a power of ten, for at most that many steps. */
static double round_step(const axis *a, int steps)
{
	double least = a->high / steps - a->low / steps;
	double power = pow(10, floor(log10(least)));
	double factor = least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10;
	return least <= power ? power : factor * power;
}

static void draw_axes(const chart *c)
{
	double step = round_step(&c->y, 5);
	for (int i = 0; i <= 5; i++) {
		double tick = (ceil(c->y.low / step) + i) * step;
		if (!(tick <= c->y.high))
			break;
		double y = place(&c->y, tick);
		fprintf(c->out,
			"<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
			"<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.6g</text>",
			LEFT, y, RIGHT, LEFT - 6, y + 4, tick);
	}
	step = fmax(1, round_step(&c->x, 12));
	for (int i = 0; i * step <= c->x.high - 0.5 && i <= 12; i++)
		fprintf(c->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>",
			place(&c->x, i * step), HEIGHT - 6, (double)c->first_index + i * step);
	fprintf(c->out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">phase</text>", LEFT - 6,
		HEIGHT - 6);
}

static double phase_x(const chart *c, const pfa_absplit_phase *phase)
{
	return place(&c->x, (double)(phase->index - c->first_index));
}

static void draw_values(const chart *c)
{
	const pfa_absplit_value *v = NULL;
	size_t count = pfa_absplit_value_count(c->split, c->run, c->metric);
	double radius = count > 200 ? 1.5 : count > 60 ? 3 : 4.5;
	fputs("<polyline class=\"trace\" points=\"", c->out);
	for (size_t i = 0; (v = pfa_absplit_value_at(c->split, c->run, c->metric, i)); i++)
		fprintf(c->out, "%.1f,%.1f ",
			phase_x(c, pfa_absplit_phase_at(c->split, c->run, v->phase)),
			place(&c->y, v->value));
	fputs("\"/>\n", c->out);
	for (size_t i = 0; (v = pfa_absplit_value_at(c->split, c->run, c->metric, i)); i++) {
		const pfa_absplit_phase *phase = pfa_absplit_phase_at(c->split, c->run, v->phase);
		const char *state = phase->skipped    ? ", skipped"
				    : phase->complete ? ""
						      : ", unfinished";
		double x = phase_x(c, phase);
		double y = place(&c->y, v->value);
		if (v->outlier)
			fprintf(c->out,
				"<circle class=\"outlier\" cx=\"%.1f\" cy=\"%.1f\" r=\"%g\"/>", x,
				y, radius + 4);
		fprintf(c->out,
			"<circle class=\"point arm%zu%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%g\"><title>",
			arm_colour(c->split, c->run, phase->arm), state[0] ? " unused" : "", x, y,
			radius);
		cli_put_markup(c->out, phase->arm);
		fprintf(c->out, " %" PRIu64 ": %.6g%s%s</title></circle>\n", phase->index, v->value,
			state, v->outlier ? ", outlier" : "");
	}
}

static void draw_estimates(const chart *c)
{
	const pfa_absplit_effect *e = NULL;
	size_t count = pfa_absplit_effect_count(c->split, c->run, c->metric);
	for (size_t i = 0; (e = pfa_absplit_effect_at(c->split, c->run, c->metric, i)); i++) {
		double x = c->x.to + (RIGHT - c->x.to) * (double)(i + 1) / (double)(count + 1);
		if (i == 0)
			fprintf(c->out,
				"<rect class=\"strip\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" "
				"height=\"%d\"/>"
				"<path class=\"level\" d=\"M%d %.1fH%d\"/>",
				c->x.to, TOP, RIGHT - c->x.to, BOTTOM - TOP, LEFT,
				place(&c->y, e->level), RIGHT);
		fprintf(c->out, "<g class=\"estimate arm%zu\"><title>",
			arm_colour(c->split, c->run, e->arm));
		cli_put_markup(c->out, e->arm);
		fprintf(c->out, ": %s (%s to %s)</title>", in_units(e, e->difference).text,
			in_units(e, e->low).text, in_units(e, e->high).text);
		if (!isnan(e->se))
			fprintf(c->out, "<path d=\"M%.1f %.1fh8m-4 0V%.1fm-4 0h8\"/>", x - 4,
				place(&c->y, e->level + e->low), place(&c->y, e->level + e->high));
		fprintf(c->out, "<path class=\"mark\" d=\"M%.1f %.1fm0 -4l4 4-4 4-4-4z\"/></g>\n",
			x, place(&c->y, e->level + e->difference));
	}
}

void draw_phases(FILE *out, const pfa_absplit *split, size_t run, size_t metric)
{
	if (pfa_absplit_value_count(split, run, metric) == 0)
		return;
	size_t effects = pfa_absplit_effect_count(split, run, metric);
	double strip =
		effects ? fmin(MOST_ESTIMATE_WIDTH, ESTIMATE_STEP * (double)(effects + 1)) : 0;
	uint64_t first = pfa_absplit_phase_at(split, run, 0)->index;
	uint64_t last =
		pfa_absplit_phase_at(split, run, pfa_absplit_phase_count(split, run) - 1)->index;
	chart c = {out,	   split, run,
		   metric, first, {-0.5, (double)(last - first) + 0.5, LEFT, RIGHT - strip}};
	c.y = value_axis(&c);
	fprintf(out, "<svg class=\"phases\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"",
		WIDTH, HEIGHT);
	cli_put_markup(out, pfa_absplit_metric_at(split, run, metric)->name);
	fputs(" by phase\">", out);
	draw_axes(&c);
	draw_estimates(&c);
	draw_values(&c);
	fputs("</svg>\n", out);
}

void draw_interval(FILE *out, const pfa_absplit_effect *effect, double reach)
{
	axis a = {-reach, reach, 5, INTERVAL_WIDTH - 5};
	int middle = INTERVAL_HEIGHT / 2;
	fprintf(out,
		"<svg class=\"interval\" width=\"%d\" height=\"%d\" aria-hidden=\"true\">"
		"<path class=\"level\" d=\"M%d 0V%d\"/>",
		INTERVAL_WIDTH, INTERVAL_HEIGHT, INTERVAL_WIDTH / 2, INTERVAL_HEIGHT);
	if (!isnan(effect->low_percent) && !isnan(effect->high_percent))
		fprintf(out, "<path class=\"bar\" d=\"M%.1f %dH%.1f\"/>",
			place(&a, effect->low_percent), middle, place(&a, effect->high_percent));
	if (!isnan(effect->percent))
		fprintf(out, "<circle cx=\"%.1f\" cy=\"%d\" r=\"4\"/>", place(&a, effect->percent),
			middle);
	fputs("</svg>", out);
}
