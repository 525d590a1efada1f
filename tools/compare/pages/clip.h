/* Keeps a page small when a name in it is not. */
#ifndef COMPARE_CLIP_H
#define COMPARE_CLIP_H

#include <stddef.h>

enum {
	CLIP_NAME_BYTES = 400,
	CLIP_SENTENCE_BYTES = 1500
};

/* A copy for free() with about `most` bytes at most: the text's start, "…" and its end. */
char *clip_text(const char *text, size_t most);

#endif
