/* Student's t distribution and the median. */
#ifndef PFAI_STATISTICS_H
#define PFAI_STATISTICS_H

#include <stddef.h>

/* The chance of a value at least |t| from zero. It keeps its relative accuracy when tiny. */
double pfai_student_tail(double t, double degrees);
/* The t >= 0 whose two-sided tail is p. A search: call it once, not for each row. */
double pfai_student_quantile(double p, double degrees);
/* Sorts the values. NaN when there are none. */
double pfai_median(double *values, size_t count);

#endif
