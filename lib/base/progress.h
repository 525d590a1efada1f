/* One call's progress, which its workers share. Domains use the two calls in context.h. */
#ifndef PFAI_PROGRESS_H
#define PFAI_PROGRESS_H

#include "base/context.h"

#include <stdatomic.h>

struct pfai_progress {
	pfa_progress_fn callback;
	void *user;
	uint64_t total;
	_Atomic uint64_t done;
	atomic_bool cancelled;
};

#endif
