/* A program written against release 1.0. It is never edited, and every later release must pass it.
 */
#include "support/testing.h"

#include <perfanalysis/ab_split.h>
#include <perfanalysis/profile_compare.h>
#include <perfanalysis/rank_coalesce.h>
#include <perfanalysis/simpleperf_argv.h>
#include <perfanalysis/um_validate.h>

static pfa_ctx *ctx;

static pfa_input *input_at(const char *relative)
{
	pfa_input *input = NULL;
	assert_ok(ctx, pfa_input_from_path(ctx, fixture(relative), &input));
	return input;
}

static void compares_profiles(void **state)
{
	(void)state;
	pfa_input *a = input_at("profile/go-cpu/base"), *b = input_at("profile/go-cpu/slow");
	pfa_compare *result = NULL;
	assert_ok(ctx, pfa_compare_run(ctx, &a, 1, &b, 1, NULL, &result));
	const pfa_compare_summary *summary = pfa_compare_get_summary(result);
	assert_string_equal(summary->unit, "nanoseconds");
	assert_int_equal(summary->basis, PFA_COMPARE_ABSOLUTE);
	assert_int_equal(summary->verdict, PFA_COMPARE_REGRESSED);
	assert_int_equal(pfa_compare_get_source(result, PFA_COMPARE_B)->runs, 10);
	assert_int_equal(pfa_compare_entry_count(result, PFA_COMPARE_A, PFA_COMPARE_TOP_FLAT), 20);
	const pfa_compare_function *first = pfa_compare_function_at(result, 0);
	assert_string_equal(first->name, "main.checksum");
	assert_int_equal(first->role, PFA_COMPARE_ROLE_CAUSE);
	assert_int_equal(first->flat.b.exact - first->flat.a.exact, 390000000);
	assert_true(first->flat.low > 0 && first->flat.p_adjusted < 0.05);
	int tripped = 0;
	assert_ok(ctx, pfa_compare_gate(ctx, result, 5, &tripped));
	assert_int_equal(tripped, 1);
	pfa_compare_free(result);
	pfa_input_free(a);
	pfa_input_free(b);
}

static void splits_a_log_as_it_arrives(void **state)
{
	(void)state;
	size_t size = 0;
	const char *log = read_file(fixture("ab/logs/15-generic-samples.log"), &size);
	pfa_absplit_reader *reader = NULL;
	pfa_absplit *result = NULL;
	assert_ok(ctx, pfa_absplit_reader_new(ctx, "log", NULL, &reader));
	assert_ok(ctx, pfa_absplit_reader_feed(ctx, reader, log, size));
	assert_ok(ctx, pfa_absplit_reader_finish(ctx, reader));
	assert_ok(ctx, pfa_absplit_reader_result(ctx, reader, &result));
	pfa_absplit_reader_free(reader);
	const pfa_absplit_effect *effect = pfa_absplit_effect_at(result, 0, 0, 0);
	assert_string_equal(effect->metric, "latency_ms");
	assert_close(effect->difference, -1.158333, 1e-6);
	assert_close(effect->low, -1.400879, 1e-6);
	assert_close(effect->percent, -5.5082, 1e-4);
	assert_int_equal(effect->verdict, PFA_ABSPLIT_BETTER);
	pfa_absplit_free(result);
}

static void checks_a_report(void **state)
{
	(void)state;
	pfa_input *sound = input_at("um/discrete"), *wrong = input_at("um/wrong-throughput");
	pfa_umcheck *result = NULL;
	assert_ok(ctx, pfa_umcheck_run(ctx, sound, NULL, NULL, &result));
	assert_true(pfa_umcheck_passed(result));
	assert_int_equal(pfa_umcheck_get_totals(result, PFA_UMCHECK_ALL)->page_faults, 14);
	pfa_umcheck_free(result);
	assert_ok(ctx, pfa_umcheck_run(ctx, wrong, NULL, NULL, &result));
	assert_false(pfa_umcheck_passed(result));
	assert_string_equal(pfa_umcheck_finding_at(result, 0)->rule, "bucket-throughput");
	pfa_umcheck_free(result);
	pfa_input_free(sound);
	pfa_input_free(wrong);
}

static void builds_a_command(void **state)
{
	(void)state;
	pfa_simpleperf_opts *opts = NULL;
	pfa_simpleperf_argv *command = NULL;
	assert_ok(ctx, pfa_simpleperf_opts_new(ctx, &opts));
	assert_status(ctx, pfa_simpleperf_argv_build(ctx, opts, &command), PFA_ERR_ARGUMENT);
	pfa_simpleperf_opts_set_target(opts, PFA_SIMPLEPERF_TARGET_THREAD);
	pfa_simpleperf_opts_set_tid(opts, 5678);
	pfa_simpleperf_opts_set_call_graph(opts, PFA_SIMPLEPERF_CALL_GRAPH_FP);
	assert_ok(ctx, pfa_simpleperf_opts_parse(ctx, opts, "frequency", "1000"));
	assert_ok(ctx, pfa_simpleperf_opts_set_output(ctx, opts, "my perf.data"));
	assert_ok(ctx, pfa_simpleperf_argv_build(ctx, opts, &command));
	assert_string_equal(pfa_simpleperf_argv_line(command),
			    "simpleperf record -t 5678 --call-graph fp -f 1000 -o 'my perf.data'");
	pfa_simpleperf_argv_free(command);
	pfa_simpleperf_opts_free(opts);
}

static void names_the_rank(void **state)
{
	(void)state;
	pfa_input *dumps = input_at("rank/gdb_ring"), *nothing = input_at("rank/no-such");
	pfa_coalesce *result = NULL;
	assert_status(ctx, pfa_coalesce_run(ctx, &nothing, 1, NULL, &result), PFA_ERR_IO);
	assert_ok(ctx, pfa_coalesce_run(ctx, &dumps, 1, NULL, &result));
	assert_int_equal(pfa_coalesce_get_summary(result)->compared->count, 8);
	assert_int_equal(pfa_coalesce_suspect_at(result, 0)->ranks->ranges[0].first, 4);
	assert_string_equal(pfa_coalesce_class_at(result, 0)->ranks->text, "0-2,5-7");
	assert_int_equal(pfa_warnings_count(pfa_coalesce_warnings(result)), 0);
	pfa_coalesce_free(result);
	pfa_input_free(dumps);
	pfa_input_free(nothing);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(compares_profiles), cmocka_unit_test(splits_a_log_as_it_arrives),
		cmocka_unit_test(checks_a_report),   cmocka_unit_test(builds_a_command),
		cmocka_unit_test(names_the_rank),
	};
	ctx = pfa_ctx_new();
	int failed = ctx ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
	pfa_ctx_free(ctx);
	return failed;
}
