#include "base/directory.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Most file systems give the type with the name, which saves a call for each entry. */
static pfai_entry_kind kind_of(DIR *directory, const struct dirent *entry)
{
	mode_t mode = DTTOIF(entry->d_type);
	struct stat info;
	if (entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN)
		mode = fstatat(dirfd(directory), entry->d_name, &info, 0) == 0 ? info.st_mode : 0;
	return S_ISREG(mode)   ? PFAI_ENTRY_FILE
	       : S_ISDIR(mode) ? PFAI_ENTRY_DIRECTORY
			       : PFAI_ENTRY_OTHER;
}

static bool add_entry(pfai_listing *listing, pfai_span parent, const char *name,
		      pfai_entry_kind kind)
{
	size_t name_size = strlen(name), name_at = parent.size + !pfai_span_ends(parent, "/");
	char *path = pfai_arena_array(&listing->arena, name_at + name_size + 1, 1);
	if (!path || !PFAI_RESERVE(listing->entries, listing->capacity, listing->count + 1))
		return false;
	memcpy(path, parent.data, parent.size);
	path[name_at - 1] = '/';
	memcpy(path + name_at, name, name_size + 1);
	listing->entries[listing->count++] = (pfai_entry){path, path + name_at, kind};
	return true;
}

static pfa_status read_entries(pfa_ctx *ctx, DIR *directory, const char *path,
			       pfai_listing *listing)
{
	pfai_span parent = pfai_span_of(path);
	for (;;) {
		errno = 0;
		const struct dirent *entry = readdir(directory);
		if (!entry)
			return errno ? pfai_fail_os(ctx, errno, path, "list") : PFA_OK;
		if (entry->d_name[0] != '.' &&
		    !add_entry(listing, parent, entry->d_name, kind_of(directory, entry)))
			return pfai_nomem(ctx);
	}
}

static pfa_status list_one(pfa_ctx *ctx, const char *path, pfai_listing *listing)
{
	DIR *directory = opendir(path);
	if (!directory)
		return pfai_fail_os(ctx, errno, path, "list");
	pfa_status status = read_entries(ctx, directory, path, listing);
	closedir(directory);
	return status;
}

static bool can_enter(const pfai_entry *entry)
{
	struct stat info;
	return entry->kind == PFAI_ENTRY_DIRECTORY && lstat(entry->path, &info) == 0 &&
	       S_ISDIR(info.st_mode);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(((const pfai_entry *)a)->path, ((const pfai_entry *)b)->path);
}

pfa_status pfai_list_directory(pfa_ctx *ctx, const char *path, unsigned depth,
			       pfai_listing *listing)
{
	size_t first = listing->count, next = first;
	PFAI_TRY(list_one(ctx, path, listing));
	for (unsigned level = 0; level < depth && next < listing->count; level++)
		for (size_t level_end = listing->count; next < level_end; next++)
			if (can_enter(&listing->entries[next]))
				PFAI_TRY(list_one(ctx, listing->entries[next].path, listing));
	if (listing->count > first)
		qsort(listing->entries + first, listing->count - first, sizeof(pfai_entry),
		      by_path);
	return PFA_OK;
}

void pfai_listing_release(pfai_listing *listing)
{
	free(listing->entries);
	pfai_arena_release(&listing->arena);
	*listing = (pfai_listing){0};
}
