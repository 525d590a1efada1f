/* Stands in for libFuzzer: gives a target every file below the folders on the command line. */
#include "fuzz/fuzz.h"
#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t replayed;

static int replay_file(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	(void)info;
	(void)place;
	if (kind != FTW_F)
		return 0;
	size_t size = 0;
	const char *bytes = read_file(path, &size);
	/* A block of the exact size lets ASan see a read past the end. */
	uint8_t *exact = malloc(size ? size : 1);
	fuzz_require(exact != NULL);
	fprintf(stderr, "%s\n", path);
	LLVMFuzzerTestOneInput(memcpy(exact, bytes, size), size);
	free(exact);
	replayed++;
	return 0;
}

static void kept_inputs_break_no_promise(void **folders)
{
	for (char **folder = *folders; *folder; folder++)
		assert_int_equal(nftw(*folder, replay_file, 16, 0), 0);
	assert_true(replayed > 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(kept_inputs_break_no_promise, argv + (argc > 0))};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
