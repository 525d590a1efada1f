#include "compare/pages/clip.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

char *clip_text(const char *text, size_t most)
{
	static const char gap[] = "…";
	size_t size = strlen(text);
	if (size <= most)
		return memcpy(cli_need(malloc(size + 1)), text, size + 1);
	size_t head = most / 2, tail = size - most / 2;
	while (head && continues_character(text[head]))
		head--;
	while (continues_character(text[tail]))
		tail++;
	size_t room = most + sizeof(gap);
	char *copy = cli_need(malloc(room));
	snprintf(copy, room, "%.*s%s%s", (int)head, text, gap, text + tail);
	return copy;
}
