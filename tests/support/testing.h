/* What every test uses: cmocka, real-number assertions, files, commands and seeded randomness. */
#ifndef TESTING_H
#define TESTING_H

#include <perfanalysis/core.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Within `tolerance`, which is relative where |expected| is above 1. NaN matches only NaN. */
#define assert_close(actual, expected, tolerance) \
	check_close(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
/* Prints the context's message if the status is another. */
#define assert_status(ctx, call, expected) check_status(ctx, call, expected, __FILE__, __LINE__)
#define assert_ok(ctx, call) assert_status(ctx, call, PFA_OK)

void check_close(double actual, double expected, double tolerance, const char *what,
		 const char *file, int line);
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_status(const pfa_ctx *ctx, pfa_status actual, pfa_status expected, const char *file,
		  int line);

/* Every string that these helpers return lives until the test program exits. */
const char *text_of(const char *format, ...) TEST_PRINTF(1, 2);
const char *text_of_args(const char *format, va_list args) TEST_PRINTF(1, 0);
/* A path below tests/data. */
const char *fixture(const char *relative);
/* A path below the project's root. */
const char *source_path(const char *relative);
/* A path below the corpus. Skips the test when the meson option is unset. */
const char *corpus(const char *relative);
/* A path in a directory of this program's own, which is removed at exit. */
const char *scratch(const char *relative);
/* Writes scratch(relative), making its directories, and returns the path. */
const char *write_scratch(const char *relative, const void *data, size_t size);
const char *write_scratch_text(const char *relative, const char *text);
/* NUL-terminated. `size` may be NULL. */
const char *read_file(const char *path, size_t *size);
/* A word quoted for the shell. */
const char *quoted(const char *word);

typedef struct run_result {
	/* The exit code, or 128 plus the signal. */
	int code;
	const char *out, *err;
	size_t out_size;
} run_result;

/* Runs a line in sh, with the built tools first on PATH and nothing on standard input. */
run_result run(const char *format, ...) TEST_PRINTF(1, 2);
/* The same with at most that much address space (where the build allows a cap) and CPU time. */
run_result run_capped(unsigned megabytes, unsigned seconds, const char *format, ...)
	TEST_PRINTF(3, 4);
/* The same with a terminal as standard output, whose line ends come back as LF. */
run_result run_on_terminal(const char *format, ...) TEST_PRINTF(1, 2);
/* Prints the command's output if its exit code is another. */
#define assert_exit(result, expected) check_exit(result, expected, __FILE__, __LINE__)
void check_exit(run_result result, int expected, const char *file, int line);

/* Skips the test if the program is not on PATH, or fails it where extras are required, as in CI. */
void need_program(const char *name);
/* The same for any other extra; `reason` says what is missing. */
void need_extra(bool present, const char *reason);
/* Skips the test, and says why. */
void skip_because(const char *reason);
/* The DOM of an HTML file after headless Chromium has run its scripts. Needs that program. */
const char *render_page(const char *path);

/* Each advances the seed. */
uint64_t random_bits(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t bound);
/* In [0, 1). */
double random_unit(uint64_t *seed);
double random_normal(uint64_t *seed);

#endif
