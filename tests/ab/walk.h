#ifndef AB_WALK_H
#define AB_WALK_H

#include <perfanalysis/ab_split.h>

/* A hash of everything in a result. `check`, which may be NULL, is shown each text. */
uint64_t hash_result(const pfa_absplit *split, void (*check)(const char *text));

#endif
