/* Sums that stay exact where they can, alone and in a column by stack. */
#ifndef PFAI_PROFILE_VALUES_H
#define PFAI_PROFILE_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A value is `whole + rest`. Integers go to `whole` and stay exact; anything else to `rest`. */
typedef struct pfai_amount {
	int64_t whole;
	double rest;
} pfai_amount;

/* Starts zeroed. Entries past either count are 0, so a part that is never used costs nothing. */
typedef struct pfai_values {
	int64_t *wholes;
	double *rests;
	size_t whole_count, whole_capacity, rest_count, rest_capacity;
} pfai_values;

/* False when memory runs out. The caller has checked that the sum fits. */
bool pfai_values_add(pfai_values *values, size_t at, pfai_amount amount);
void pfai_values_release(pfai_values *values);

static inline pfai_amount pfai_values_at(const pfai_values *values, size_t at)
{
	return (pfai_amount){at < values->whole_count ? values->wholes[at] : 0,
			     at < values->rest_count ? values->rests[at] : 0};
}

static inline double pfai_amount_real(pfai_amount amount)
{
	return (double)amount.whole + amount.rest;
}

static inline bool pfai_amount_is_zero(pfai_amount amount)
{
	return amount.whole == 0 && amount.rest == 0;
}

/* Only for parts of a total that is known to fit. */
static inline void pfai_amount_add(pfai_amount *sum, pfai_amount amount)
{
	sum->whole += amount.whole;
	sum->rest += amount.rest;
}

#endif
