/* The two reports of one process: each rule, the ways that text is saved, and files cut short. */
#include "um/checking.h"

#include <math.h>
#include <string.h>

static const char *sound_text(void)
{
	return read_file(fixture("um/edge-values/unified_memory-41204.txt"), NULL);
}

static const char *sound_json(void)
{
	return read_file(fixture("um/edge-values/unified_memory-41204.json"), NULL);
}

static pfa_umcheck *check_texts(const char *text, const char *json)
{
	return check_bytes(of_text(text), of_text(json), NO_TRACE);
}

typedef struct edit {
	const char *old, *new, *rules;
} edit;

static void text_edits_break_their_rules(void **state)
{
	(void)state;
	static const edit edits[] = {
		{"==41204==", "Run of Monday\n\n==41204==", ""},
		{"173.4062MB", "173.4063MB", ""},
		{"173.4062MB", "173.4064MB", "mismatch-value"},
		{"819B", "820B", "mismatch-value"},
		{"850ns", "850us", "mismatch-value"},
		{"4.0000KB", "0.0000GB", "mismatch-value"},
		{"3.22 GB/s", "3.23 GB/s", "mismatch-value"},
		{"==41204== ", "", "text-banner?"},
		{"profiling result", "result", "text-header"},
		{"Total Page Faults", "Faults", "text-unknown-line? text-header mismatch-faults"},
		{"Migration Throughput  ", "", "text-header"},
		{"Migration Throughput", "Bandwidth", "legacy-names?"},
		{"850ns", "850", "text-syntax"},
		{"850ns", "nanns", "text-syntax"},
		{"0.00 GB/s", "0.00 MB/s", "text-syntax"},
		{"        2  ", "       -2  ", "text-syntax"},
		{"Host To Device", "Host To Gpu", "text-syntax mismatch-row"},
		{"Device To Host", "Host To Device", "text-syntax mismatch-row"},
		{"(3)\"", "(three)\"", "text-syntax mismatch-device"},
		{"(3)\"", "(4)\"", "mismatch-device mismatch-device"},
		{"(3)\"", "(2)\"", "device-duplicate mismatch-device"},
		{"GPU 3", "GPU 4", "mismatch-name"},
		{"GPU 3", "GPU \xe9", "file-encoding"},
		{"Faults: 3", "Faults: 3.0", "text-syntax"},
		{"Faults: 3", "Faults: 3\n Total Page Faults: 3", "text-syntax"},
		{"Faults: 3", "Faults: 3\n1 1B 1B 1B 1B 1ns 1.00 GB/s Host To Device",
		 "text-syntax"},
		{"Faults: 3", "Faults: 3\n==7== Unified Memory profiling result:", "text-syntax"},
		{"Faults: 3", "Faults: 3\n Thrashes: 0", "text-unknown-line?"},
		{"Device To Device\n\n Total",
		 "Device To Device\n1 1B 1B 1B 1B 1ns 1.00 GB/s Device To Host\n Total",
		 "mismatch-row"},
		{"   Prefetch:                2\n", "", "mismatch-trigger"},
	};
	for (const edit *e = edits; e < edits + COUNT(edits); e++)
		assert_rules(check_texts(replaced(sound_text(), e->old, e->new), sound_json()),
			     e->rules);
}

