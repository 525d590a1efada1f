/* The options' insides. Zeroed options are the defaults. */
#ifndef PFAI_RANK_OPTIONS_H
#define PFAI_RANK_OPTIONS_H

#include "base/buffer.h"

#include <perfanalysis/rank_coalesce.h>

#include <regex.h>

struct pfa_coalesce_opts {
	uint64_t ranks;
	bool exact, classic;
	/* Prefixes, each followed by a NUL. */
	pfai_buf wait_frames;
	/* In POSIX syntax; empty when there is none. */
	pfai_buf rank_pattern;
};

/* `to` starts zeroed, and needs releasing even after a failure. */
pfa_status pfai_rank_opts_copy(pfa_ctx *ctx, pfa_coalesce_opts *to, const pfa_coalesce_opts *from);
void pfai_rank_opts_release(pfa_coalesce_opts *opts);
/* After success, release `regex` with regfree(). */
pfa_status pfai_rank_compile_pattern(pfa_ctx *ctx, const char *pattern, regex_t *regex);

#endif
