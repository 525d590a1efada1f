#include "simpleperf/argv/spelling.h"

enum {
	LONGEST_NAME = 31,
	/* In a shorter name, two edits make another word. */
	SHORTEST_WITH_TWO_SLIPS = 6
};

static bool same_letter(char a, char b)
{
	return pfai_lower(a) == pfai_lower(b) || (a == '-' && b == '_') || (a == '_' && b == '-');
}

bool pfai_simpleperf_spelled_alike(pfai_span typed, const char *name)
{
	size_t i = 0;
	while (i < typed.size && name[i] && same_letter(typed.data[i], name[i]))
		i++;
	return i == typed.size && !name[i];
}

static size_t least(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t edit_distance(pfai_span typed, pfai_span name)
{
	size_t row[LONGEST_NAME + 1];
	for (size_t j = 0; j <= name.size; j++)
		row[j] = j;
	for (size_t i = 0; i < typed.size; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= name.size; j++) {
			size_t replaced = diagonal + !same_letter(typed.data[i], name.data[j - 1]);
			diagonal = row[j];
			row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
		}
	}
	return row[name.size];
}

void pfai_simpleperf_consider(likely_name *best, pfai_span typed, const char *name)
{
	pfai_span known = pfai_span_of(name);
	size_t allowed = known.size < SHORTEST_WITH_TWO_SLIPS ? 1 : 2;
	if (known.size > LONGEST_NAME || typed.size > known.size + allowed ||
	    known.size > typed.size + allowed)
		return;
	size_t edits = edit_distance(typed, known);
	if (edits <= allowed && (!best->name || edits < best->edits))
		*best = (likely_name){name, edits};
}
