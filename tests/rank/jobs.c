#include "jobs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct writer {
	FILE *out;
	char *text;
	size_t size;
} writer;

static FILE *start(writer *w)
{
	w->out = open_memstream(&w->text, &w->size);
	assert_non_null(w->out);
	return w->out;
}

static const char *finish(writer *w)
{
	fclose(w->out);
	const char *kept = text_of("%s", w->text);
	free(w->text);
	return kept;
}

static void put_ranks(FILE *out, const char *heading, size_t i, const pfa_coalesce_ranks *ranks)
{
	if (i == 0)
		fprintf(out, "%s%s ", ftell(out) ? "; " : "", heading);
	fprintf(out, "%s%s", i ? " | " : "", ranks->text);
	for (size_t k = 0; k < ranks->process_count; k++) {
		fprintf(out, "%s<%s", k || *ranks->text ? "," : "", ranks->processes[k].label);
		if (ranks->processes[k].pid)
			fprintf(out, " %" PRIu64, ranks->processes[k].pid);
		fputc('>', out);
	}
}

static const char *outline_of(const pfa_coalesce *result)
{
	writer w;
	FILE *out = start(&w);
	for (size_t i = 0; i < pfa_coalesce_suspect_count(result); i++)
		put_ranks(out, "suspects", i, pfa_coalesce_suspect_at(result, i)->ranks);
	for (size_t i = 0; i < pfa_coalesce_class_count(result); i++)
		put_ranks(out, "classes", i, pfa_coalesce_class_at(result, i)->ranks);
	for (size_t i = 0; i < pfa_coalesce_unusable_count(result); i++)
		put_ranks(out, "unusable", i, pfa_coalesce_unusable_at(result, i)->ranks);
	if (pfa_coalesce_get_summary(result)->missing->count)
		put_ranks(out, "missing", 0, pfa_coalesce_get_summary(result)->missing);
	return finish(&w);
}

static const char *stacks_of(const pfa_coalesce *result)
{
	writer w;
	FILE *out = start(&w);
	for (size_t i = 0; i < pfa_coalesce_class_count(result); i++) {
		const pfa_coalesce_pattern *first = pfa_coalesce_class_at(result, i)->patterns[0];
		for (size_t k = 0; k < first->frame_count; k++)
			fprintf(out, "%s%s", k ? " > " : "", first->frames[k]->text);
		fputc('\n', out);
	}
	return finish(&w);
}

static void describe(const pfa_coalesce *result, answer *a)
{
	writer w;
	FILE *out = start(&w);
	for (size_t i = 0; i < pfa_coalesce_suspect_count(result); i++)
		fprintf(out, "%s\n", pfa_coalesce_suspect_at(result, i)->reason);
	for (size_t i = 0; i < pfa_coalesce_unusable_count(result); i++)
		fprintf(out, "%s\n", pfa_coalesce_unusable_at(result, i)->reason);
	a->reasons = finish(&w);

	out = start(&w);
	for (size_t i = 0; i < pfa_coalesce_note_count(result); i++) {
		const pfa_coalesce_note *note = pfa_coalesce_note_at(result, i);
		fprintf(out, "%s: %s = %" PRIu64 "\n", note->ranks->text, note->text, note->value);
	}
	a->notes = finish(&w);

	out = start(&w);
	for (size_t i = 0; i < pfa_warnings_count(pfa_coalesce_warnings(result)); i++)
		fprintf(out, "%s\n", pfa_warnings_at(pfa_coalesce_warnings(result), i));
	a->warnings = finish(&w);
}

answer answer_of(pfa_ctx *ctx, pfa_status status, pfa_coalesce *result)
{
	if (status != PFA_OK) {
		assert_null(result);
		const char *message = text_of("%s", pfa_ctx_error_message(ctx));
		return (answer){status, "refused", message, "", "", "", message};
	}
	answer a = {status, outline_of(result),
		    text_of("%s", pfa_coalesce_get_summary(result)->verdict), stacks_of(result)};
	describe(result, &a);
	pfa_coalesce_free(result);
	return a;
}

