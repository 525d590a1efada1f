/* Finding each process's files in a directory, and giving it its own trace. */
#include "um/checking.h"

#include <string.h>
#include <sys/stat.h>

/* Each process's trace by its base name, then the findings. */
static const char *matches_in(const char *directory)
{
	pfa_umcheck *check = check_directory(scratch(directory));
	const char *text = "";
	for (size_t i = 0; i < pfa_umcheck_process_count(check); i++) {
		const pfa_umcheck_trace *trace =
			pfa_umcheck_trace_at(check, pfa_umcheck_process_at(check, i)->trace);
		text = text_of("%s%s ", text, trace ? strrchr(trace->file, '/') + 1 : "-");
	}
	text = text_of("%s| %s", text, rules_of(check));
	pfa_umcheck_free(check);
	return text;
}

static void two_processes(const char *directory)
{
	write_fault_only(directory, 9, 2);
	write_fault_only(directory, 10, 3);
}

static void a_pid_in_the_name_picks_the_trace(void **state)
{
	(void)state;
	two_processes("pid");
	write_in("pid", "perfetto-trace-9.proto.gz", gzipped(faulting_process(9, 2)));
	write_in("pid", "perfetto-trace-10-0.pftrace",
		 JOIN(faulting_process(10, 3), throughput_of(10)));
	write_in("pid", "perfetto-trace-1.proto", process_track(1));
	write_in("pid", "merged.proto", RAW("never read"));
	assert_string_equal(
		matches_in("pid"),
		"perfetto-trace-9.proto.gz perfetto-trace-10-0.pftrace | trace-has-throughput");
	pfa_umcheck *check = check_directory(scratch("pid"));
	assert_int_equal(pfa_umcheck_trace_count(check), 2);
	assert_true(pfa_umcheck_process_at(check, 0)->passed);
	assert_false(pfa_umcheck_process_at(check, 1)->passed);
	pfa_umcheck_free(check);
}

static void a_rank_that_equals_a_pid_does_not_mislead(void **state)
{
	(void)state;
	two_processes("rank");
	write_in("rank", "perfetto-trace-0.proto", faulting_process(9, 2));
	write_in("rank", "perfetto-trace-9.proto", faulting_process(10, 3));
	write_in("rank", "merged.proto", JOIN(faulting_process(9, 2), faulting_process(10, 3)));
	assert_string_equal(matches_in("rank"), "perfetto-trace-0.proto perfetto-trace-9.proto | ");
}

static void the_merged_trace_serves_those_without_another(void **state)
{
	(void)state;
	two_processes("merged");
	write_in("merged", "perfetto-trace-9.proto", faulting_process(9, 2));
	write_in("merged", "merged.pftrace",
		 JOIN(faulting_process(9, 2), throughput_of(9), faulting_process(10, 3)));
	assert_string_equal(matches_in("merged"), "perfetto-trace-9.proto merged.pftrace | ");
}

static void the_only_trace_goes_to_the_only_process(void **state)
{
	(void)state;
	write_fault_only("only", 9, 2);
	write_in("only", "perfetto.proto", faulting_process(77, 2));
	assert_string_equal(matches_in("only"), "perfetto.proto | trace-pid?");
	write_in("only", "perfetto-trace.proto", faulting_process(78, 2));
	assert_string_equal(matches_in("only"), "perfetto-trace.proto | trace-pid?");
	write_fault_only("only", 10, 3);
	assert_string_equal(matches_in("only"), "- - | trace-skipped? trace-skipped?");
	write_in("only", "perfetto-trace-10.proto", faulting_process(79, 3));
	assert_string_equal(matches_in("only"),
			    "- perfetto-trace-10.proto | trace-skipped? trace-pid?");
}

static void of_several_attaches_the_best_fit_counts(void **state)
{
	(void)state;
	write_fault_only("attach", 9, 2);
	write_in("attach", "perfetto-trace-9-0.proto", RAW(""));
	write_in("attach", "perfetto-trace-9-1.proto",
		 JOIN(faulting_process(9, 2), throughput_of(9)));
	assert_string_equal(matches_in("attach"),
			    "perfetto-trace-9-1.proto | trace-ambiguous? trace-has-throughput");
	write_in("attach", "perfetto-trace-9-2.proto", faulting_process(9, 2));
	write_in("attach", "perfetto-trace-9-3.proto", faulting_process(9, 5));
	assert_string_equal(matches_in("attach"), "perfetto-trace-9-2.proto | trace-ambiguous?");
}