static void json_edits_break_their_rules(void **state)
{
	(void)state;
	static const edit edits[] = {
		{"\"devices\"", "\"version\": [99999999999999999999, \"\\\"1\"], \"devices\"", ""},
		{"819.2", "819.209", ""},
		{"819.2", "819.22", "bucket-average"},
		{"4096.0", "4096", ""},
		{"4096.0", "4.096e3", ""},
		{"4096.0", "NaN", "json-syntax"},
		{"4096.0", "1e999", "json-syntax"},
		{"4096.0", "-4096.0", "json-range"},
		{"4096.0", "\"4096\"", "json-type"},
		{"\"count\": 5", "\"count\": 5.0", "json-type"},
		{"\"count\": 5", "\"count\": 4, \"count\": 5", "json-duplicate-key?"},
		{"\"count\": 5", "\"count\": -99999999999999999999", "json-range"},
		{"\"count\": 5", "\"count\": \"\\u00005\"", "json-type"},
		{"\"max_size_bytes\": 4096", "\"max_size_bytes\": 4097",
		 "bucket-min-max mismatch-value"},
		{"\"min_size_bytes\": 1073741724", "\"min_size_bytes\": 1073741774",
		 "bucket-total mismatch-value"},
		{"\"total_time_ns\": 0", "\"total_time_ns\": 18446744073709551615",
		 "json-range mismatch-value"},
		{"\"migration_throughput_gbps\": 0.0", "\"migration_throughput_gbps\": 1",
		 "bucket-throughput mismatch-value"},
		{"migration_throughput_gbps", "bandwidth_gbps", "legacy-names?"},
		{"\"device_id\": 2", "\"device_id\": 4294967296", "json-range"},
		{"\"device_id\": 2", "\"device_id\": 9",
		 "device-order? mismatch-device mismatch-device"},
		{"\"GPU 3 (via CPU 0)\"", "18446744073709551616", "json-type"},
		{"\"device_name\"", "\"name\"", "json-missing"},
		{"\"device_to_host\"", "\"d2h\"", "json-missing"},
		{"\"summary\"", "\"totals\"", "json-missing"},
		{"\"devices\"", "\"gpus\"", "json-missing"},
		{"\"unknown\"", "\"other\"", "json-missing"},
		{"true", "1", "json-type"},
		{"\"gpu_page_fault\": 7", "\"gpu_page_fault\": 3", "trigger-sum? mismatch-trigger"},
		{"GPU 3", "GPU \xe9", "file-encoding"},
	};
	for (const edit *e = edits; e < edits + COUNT(edits); e++)
		assert_rules(check_texts(sound_text(), replaced(sound_json(), e->old, e->new)),
			     e->rules);
	assert_rules(check_texts(sound_text(), "7"), "json-type");
}

static void a_finding_says_where_and_what(void **state)
{
	(void)state;
	pfa_umcheck *check =
		check_texts(replaced(sound_text(), "5.0000ms", "5.1000ms"), sound_json());
	const pfa_umcheck_finding *finding = pfa_umcheck_finding_at(check, 0);
	assert_string_equal(finding->file, "text");
	assert_int_equal(finding->line, 10);
	assert_int_equal(finding->stage, PFA_UMCHECK_STAGE_AGREEMENT);
	assert_string_equal(finding->json_path,
			    "$.devices[1].migrations.host_to_device.total_time_ns");
	assert_string_equal(finding->expected, "5.0000ms");
	assert_string_equal(finding->found, "5.1000ms");
	assert_null(pfa_umcheck_finding_at(check, 1));
	assert_int_equal(pfa_umcheck_get_totals(check, PFA_UMCHECK_ALL)->processes, 0);
	pfa_umcheck_free(check);
}

static void a_report_of_nothing_is_an_error(void **state)
{
	(void)state;
	assert_rules(check_texts(fault_only_text(1, 0), fault_only_json(0)),
		     "report-empty report-empty");
}

static void nvprof_is_named(void **state)
{
	(void)state;
	const char *table =
		"==77== Unified Memory profiling result:\n"
		"Device \"Tesla T4 (0)\"\n"
		"   Count  Avg Size  Min Size  Max Size  Total Size  Total Time  Name\n"
		"      48  170.67KB  4.0000KB  0.9961MB  8.000000MB  803.1360us  Host To Device\n"
		"      12         -         -         -           -  2.461216ms  Gpu page fault "
		"groups\n"
		"Total CPU Page faults: 36\n";
	assert_rules(check_texts(table, sound_json()), "text-nvprof text-header");
	const char *no_table =
		"==77== Unified Memory profiling result:\nTotal CPU Page faults: 36\n";
	assert_rules(check_texts(no_table, sound_json()), "text-nvprof text-header");
}

static bytes as_windows_saves(const char *text, bool wide)
{
	bytes out = wide ? RAW("\xff\xfe") : RAW("\xef\xbb\xbf");
	for (const char *at = text; *at; at++) {
		if (*at == '\n')
			out = JOIN(out, (bytes){(const uint8_t *)"\r", 1U + wide});
		out = JOIN(out, (bytes){(const uint8_t[]){(uint8_t)*at, 0}, 1U + wide});
	}
	return out;
}

