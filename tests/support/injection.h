/* Makes calls into libc fail on demand, through the linker's --wrap. For sweeps.c. */
#ifndef INJECTION_H
#define INJECTION_H

#include <stdbool.h>

typedef enum {
	FAULT_NONE,
	/* These strike once, at a chosen call. */
	FAULT_ALLOCATION,
	FAULT_READ_ERROR,
	FAULT_EARLY_END,
	/* These strike at every call. */
	FAULT_SLOW_READS,
	FAULT_NO_THREADS,
} fault_kind;

/* `call` counts from 0. */
void fault_arm(fault_kind kind, long call);
/* Ends the fault, and tells whether it struck. */
bool fault_disarm(void);
/* Blocks allocated and not yet freed. */
long fault_live_blocks(void);

#endif
