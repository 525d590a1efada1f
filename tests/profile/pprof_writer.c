#include "pprof_writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(wire *out, const void *bytes, size_t size)
{
	if (size == 0)
		return;
	if (out->size + size > out->capacity) {
		out->capacity = 2 * (out->size + size);
		uint8_t *grown = realloc(out->data, out->capacity);
		if (!grown)
			abort();
		out->data = grown;
	}
	memcpy(out->data + out->size, bytes, size);
	out->size += size;
}

static void empty(wire *out)
{
	free(out->data);
	*out = (wire){0};
}

void wire_varint(wire *out, uint64_t value)
{
	do {
		uint8_t byte = (uint8_t)((value & 0x7f) | (value > 0x7f ? 0x80 : 0));
		append(out, &byte, 1);
		value >>= 7;
	} while (value);
}

void wire_number(wire *out, unsigned field, uint64_t value)
{
	wire_varint(out, field << 3);
	wire_varint(out, value);
}

void wire_bytes(wire *out, unsigned field, const void *bytes, size_t size)
{
	wire_varint(out, field << 3 | 2);
	wire_varint(out, size);
	append(out, bytes, size);
}

void wire_part(wire *out, unsigned field, wire *part)
{
	wire_bytes(out, field, part->data, part->size);
	empty(part);
}

void wire_pair(wire *out, unsigned field, uint64_t first, uint64_t second)
{
	wire pair = {0};
	wire_number(&pair, 1, first);
	wire_number(&pair, 2, second);
	wire_part(out, field, &pair);
}

uint64_t pprof_string(pprof *profile, const char *text)
{
	if (profile->string_count == 0)
		profile->strings[profile->string_count++] = strdup("");
	for (size_t i = 0; i < profile->string_count; i++)
		if (strcmp(profile->strings[i], text) == 0)
			return i;
	assert_true(profile->string_count < COUNT(profile->strings));
	profile->strings[profile->string_count] = strdup(text);
	return profile->string_count++;
}

uint64_t pprof_function(pprof *profile, const char *name)
{
	uint64_t id = pprof_string(profile, name);
	if (profile->is_function[id])
		return id;
	profile->is_function[id] = true;
	wire location = {0};
	wire_number(&location, 1, id);
	wire_pair(&location, 4, id, 1);
	wire_part(&profile->body, PB_LOCATION, &location);
	wire_pair(&profile->body, PB_FUNCTION, id, id);
	return id;
}

void pprof_type(pprof *profile, const char *type, const char *unit)
{
	uint64_t type_string = pprof_string(profile, type);
	wire_pair(&profile->body, PB_SAMPLE_TYPE, type_string, pprof_string(profile, unit));
}

void pprof_sample(pprof *profile, const char *stack, int64_t value, wire *rest)
{
	wire sample = {0};
	char *names = strdup(stack);
	for (char *mark = names; *stack && mark;) {
		mark = strrchr(names, '>');
		wire_number(&sample, 1, pprof_function(profile, mark ? mark + 1 : names));
		if (mark)
			*mark = '\0';
	}
	free(names);
	wire_number(&sample, 2, (uint64_t)value);
	if (rest) {
		append(&sample, rest->data, rest->size);
		empty(rest);
	}
	wire_part(&profile->body, PB_SAMPLE, &sample);
}

wire pprof_finish(pprof *profile)
{
	pprof_string(profile, "");
	for (size_t i = 0; i < profile->string_count; i++) {
		wire_bytes(&profile->body, PB_STRING, profile->strings[i],
			   strlen(profile->strings[i]));
		free(profile->strings[i]);
	}
	wire message = profile->body;
	*profile = (pprof){0};
	return message;
}

const char *pprof_save(pprof *profile, const char *name)
{
	wire message = pprof_finish(profile);
	/* Some file systems flush a file that is overwritten, which is slow. */
	remove(scratch(name));
	const char *path = write_scratch(name, message.data, message.size);
	empty(&message);
	return path;
}

const char *pprof_of(const char *name, const char *type, const char *unit, const char *samples)
{
	pprof profile = {0};
	pprof_type(&profile, type, unit);
	char *list = strdup(samples);
	char *rest = NULL;
	for (char *item = strtok_r(list, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
		char *space = strrchr(item, ' ');
		*space = '\0';
		pprof_sample(&profile, item + strspn(item, " "), strtoll(space + 1, NULL, 10),
			     NULL);
	}
	free(list);
	return pprof_save(&profile, name);
}
