/* Strings that live until exit, and the files that tests read and write. */
#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct kept {
	struct kept *older;
	char text[];
};

static struct kept *newest;
static const char *scratch_root;
static pid_t scratch_owner;

static char *keep(size_t size)
{
	struct kept *kept = calloc(1, sizeof(*kept) + size + 1);
	if (!kept)
		abort();
	kept->older = newest;
	newest = kept;
	return kept->text;
}

const char *text_of_args(const char *format, va_list args)
{
	va_list again;
	va_copy(again, args);
	size_t size = (size_t)vsnprintf(NULL, 0, format, args);
	char *text = keep(size);
	vsnprintf(text, size + 1, format, again);
	va_end(again);
	return text;
}

const char *text_of(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	const char *text = text_of_args(format, args);
	va_end(args);
	return text;
}

const char *quoted(const char *word)
{
	char *text = keep(4 * strlen(word) + 2), *out = text;
	*out++ = '\'';
	for (; *word; word++)
		if (*word == '\'')
			out = stpcpy(out, "'\\''");
		else
			*out++ = *word;
	*out = '\'';
	return text;
}

const char *source_path(const char *relative)
{
	const char *root = getenv("PFA_TEST_SOURCE");
	return text_of("%s/%s", root ? root : ".", relative);
}

const char *fixture(const char *relative)
{
	return source_path(text_of("tests/data/%s", relative));
}

const char *corpus(const char *relative)
{
	const char *root = getenv("PFA_TEST_CORPUS");
	if (!root || !*root)
		skip_because("the meson option `corpus` is unset");
	return text_of("%s/%s", root, relative);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	(void)info;
	(void)kind;
	(void)place;
	remove(path);
	return 0;
}

static void remove_scratch(void)
{
	if (getpid() == scratch_owner)
		nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch(const char *relative)
{
	if (!scratch_root) {
		const char *parent = getenv("TMPDIR");
		scratch_root =
			mkdtemp((char *)text_of("%s/pfa-test-XXXXXX", parent ? parent : "/tmp"));
		assert_non_null(scratch_root);
		scratch_owner = getpid();
		atexit(remove_scratch);
	}
	return text_of("%s/%s", scratch_root, relative);
}

const char *write_scratch(const char *relative, const void *data, size_t size)
{
	char *path = (char *)scratch(relative);
	for (char *slash = path + strlen(scratch_root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	FILE *file = fopen(path, "we");
	assert_non_null(file);
	assert_int_equal(size ? fwrite(data, 1, size, file) : 0, size);
	assert_int_equal(fclose(file), 0);
	return path;
}

const char *write_scratch_text(const char *relative, const char *text)
{
	return write_scratch(relative, text, strlen(text));
}

const char *read_file(const char *path, size_t *size)
{
	struct stat info = {0};
	FILE *file = fopen(path, "re");
	if (!file || fstat(fileno(file), &info) != 0)
		fail_msg("cannot read %s", path);
	char *data = keep((size_t)info.st_size);
	size_t got = fread(data, 1, (size_t)info.st_size, file);
	fclose(file);
	if (size)
		*size = got;
	return data;
}
