/* The insides of pfa_compare_opts. */
#ifndef PFAI_PROFILE_OPTIONS_H
#define PFAI_PROFILE_OPTIONS_H

#include "base/arena.h"

#include <perfanalysis/profile_compare.h>

typedef enum {
	PFAI_RULE_FOCUS,
	PFAI_RULE_IGNORE,
	PFAI_RULE_LABEL
} pfai_rule_kind;

/* One filter as it was given. Only a label has a key. */
typedef struct pfai_rule {
	pfai_rule_kind kind;
	const char *key, *text;
} pfai_rule;

struct pfa_compare_opts {
	const char *metric;
	pfa_compare_basis basis;
	pfa_compare_sort sort;
	size_t top_n, stack_top_k;
	bool raw_names, keep_stacks, classic;
	pfai_rule *rules;
	size_t rule_count, rule_capacity;
	pfai_arena arena;
};

/* Needs no release. */
pfa_compare_opts pfai_profile_default_options(void);
pfa_status pfai_profile_check_options(pfa_ctx *ctx, const pfa_compare_opts *opts);

#endif