answer coalesce_dumps(const dump *dumps, const pfa_coalesce_opts *opts)
{
	pfa_ctx *ctx = pfa_ctx_new();
	pfa_input *inputs[64];
	size_t count = 0;
	for (; dumps[count].name; count++) {
		const dump *d = &dumps[count];
		assert_true(count < COUNT(inputs));
		assert_ok(ctx, d->text ? pfa_input_from_memory(ctx, d->text, strlen(d->text),
							       d->name, &inputs[count])
				       : pfa_input_from_path(ctx, d->name, &inputs[count]));
	}
	pfa_coalesce *result = NULL;
	pfa_status status = pfa_coalesce_run(ctx, inputs, count, opts, &result);
	while (count > 0)
		pfa_input_free(inputs[--count]);
	answer a = answer_of(ctx, status, result);
	pfa_ctx_free(ctx);
	return a;
}

answer coalesce_path(const char *path, const pfa_coalesce_opts *opts)
{
	return coalesce_dumps(DUMPS({path, NULL}), opts);
}

answer coalesce_ranks(const char *const *texts, const pfa_coalesce_opts *opts)
{
	dump dumps[64] = {0};
	for (size_t i = 0; texts[i] && i + 1 < COUNT(dumps); i++)
		dumps[i] = (dump){text_of("rank%zu", i), texts[i]};
	return coalesce_dumps(dumps, opts);
}

answer coalesce_log(const char *text)
{
	return coalesce_dumps(DUMPS({"job.log", text}), NULL);
}

const char *backtrace_of(const char *calls)
{
	writer w;
	FILE *out = start(&w);
	const char *end = calls + strlen(calls);
	for (int number = 0; end > calls; number++) {
		const char *space = memrchr(calls, ' ', (size_t)(end - calls));
		const char *call = space ? space + 1 : calls;
		const char *colon = memchr(call, ':', (size_t)(end - call));
		fprintf(out, "#%-2d 0x0000000000401%03x in %.*s ", number, number,
			(int)((colon ? colon : end) - call), call);
		if (colon)
			fprintf(out, "(n=%d) at src/app.c%.*s\n", number, (int)(end - colon),
				colon);
		else
			fputs("() from /lib/libother.so.1\n", out);
		end = space ? space : calls;
	}
	return finish(&w);
}

const char *with_prefix(const char *prefix, const char *lines)
{
	writer w;
	FILE *out = start(&w);
	for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
		fprintf(out, "%s%.*s\n", prefix, (int)(end - lines), lines);
	return finish(&w);
}

const char *fixture_text(const char *relative)
{
	return read_file(fixture(text_of("rank/%s", relative)), NULL);
}

/* A case's right result, and words that its reasons or warnings must hold. */
typedef struct known_case {
	const char *name, *outline, *words;
} known_case;

#define RANK_5 "suspects 5; classes 0-4,6-7 | 5"
#define RANK_2 "suspects 2; classes 0-1,3-7 | 2"
#define RING "suspects 4 | 3; classes 0-2,5-7 | 4 | 3"
#define MUTEX "suspects 6; classes 0-5,7 | 6"