static void saved_copies_are_read_alike(void **state)
{
	(void)state;
	const char *wrong = replaced(sound_text(), "999ns", "998ns");
	for (int wide = 0; wide < 2; wide++) {
		bytes json = as_windows_saves(sound_json(), wide);
		assert_rules(check_bytes(as_windows_saves(sound_text(), wide), json, NO_TRACE), "");
		assert_rules(check_bytes(as_windows_saves(wrong, wide), json, NO_TRACE),
			     "mismatch-value");
	}
	bytes text = gzipped(of_text(sound_text())), json = gzipped(of_text(sound_json()));
	assert_rules(check_bytes(text, json, NO_TRACE), "");
	text.size--;
	json.size--;
	assert_rules(check_bytes(text, json, NO_TRACE), "file-unreadable file-unreadable");
}

static void no_break_spaces_are_named(void **state)
{
	(void)state;
	pfa_umcheck *check =
		check_texts(replaced(sound_text(), " 850ns", "\302\240850ns"), sound_json());
	assert_contains(pfa_umcheck_finding_at(check, 0)->message, "no-break spaces");
	assert_rules(check, "text-syntax");
}

static void every_cut_of_a_report_fails(void **state)
{
	(void)state;
	bytes text = of_text(sound_text()), json = of_text(sound_json());
	/* The text is whole without its last line end. */
	for (size_t size = 0; size < text.size - 1 + json.size; size++) {
		bool in_text = size < text.size - 1;
		pfa_umcheck *check = check_bytes(
			(bytes){text.data, in_text ? size : text.size},
			(bytes){json.data, in_text ? json.size : size - (text.size - 1)}, NO_TRACE);
		if (pfa_umcheck_passed(check))
			fail_msg("cut %zu passes", size);
		pfa_umcheck_free(check);
	}
}

static void a_flood_of_findings_is_capped_but_still_fails(void **state)
{
	(void)state;
	bytes text =
		JOIN(of_text(sound_text()), repeated(RAW("noise\n"), 1500), RAW("Prefetch: 2\n"));
	pfa_umcheck *check = check_bytes(text, of_text(sound_json()), NO_TRACE);
	assert_int_equal(pfa_umcheck_finding_count(check), 1001);
	const pfa_umcheck_finding *last = pfa_umcheck_finding_at(check, 1000);
	assert_string_equal(last->rule, "findings-omitted");
	assert_string_equal(last->found, "1501");
	assert_false(pfa_umcheck_passed(check));
	pfa_umcheck_free(check);
}

static void the_figures_are_in_the_result(void **state)
{
	(void)state;
	pfa_umcheck *check = check_texts(sound_text(), sound_json());
	assert_int_equal(pfa_umcheck_process_at(check, 0)->pid, 41204);
	assert_int_equal(pfa_umcheck_device_count(check, 0), 2);
	const pfa_umcheck_device *device = pfa_umcheck_device_at(check, 0, 1);
	assert_int_equal(device->id, 3);
	assert_string_equal(device->name, "GPU 3 (via CPU 0)");
	assert_close(device->migrations[PFA_UMCHECK_DEVICE_TO_HOST].mean_size_bytes, NAN, 0);

	const pfa_umcheck_totals *totals = pfa_umcheck_get_totals(check, 0);
	const pfa_umcheck_bucket *peers = &totals->migrations[PFA_UMCHECK_DEVICE_TO_DEVICE];
	assert_int_equal(peers->count, 6);
	assert_int_equal(peers->total_size_bytes, 8192);
	assert_int_equal(peers->min_size_bytes, 0);
	assert_int_equal(peers->max_size_bytes, 4096);
	assert_close(peers->mean_size_bytes, 8192.0 / 6, 1e-12);
	assert_close(peers->throughput_gbps, 8192.0 / 999, 1e-12);
	assert_close(totals->trigger_shares[PFA_UMCHECK_TRIGGER_TTM_EVICTION], 0.2, 1e-12);

	assert_null(pfa_umcheck_device_at(check, 0, 2));
	assert_null(pfa_umcheck_get_totals(check, 1));
	assert_null(pfa_umcheck_process_at(check, 1));
	assert_null(pfa_umcheck_counter_at(check, 0, 0));
	pfa_umcheck_free(check);
}

