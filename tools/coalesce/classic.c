/* The report of rocSHMEM's cross_rank_deadlock_analysis.py, byte for byte. */
#include "coalesce/report.h"
#include "common/escape.h"

#include <inttypes.h>

typedef struct palette {
	const char *reset, *header, *group, *hint, *scopes[3];
} palette;

typedef struct classic_page {
	FILE *out;
	const palette *colors;
	bool escapes;
} classic_page;

static void put(const classic_page *page, const char *before, const char *text, const char *after)
{
	fputs(before, page->out);
	if (page->escapes)
		cli_put_text(page->out, text);
	else
		fputs(text, page->out);
	fputs(after, page->out);
}

static void put_labels(const classic_page *page, const pfa_coalesce_ranks *ranks)
{
	for (size_t i = 0; i < ranks->process_count; i++)
		put(page, i ? ", " : "", ranks->processes[i].label, "");
}

static void put_heading(const classic_page *page, const char *title)
{
	fprintf(page->out, "%s=== %s ===%s\n", page->colors->header, title, page->colors->reset);
}

static void put_hint(const classic_page *page, const char *before, const char *inside,
		     const char *hint)
{
	fprintf(page->out, "  %s%s", before, page->colors->hint);
	put(page, inside, hint, page->colors->reset);
	fputc('\n', page->out);
}

static void put_pattern(const classic_page *page, size_t number,
			const pfa_coalesce_pattern *pattern, uint64_t total)
{
	const palette *colors = page->colors;
	fprintf(page->out, "%s--- Pattern %zu [%s%s: ", colors->group, number,
		colors->scopes[pattern->scope], scope_name(pattern->scope));
	if (pattern->scope == PFA_COALESCE_UNIQUE)
		put(page, "rank ", pattern->ranks->processes[0].label, "");
	else
		fprintf(page->out, "%" PRIu64 "/%" PRIu64 " ranks", pattern->ranks->count, total);
	fprintf(page->out, "%s%s] ---%s\n  Ranks: ", colors->reset, colors->group, colors->reset);
	put_labels(page, pattern->ranks);
	fprintf(page->out, "\n  Total wavefronts: %" PRIu64 "\n  Backtrace:\n",
		pattern->wavefronts);
	for (size_t i = pattern->frame_count; i-- > 0;)
		put(page, "    ", pattern->frames[i]->text, "\n");
	if (pattern->hint)
		put_hint(page, "", "[HINT] ", pattern->hint);
	fputc('\n', page->out);
}

static void put_summary(const classic_page *page, const pfa_coalesce *result, uint64_t total)
{
	const palette *colors = page->colors;
	size_t common = count_patterns(result, PFA_COALESCE_COMMON);
	size_t some = count_patterns(result, PFA_COALESCE_UNCOMMON);
	/* A lone rank's patterns count both ways. */
	size_t unique = total == 1 ? common : count_patterns(result, PFA_COALESCE_UNIQUE);
	put_heading(page, "Summary");
	fprintf(page->out, "  %s%zu pattern(s) common to all %" PRIu64 " rank(s)%s\n",
		colors->scopes[PFA_COALESCE_COMMON], common, total, colors->reset);
	if (some)
		fprintf(page->out, "  %s%zu pattern(s) present in some rank(s) only%s\n",
			colors->scopes[PFA_COALESCE_UNCOMMON], some, colors->reset);
	if (unique)
		fprintf(page->out, "  %s%zu pattern(s) present in exactly one rank%s\n",
			colors->scopes[PFA_COALESCE_UNIQUE], unique, colors->reset);
	const pfa_coalesce_note *first = pfa_coalesce_note_at(result, 0);
	if (first->kind == PFA_COALESCE_NOTE_HINT)
		put_hint(page, "Most common hint: ", "", first->text);
}

void write_classic(const cli_page *page, bool on_terminal, const char *directory,
		   const pfa_coalesce *result)
{
	static const palette plain = {"", "", "", "", {"", "", ""}};
	static const palette colored = {"\033[0m",
					"\033[1;34m",
					"\033[1;36m",
					"\033[36m",
					{"\033[1;32m", "\033[1;33m", "\033[1;31m"}};
	classic_page classic = {page->out, page->color ? &colored : &plain, on_terminal};
	const pfa_coalesce_ranks *all = pfa_coalesce_get_summary(result)->seen;
	size_t pattern_count = pfa_coalesce_pattern_count(result);

	put_heading(&classic, "Cross-Rank Deadlock Analysis");
	put(&classic, "Directory: ", directory, "\n");
	fprintf(page->out, "Ranks with analysis files: %" PRIu64 "  (", all->count);
	put_labels(&classic, all);
	fprintf(page->out, ")\nUnique backtrace patterns: %zu\n\n", pattern_count);
	for (size_t i = 0; i < pattern_count; i++)
		put_pattern(&classic, i + 1, pfa_coalesce_pattern_at(result, i), all->count);

	put_heading(&classic, "Per-Rank rocSHMEM Wavefront Count");
	for (size_t i = 0; i < pfa_coalesce_note_count(result); i++) {
		const pfa_coalesce_note *note = pfa_coalesce_note_at(result, i);
		if (note->kind != PFA_COALESCE_NOTE_WAVEFRONTS)
			continue;
		put(&classic, "  Rank ", note->ranks->processes[0].label, "");
		fprintf(page->out, ": %" PRIu64 " wf(s) inside rocSHMEM\n", note->value);
	}
	fputc('\n', page->out);
	put_summary(&classic, result, all->count);
}
