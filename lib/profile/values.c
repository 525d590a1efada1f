#include "profile/values.h"

#include "base/buffer.h"

#include <stdlib.h>

bool pfai_values_add(pfai_values *values, size_t at, pfai_amount amount)
{
	if (amount.whole != 0) {
		if (!PFAI_RESERVE(values->wholes, values->whole_capacity, at + 1))
			return false;
		while (values->whole_count < at)
			values->wholes[values->whole_count++] = 0;
		values->wholes[at] =
			amount.whole + (at < values->whole_count ? values->wholes[at] : 0);
		values->whole_count += at == values->whole_count;
	}
	if (amount.rest != 0) {
		if (!PFAI_RESERVE(values->rests, values->rest_capacity, at + 1))
			return false;
		while (values->rest_count <= at)
			values->rests[values->rest_count++] = 0;
		values->rests[at] += amount.rest;
	}
	return true;
}

void pfai_values_release(pfai_values *values)
{
	free(values->wholes);
	free(values->rests);
	*values = (pfai_values){0};
}
