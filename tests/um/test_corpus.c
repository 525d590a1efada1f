/* The corpus: planted cases, two real traces, and the replaced script side by side. */
#include "um/checking.h"

#include <stdio.h>
#include <string.h>

/* Each of the script's lines is in our output too, in order. */
static void assert_has_lines_of(const char *ours, const char *theirs)
{
	for (const char *end; (end = strchr(theirs, '\n')); theirs = end + 1) {
		const char *line = text_of("%.*s\n", (int)(end - theirs), theirs);
		/* We sort the triggers by key, and an empty list of devices is no warning. */
		if (strstr(line, "Migration triggers: {'gpu") ||
		    strstr(line, "Warning: No devices"))
			continue;
		assert_contains(ours, line);
		ours = strstr(ours, line) + strlen(line);
	}
}

static void every_case_gets_its_exit_code(void **state)
{
	(void)state;
	const char *table = read_file(corpus("um/cases/expected.tsv"), NULL);
	size_t cases = 0;
	for (const char *row = strchr(table, '\n') + 1; *row;
	     row = strchr(row, '\n') + 1, cases++) {
		char name[64];
		int script_code, right_code;
		assert_int_equal(sscanf(row, "%63s %d %d", name, &script_code, &right_code), 3);
		const char *directory = quoted(corpus(text_of("um/cases/%s", name)));
		run_result ours = run("pfa-umcheck --output-dir %s", directory);
		assert_exit(ours, right_code);
		assert_string_equal(ours.err, "");
		if (script_code != right_code)
			continue;
		run_result theirs = run("/usr/bin/python3 %s --output-dir %s",
					quoted(corpus("um/reference.py")), directory);
		assert_exit(theirs, script_code);
		assert_has_lines_of(ours.out, theirs.out);
	}
	assert_true(cases >= 25);
}

static void a_real_compressed_trace_gives_its_counters(void **state)
{
	(void)state;
	pfa_umcheck *check =
		check_trace_alone(file_bytes(corpus("um/public/lynx_vital_timestamp.pftrace")));
	const pfa_umcheck_trace *trace = pfa_umcheck_trace_at(check, 0);
	assert_int_equal(trace->compressed_packets, 316);
	assert_int_equal(trace->packets, 225568);
	assert_int_equal(trace->inflated_bytes, 10820803);
	assert_int_equal(trace->descriptors, 121);
	assert_int_equal(trace->tracks, 66);
	assert_int_equal(trace->pid, 8986);
	assert_int_equal(trace->process_descriptors, 56);
	assert_int_equal(pfa_umcheck_counter_count(check, 0), 9);
	for (size_t i = 0; i < 9; i++) {
		assert_string_equal(pfa_umcheck_counter_at(check, 0, i)->name,
				    text_of("cpu%zu", i));
		assert_int_equal(pfa_umcheck_counter_at(check, 0, i)->samples, 1319);
	}
	assert_rules(check, "");
}

static void a_real_trace_of_service_packets_has_no_tracks(void **state)
{
	(void)state;
	pfa_umcheck *check =
		check_trace_alone(file_bytes(corpus("um/public/qml_no_tracks.pftrace")));
	assert_int_equal(pfa_umcheck_trace_at(check, 0)->packets, 23);
	assert_int_equal(pfa_umcheck_trace_at(check, 0)->tracks, 0);
	assert_rules(check, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		UM_TEST(every_case_gets_its_exit_code),
		UM_TEST(a_real_compressed_trace_gives_its_counters),
		UM_TEST(a_real_trace_of_service_packets_has_no_tracks),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
