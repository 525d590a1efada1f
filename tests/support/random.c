#include "support/testing.h"

#include <math.h>

/* SplitMix64, whose every seed is a good one. */
uint64_t random_bits(uint64_t *seed)
{
	uint64_t bits = *seed += 0x9e3779b97f4a7c15U;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
	return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
	return random_bits(seed) % bound;
}

double random_unit(uint64_t *seed)
{
	return ldexp((double)(random_bits(seed) >> 11), -53);
}

double random_normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(1 - random_unit(seed)));
	return radius * cos(2 * M_PI * random_unit(seed));
}