static const known_case known_cases[] = {
	{"eu_cxx", RANK_2, "Waits in MPI_Bcast"},
	{"eu_mutex", MUTEX, "is in flusher"},
	{"eu_recv_barrier", RANK_5, "Waits in MPI_Recv"},
	{"eu_ring", RING, "load_block (ring.c:9)"},
	{"eu_stripped", RANK_5, "Waits in MPI_Recv"},
	{"faulthandler_straggler", RANK_5, "In next_batch"},
	{"gdb_cxx", RANK_2, "wait in MPI_Allreduce"},
	{"gdb_cxx_terminal", RANK_2, "Waits in MPI_Bcast"},
	{"gdb_mutex", MUTEX, "is in flusher"},
	{"gdb_polling", RANK_5, "Waits in MPI_Recv"},
	{"gdb_recv_barrier", RANK_5, "7 others wait in MPI_Barrier"},
	{"gdb_ring", RING, "It may only be waiting for rank 4"},
	{"gdb_spin", "suspects 3; classes 0-2,4-7 | 3", "in solve"},
	{"mixed_dead_rank", "suspects 5; classes 0-2,4 | 5; unusable 3,6-7", "dead"},
	{"pyspy_json", RANK_5, "In next_batch"},
	{"pyspy_locals", RANK_5, "In next_batch"},
	{"pyspy_native", RANK_5, "In next_batch"},
	{"pyspy_straggler", RANK_5, "In next_batch"},
	{"pyspy_subprocesses",
	 "suspects <dump.txt 19930>; classes <dump.txt 19922>,<dump.txt 19923>,<dump.txt 19925>,"
	 "<dump.txt 19926>,<dump.txt 19929>,<dump.txt 19934>,<dump.txt 19935> | <dump.txt 19930>",
	 "pid 19915 started the others"},
	{"roc_all_unknown", "suspects 2; classes 0-1,3 | 2", "rocshmem_putmem"},
	{"roc_bad_param", "suspects 1; classes 0,2-3 | 1", "Differing parameter(s): nelems"},
	{"roc_bad_wg", "suspects 2; classes 0-1,3 | 2", "WG (0,0,0) — non-collective"},
	{"roc_basic", RANK_5, "NIC"},
	{"roc_colour", RANK_5, "Waits in rocshmem_putmem"},
	{"roc_failed_dumps", "suspects 4 | 3 | 7 | 6 | 5; classes 0-2; unusable 4 | 3 | 7 | 6 | 5",
	 "within 120s"},
	{"roc_frame0_address", "classes 0-3", NULL},
	{"roc_hint_weight", "suspects 6 | 7; classes 0-5 | 6 | 7", "rocshmem_putmem_wg"},
	{"roc_lane_issue", "suspects 1; classes 0-2", "lane parameter mismatch"},
	{"roc_missing", "suspects 3,6; classes 0-2,4-5,7; missing 3,6", "Missing"},
	{"roc_mixed_unknown", "suspects 2; classes 0-1,<peunknown_pid_142900.txt 142900> | 2",
	 "NIC"},
	{"roc_no_gpu", "suspects 1; classes 0,2-3; unusable 1", "no GPU kernel"},
	{"roc_old_layout", RANK_2, "Waits in rocshmem_sync_all_wg"},
	{"roc_one_rank", "classes 0", NULL},
	{"roc_poll_jitter", "classes 0-3", NULL},
	{"roc_qualified", RANK_5, "Waits in rocshmem_putmem"},
	{"roc_real_args", RANK_5, "Waits in rocshmem_putmem"},
	{"roc_stats_only", "suspects 2; classes 0-3", "barrier_all_wg is 1 behind"},
	{"roc_stray_name", "classes 0-2", "pe1_pid_142894.old.txt (pid 142894) is not"},
	{"roc_two_jobs", "classes 0-3", "pe1_pid_892301.txt (pid 892301) is not"},
	{"srun_label", "suspects 2; classes 0-1,3-11 | 2", "In write_shard"},
	{"tagged_faulthandler", RANK_2, "In write_shard"},
	{"tagged_gdb", RANK_5, "Waits in MPI_Recv"},
	{"untagged_faulthandler", "refused", "ranks cannot be told apart"},
};

size_t check_known_cases(const char *directory)
{
	size_t found = 0;
	for (size_t i = 0; i < COUNT(known_cases); i++) {
		const known_case *known = &known_cases[i];
		const char *path = text_of("%s/%s", directory, known->name);
		if (access(path, F_OK) != 0)
			continue;
		answer a = coalesce_path(path, NULL);
		assert_string_equal(text_of("%s: %s", known->name, a.outline),
				    text_of("%s: %s", known->name, known->outline));
		const char *said = text_of("%s%s", a.reasons, a.warnings);
		if (known->words)
			assert_contains(said, known->words);
		else
			assert_string_equal(said, "");
		found++;
	}
	return found;
}
