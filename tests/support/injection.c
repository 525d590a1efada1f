#include "support/injection.h"

#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
#define WRAPPED(type, name, parameters) \
	type __real_##name parameters;  \
	type __wrap_##name parameters;  \
	type __wrap_##name parameters

static _Atomic fault_kind armed;
static atomic_long calls_left, live_blocks;
static atomic_bool struck;

static bool strikes(fault_kind kind)
{
	if (armed != kind || (kind < FAULT_SLOW_READS && calls_left-- != 0))
		return false;
	struck = true;
	return true;
}

static bool allocation_fails(void)
{
	if (!strikes(FAULT_ALLOCATION))
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block)
{
	live_blocks += block != NULL;
	return block;
}

WRAPPED(void *, malloc, (size_t size))
{
	return allocation_fails() ? NULL : counted(__real_malloc(size));
}

WRAPPED(void *, calloc, (size_t count, size_t size))
{
	return allocation_fails() ? NULL : counted(__real_calloc(count, size));
}

WRAPPED(void *, realloc, (void *block, size_t size))
{
	if (allocation_fails())
		return NULL;
	return block ? __real_realloc(block, size) : counted(__real_realloc(block, size));
}

WRAPPED(void, free, (void *block))
{
	live_blocks -= block != NULL;
	__real_free(block);
}

WRAPPED(void *, libdeflate_alloc_decompressor, (void))
{
	return allocation_fails() ? NULL : __real_libdeflate_alloc_decompressor();
}

/* An end where a file ends anyway is no fault. */
static bool has_more(int fd)
{
	struct stat info;
	return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
	       lseek(fd, 0, SEEK_CUR) < info.st_size;
}

WRAPPED(ssize_t, read, (int fd, void *into, size_t size))
{
	enum {
		INTERRUPT_EVERY = 3,
		SHORT_READ = 61
	};
	if (strikes(FAULT_READ_ERROR)) {
		errno = EIO;
		return -1;
	}
	if (armed == FAULT_EARLY_END && has_more(fd) && strikes(FAULT_EARLY_END))
		return 0;
	if (!strikes(FAULT_SLOW_READS))
		return __real_read(fd, into, size);
	if (calls_left-- % INTERRUPT_EVERY == 0) {
		errno = EINTR;
		return -1;
	}
	return __real_read(fd, into, size < SHORT_READ ? size : SHORT_READ);
}

/* What read() becomes where the compiler fortifies by default. */
WRAPPED(ssize_t, __read_chk, (int fd, void *into, size_t size, size_t room))
{
	return __wrap_read(fd, into, size < room ? size : room);
}

WRAPPED(int, pthread_create,
	(pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *),
	 void *argument))
{
	return strikes(FAULT_NO_THREADS)
		       ? EAGAIN
		       : __real_pthread_create(thread, attributes, start, argument);
}

/* jansson's allocations are not ours to fail, and a static jansson would be wrapped too. */
__attribute__((constructor)) static void spare_jansson(void)
{
	json_set_alloc_funcs(__real_malloc, __real_free);
}
/* NOLINTEND(bugprone-reserved-identifier) */

void fault_arm(fault_kind kind, long call)
{
	calls_left = call;
	struck = false;
	armed = kind;
}

bool fault_disarm(void)
{
	armed = FAULT_NONE;
	return struck;
}

long fault_live_blocks(void)
{
	return live_blocks;
}
