/*
 * Fault sweeps. A fault test links the library's objects with malloc, calloc, realloc, free, read
 * and pthread_create wrapped, and hands scenarios to these functions.
 */
#ifndef FAULTS_H
#define FAULTS_H

#include "support/testing.h"

/*
 * Does one job through the public API with `ctx`, releases all that it made, and returns the first
 * failure. On success it has added everything in the result to `digest`. It must not assert,
 * allocate or read files by itself, and may run on several threads at once.
 */
typedef pfa_status (*fault_scenario)(pfa_ctx *ctx, const void *user, uint64_t *digest);

/* NULL is fine. */
void digest_text(uint64_t *digest, const char *text);
void digest_number(uint64_t *digest, double number);
void digest_warnings(uint64_t *digest, const pfa_warnings *warnings);

/* Each sweep also checks that no memory or descriptor leaks. */

/* Fails each allocation in turn: PFA_ERR_NOMEM, or else the usual result. */
void sweep_allocations(fault_scenario scenario, const void *user);
/*
 * Fails each read in turn, then ends the file early at each: an error or a changed result (one
 * that reports the loss), never the usual one. Short and interrupted reads change nothing.
 */
void sweep_reads(fault_scenario scenario, const void *user);
/* Cancels at each progress call in turn: PFA_ERR_CANCELLED. There must be at least one. */
void sweep_cancellation(fault_scenario scenario, const void *user);
/* The same result on 1 to 8 threads, when none can start, and from many callers at once. */
void sweep_threads(fault_scenario scenario, const void *user);
/* The same result when the host's locale is de_DE. */
void sweep_locale(fault_scenario scenario, const void *user);
/* All of the above. */
void sweep_all(fault_scenario scenario, const void *user);

#endif