/* The hints for one device that gets `count` migrations of `size` and sends `back` of them back. */
static const char *hints_for(unsigned count, unsigned back, unsigned size, const char *trigger)
{
	const char *buckets[3];
	for (size_t i = 0; i < 3; i++) {
		unsigned long long n = i == 0 ? count : i == 1 ? back : 0, each = n ? size : 0;
		buckets[i] = text_of(
			"{\"count\": %llu, \"total_size_bytes\": %llu, \"min_size_bytes\": %llu, "
			"\"max_size_bytes\": %llu, \"avg_size_bytes\": %llu, "
			"\"total_time_ns\": 0, \"migration_throughput_gbps\": 0}",
			n, n * each, each, each, each);
	}
	const char *device = text_of("[{\"device_id\": 1, \"device_name\": \"\", \"migrations\": {"
				     "\"host_to_device\": %s, \"device_to_host\": %s, "
				     "\"device_to_device\": %s}}]",
				     buckets[0], buckets[1], buckets[2]);
	const char *json = replaced(replaced(fault_only_json(1), "[]", device),
				    text_of("%s\": 0", trigger), text_of("%s\": 9999", trigger));
	pfa_umcheck *check = check_texts("", count ? json : replaced(json, "true", "false"));
	const char *names = "";
	for (size_t i = 0; pfa_umcheck_hint_at(check, i); i++)
		names = text_of("%s%s ", names, pfa_umcheck_hint_at(check, i)->name);
	pfa_umcheck_free(check);
	return names;
}

static void hints_keep_to_their_cut_offs(void **state)
{
	(void)state;
	assert_string_equal(hints_for(10, 0, 65536, "prefetch"), "");
	assert_string_equal(hints_for(10, 0, 65535, "prefetch"), "small-migrations ");
	assert_string_equal(hints_for(10, 0, 0, "cpu_page_fault"), "mostly-faults ");
	assert_string_equal(hints_for(10, 0, 1 << 20, "ttm_eviction"), "evictions ");
	assert_string_equal(hints_for(2048, 1024, 1 << 20, "prefetch"), "back-and-forth ");
	assert_string_equal(hints_for(2049, 1024, 1 << 20, "prefetch"), "");
	assert_string_equal(hints_for(1024, 1023, 1 << 20, "prefetch"), "");
	assert_string_equal(hints_for(0, 0, 0, "gpu_page_fault"), "fault-only xnack-off ");
}

static void bad_arguments_are_refused(void **state)
{
	(void)state;
	pfa_ctx *ctx = pfa_ctx_new();
	pfa_umcheck *check;
	pfa_input *memory;
	assert_ok(ctx, pfa_input_from_memory(ctx, "", 0, NULL, &memory));
	assert_status(ctx, pfa_umcheck_opts_new(ctx, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_umcheck_run(ctx, NULL, NULL, NULL, &check), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_umcheck_run(ctx, memory, NULL, NULL, &check), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_umcheck_run_pair(ctx, memory, NULL, NULL, NULL, &check),
		      PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_umcheck_run_traces(ctx, NULL, NULL, &check), PFA_ERR_ARGUMENT);
	assert_null(check);
	pfa_input_free(memory);
	pfa_ctx_free(ctx);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		UM_TEST(text_edits_break_their_rules),
		UM_TEST(json_edits_break_their_rules),
		UM_TEST(a_finding_says_where_and_what),
		UM_TEST(a_report_of_nothing_is_an_error),
		UM_TEST(nvprof_is_named),
		UM_TEST(saved_copies_are_read_alike),
		UM_TEST(no_break_spaces_are_named),
		UM_TEST(every_cut_of_a_report_fails),
		UM_TEST(a_flood_of_findings_is_capped_but_still_fails),
		UM_TEST(the_figures_are_in_the_result),
		UM_TEST(hints_keep_to_their_cut_offs),
		UM_TEST(bad_arguments_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