static void lone_and_renamed_files_are_reported(void **state)
{
	(void)state;
	write_in("lone", "unified_memory-1.txt", of_text(fault_only_text(5, 1)));
	write_in("lone", "unified_memory-1.json", of_text(fault_only_json(1)));
	write_in("lone", "unified_memory-1.json.gz", RAW("the plain file counts"));
	write_in("lone", "perfetto-trace-5.proto", faulting_process(5, 1));
	write_in("lone", "unified_memory-2.txt", of_text(fault_only_text(2, 1)));
	write_in("lone", "unified_memory-3.json", RAW("{"));
	write_in("lone", "notes.txt", RAW("not a report"));
	assert_string_equal(
		matches_in("lone"),
		"perfetto-trace-5.proto - - | text-pid? file-missing file-missing json-syntax");
}

static void a_fifo_or_directory_is_not_waited_for(void **state)
{
	(void)state;
	two_processes("odd");
	assert_int_equal(mkfifo(scratch("odd/perfetto-trace-9.proto"), 0600), 0);
	assert_int_equal(mkdir(scratch("odd/perfetto-trace-10.proto"), 0700), 0);
	assert_int_equal(mkfifo(scratch("odd/unified_memory-11.txt"), 0600), 0);
	assert_int_equal(mkdir(scratch("odd/unified_memory-11.json"), 0700), 0);
	assert_string_equal(matches_in("odd"),
			    "perfetto-trace-9.proto perfetto-trace-10.proto - | trace-skipped? "
			    "file-unreadable file-unreadable file-unreadable");
}

static void the_run_sums_sound_processes_by_device(void **state)
{
	(void)state;
	static const char *const stems[] = {"discrete/unified_memory-41201",
					    "edge-values/unified_memory-41204",
					    "wrong-throughput/unified_memory-41214"};
	for (size_t i = 0; i < 2 * COUNT(stems); i++) {
		const char *path =
			fixture(text_of("um/%s.%s", stems[i / 2], i % 2 ? "txt" : "json"));
		write_in("sum", strrchr(path, '/') + 1, file_bytes(path));
	}
	pfa_umcheck *check = check_directory(scratch("sum"));
	const pfa_umcheck_totals *totals = pfa_umcheck_get_totals(check, PFA_UMCHECK_ALL);
	assert_int_equal(totals->processes, 2);
	assert_int_equal(totals->page_faults, 14 + 3);
	assert_int_equal(totals->migrations[PFA_UMCHECK_HOST_TO_DEVICE].count, 13 + 2 + 1);
	assert_close(totals->trigger_shares[PFA_UMCHECK_TRIGGER_GPU_PAGE_FAULT], (12 + 7) / 36.0,
		     1e-12);
	assert_int_equal(pfa_umcheck_device_count(check, PFA_UMCHECK_ALL), 2);
	const pfa_umcheck_bucket *out = &pfa_umcheck_device_at(check, PFA_UMCHECK_ALL, 0)
						 ->migrations[PFA_UMCHECK_DEVICE_TO_HOST];
	assert_int_equal(out->count, 8 + 3);
	assert_int_equal(out->min_size_bytes, 4096);
	assert_int_equal(out->max_size_bytes, 1 << 30);
	assert_non_null(pfa_umcheck_get_totals(check, 2));
	pfa_umcheck_free(check);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		UM_TEST(a_pid_in_the_name_picks_the_trace),
		UM_TEST(a_rank_that_equals_a_pid_does_not_mislead),
		UM_TEST(the_merged_trace_serves_those_without_another),
		UM_TEST(the_only_trace_goes_to_the_only_process),
		UM_TEST(of_several_attaches_the_best_fit_counts),
		UM_TEST(lone_and_renamed_files_are_reported),
		UM_TEST(a_fifo_or_directory_is_not_waited_for),
		UM_TEST(the_run_sums_sound_processes_by_device),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
