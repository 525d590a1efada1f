/* The context's insides: errors, limits, progress and locale-proof formatting. */
#ifndef PFAI_CONTEXT_H
#define PFAI_CONTEXT_H

#include <perfanalysis/core.h>

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>

#define PFAI_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define PFAI_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Return a failed status to the caller. Only where nothing needs releasing. */
#define PFAI_TRY(call)                          \
	do {                                    \
		pfa_status try_status = (call); \
		if (try_status != PFA_OK)       \
			return try_status;      \
	} while (0)

enum {
	PFAI_LIMIT_COUNT = PFA_LIMIT_RANK + 1,
	PFAI_MESSAGE_BYTES = 4096
};

struct pfai_progress;

struct pfa_ctx {
	uint64_t limits[PFAI_LIMIT_COUNT];
	size_t threads;
	/* Keys every hash table, so that input cannot be chosen to collide. */
	uint64_t hash_seed;
	locale_t c_locale;
	/* Shared with the contexts of workers. */
	struct pfai_progress *progress;
	bool on_calling_thread;
	int os_errno;
	char message[PFAI_MESSAGE_BYTES];
};

/* snprintf in the C locale: the only way that the library may format a real number. */
int pfai_format(const pfa_ctx *ctx, char *out, size_t size, const char *format, ...)
	PFAI_PRINTF(4, 5);
int pfai_vformat(const pfa_ctx *ctx, char *out, size_t size, const char *format, va_list args)
	PFAI_PRINTF(4, 0);

/* An argument may be the context's own message, to wrap it in another. */
void pfai_set_error(pfa_ctx *ctx, const char *format, ...) PFAI_PRINTF(2, 3);
void pfai_set_os_error(pfa_ctx *ctx, int os_errno, const char *name, const char *action);
void pfai_set_limit_error(pfa_ctx *ctx, pfa_limit limit, const char *name, uint64_t line);

/* Record "file:line: what is wrong; what to do". A macro, so that analysers see the status. */
#define pfai_fail(ctx, status, ...) (pfai_set_error(ctx, __VA_ARGS__), (pfa_status)(status))

static inline pfa_status pfai_nomem(pfa_ctx *ctx)
{
	return pfai_fail(ctx, PFA_ERR_NOMEM, "out of memory");
}

/* "name: cannot <action>: <strerror>" */
static inline pfa_status pfai_fail_os(pfa_ctx *ctx, int os_errno, const char *name,
				      const char *action)
{
	pfai_set_os_error(ctx, os_errno, name, action);
	return PFA_ERR_IO;
}

/* Says what the limit guards, its name and value, and how to raise it. Line 0 is left out. */
static inline pfa_status pfai_fail_limit(pfa_ctx *ctx, pfa_limit limit, const char *name,
					 uint64_t line)
{
	pfai_set_limit_error(ctx, limit, name, line);
	return PFA_ERR_LIMIT;
}

/* For a public call that was handed a NULL, which may be the context. Pass __func__. */
static inline pfa_status pfai_fail_null(pfa_ctx *ctx, const char *function)
{
	if (ctx)
		pfai_set_error(ctx, "%s: a required argument is NULL", function);
	return PFA_ERR_ARGUMENT;
}

/* Starts a public call's progress. The total is in input bytes, and 0 when unknown. */
void pfai_progress_begin(pfa_ctx *ctx, uint64_t total);
/* Streams report the bytes that they read. A long analysis passes 0, to notice cancellation. */
pfa_status pfai_progress_add(pfa_ctx *ctx, uint64_t bytes);

#endif
