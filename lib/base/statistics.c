#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

enum {
	MOST_TERMS = 10000
};

/* Plain lgamma writes a global. */
static double log_gamma(double x)
{
	int sign = 0;
	return lgamma_r(x, &sign);
}

static double away_from_zero(double x)
{
	return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* The continued fraction 1 + d1/(1 + d2/(1 + ...)) of the incomplete beta, by Lentz's method. */
static double beta_fraction(double a, double b, double x)
{
	double value = 1, forward = 1, backward = 0;
	for (int term = 1; term < MOST_TERMS; term++) {
		int m = term / 2;
		double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
		double d = top * x / ((a + term - 1) * (a + term));
		backward = 1 / away_from_zero(1 + d * backward);
		forward = away_from_zero(1 + d / forward);
		value *= forward * backward;
		if (fabs(forward * backward - 1) < 1e-15)
			break;
	}
	return value;
}

/* The regularised incomplete beta function. `rest` is 1 - x, computed without cancellation. */
static double incomplete_beta(double a, double b, double x, double rest)
{
	double scale =
		exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log(rest));
	if (x < (a + 1) / (a + b + 2))
		return scale / (a * beta_fraction(a, b, x));
	return 1 - scale / (b * beta_fraction(b, a, rest));
}

double pfai_student_tail(double t, double degrees)
{
	double square = t * t;
	if (isnan(square) || !(degrees > 0))
		return NAN;
	if (square == 0 || isinf(square))
		return square == 0;
	return incomplete_beta(degrees / 2, 0.5, degrees / (degrees + square),
			       square / (degrees + square));
}

double pfai_student_quantile(double p, double degrees)
{
	if (!(p > 0) || !(degrees > 0))
		return NAN;
	double low = 0, high = 1;
	while (pfai_student_tail(high, degrees) > p) {
		low = high;
		high *= 2;
	}
	for (int halving = 0; halving < 52; halving++) {
		double middle = (low + high) / 2;
		if (pfai_student_tail(middle, degrees) > p)
			low = middle;
		else
			high = middle;
	}
	return (low + high) / 2;
}

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;
	return (x > y) - (x < y);
}

double pfai_median(double *values, size_t count)
{
	if (count == 0)
		return NAN;
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
