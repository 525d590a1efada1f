/* The insides of a result, and the steps that fill it in. umcheck.c runs them in order. */
#ifndef PFAI_UM_RESULT_H
#define PFAI_UM_RESULT_H

#include "base/warnings.h"
#include "um/files.h"
#include "um/trace/trace.h"

typedef struct um_figures {
	/* `totals.processes` is 0 if a process has none. */
	pfa_umcheck_totals totals;
	pfa_umcheck_device *devices;
	size_t device_count;
} um_figures;

typedef struct um_process {
	pfa_umcheck_process row;
	um_subject subject;
	um_figures figures;
	/* Its figures count towards the run's. */
	bool sound;
	/* How many traces could be its own. `row.trace` is the one that fits best. */
	size_t candidates;
} um_process;

enum {
	UM_MOST_HINTS = 6
};

struct pfa_umcheck {
	bool passed;
	pfa_umcheck_finding *findings;
	size_t finding_count;
	um_process *processes;
	size_t process_count;
	um_trace *traces;
	size_t trace_count;
	um_figures all;
	pfa_umcheck_hint hints[UM_MOST_HINTS];
	size_t hint_count;
	pfa_warnings warnings;
	pfai_arena arena;
};

/* Reads and checks one process's two reports (check_pair.c). */
pfa_status pfai_um_check_pair(um_findings *findings, const um_pair *pair, size_t position,
			      um_process *process);
/* Reads the traces that the processes need, or all if there are none, and picks each its own. */
pfa_status pfai_um_match_traces(pfa_ctx *ctx, const um_files *files, pfa_umcheck *check);

/* summary.c. The first is false when memory runs out. */
bool pfai_um_figures_of(const um_json *json, pfai_arena *arena, um_figures *figures);
pfa_status pfai_um_summarise(pfa_ctx *ctx, pfa_umcheck *check);
/* The three directions as one. */
pfa_umcheck_bucket pfai_um_all_directions(const pfa_umcheck_totals *totals);
/* hints.c */
pfa_status pfai_um_give_hints(pfa_ctx *ctx, pfa_umcheck *check);

#endif
