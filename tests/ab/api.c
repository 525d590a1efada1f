/* The statistics, the gate, the options and the incremental reader. */
#include "support.h"
#include "walk.h"

static const double worked[] = {20.0, 19.2, 20.6, 19.4, 20.9, 20.1, 21.5, 20.3, 21.6, 20.9};
static const char ten_phases[] = "ABABABABAB";

static void the_worked_example_comes_out(void **state)
{
	(void)state;
	analyse(sample_log(ten_phases, worked));
	const pfa_absplit_effect *e = effect_of("x", "B");
	assert_int_equal(e->df, 5);
	assert_close(e->difference, -1.158333, 1e-6);
	assert_close(e->se, 0.094355, 1e-6);
	assert_close(e->low, -1.400879, 1e-6);
	assert_close(e->high_percent, -0.915787 / 0.21029167, 1e-6);
	assert_close(e->p * 1e5, 6.3469, 1e-5);
	assert_close(e->detectable, 0.329309, 1e-6);
	assert_int_equal(e->verdict, PFA_ABSPLIT_BETTER);
	assert_string_equal(warnings(), "");

	pfa_absplit_opts_set_target_percent(opts, 1);
	assert_ok(ctx, pfa_absplit_opts_add_higher_is_better(ctx, opts, "x"));
	analyse(sample_log(ten_phases, worked));
	assert_close(effect_of("x", "B")->phases_needed, 25, 0);
	assert_int_equal(pfa_absplit_arm_at(split, 0, 1)->verdict, PFA_ABSPLIT_WORSE);
	assert_ok(ctx, pfa_absplit_opts_set_baseline(ctx, opts, "B"));
	analyse(sample_log(ten_phases, worked));
	assert_close(effect_of("x", "A")->difference, 1.158333, 1e-6);
}

/* The share of seeded runs whose interval for arm B holds the true effect. */
static double coverage(const char *arms, double drift, uint64_t seed)
{
	enum {
		RUNS = 1500
	};
	int covered = 0;
	for (int i = 0; i < RUNS; i++) {
		double values[32];
		for (size_t k = 0; arms[k]; k++)
			values[k] = 100 + 1.5 * (arms[k] - 'A') + drift * (double)k +
				    random_normal(&seed);
		analyse(sample_log(arms, values));
		covered += effect_of("x", "B")->low <= 1.5 && 1.5 <= effect_of("x", "B")->high;
	}
	return (double)covered / RUNS;
}

static void intervals_cover_the_truth(void **state)
{
	(void)state;
	static const char *const designs[] = {"ABAB", ten_phases, "ABABABABABABABABABAB",
					      "ABCBCACABABC"};
	for (size_t i = 0; i < COUNT(designs); i++) {
		for (int drift = 0; drift <= 1; drift++) {
			double share = coverage(designs[i], drift, 2 * i + (size_t)drift + 1);
			print_message("# %s, drift %d: %.1f%%\n", designs[i], drift, 100 * share);
			assert_true(share >= 0.93 && share <= 0.97);
		}
	}
}

static void holm_covers_all_tests_but_the_mirror(void **state)
{
	(void)state;
	analyse_fixture("ab/logs/06-three-arms.log");
	const pfa_absplit_effect *family[6];
	for (size_t i = 0; i < COUNT(family); i++)
		family[i] = pfa_absplit_effect_at(split, 0, 1 + i / 2, i % 2);
	for (size_t i = 0; i < COUNT(family); i++) {
		double expected = 0;
		for (size_t j = 0; j < COUNT(family); j++) {
			double not_below = 0;
			for (size_t k = 0; k < COUNT(family); k++)
				not_below += family[k]->p >= family[j]->p;
			if (family[j]->p <= family[i]->p)
				expected = fmax(expected, fmin(1, not_below * family[j]->p));
		}
		assert_close(family[i]->p_adjusted / expected, 1, 1e-12);
	}
	assert_close(effect_of("presents/10s", "C")->p_adjusted /
			     effect_of("frame ms", "C")->p_adjusted,
		     1, 1e-12);
	assert_int_equal(effect_of("presents/10s", "C")->verdict, PFA_ABSPLIT_WORSE);
	assert_int_equal(pfa_absplit_arm_at(split, 0, 1)->verdict, PFA_ABSPLIT_UNCLEAR);
}

static void an_outlier_is_named_and_can_be_skipped(void **state)
{
	(void)state;
	double values[COUNT(worked)];
	memcpy(values, worked, sizeof(values));
	values[7] += 9;
	analyse(sample_log(ten_phases, values));
	for (size_t i = 0; i < COUNT(values); i++)
		assert_int_equal(pfa_absplit_value_at(split, 0, 0, i)->outlier, i == 7);
	assert_int_equal(effect_of("x", "B")->verdict, PFA_ABSPLIT_UNCLEAR);

	assert_ok(ctx, pfa_absplit_opts_add_skipped_phase(ctx, opts, 70));
	assert_ok(ctx, pfa_absplit_opts_add_skipped_phase(ctx, opts, 7));
	analyse(sample_log(ten_phases, values));
	assert_true(phase_at(7)->skipped);
	assert_int_equal(effect_of("x", "B")->n, 9);
	assert_int_equal(effect_of("x", "B")->verdict, PFA_ABSPLIT_BETTER);
	assert_close(pfa_absplit_mean_at(split, 0, 0, 0)->arm_mean, 19.9, 1e-12);
	assert_contains(warnings(), "there is no phase 70 to skip");
}

static void weak_runs_say_why(void **state)
{
	(void)state;
	const struct {
		const char *arms;
		const double *values;
		size_t effects;
		const char *note;
	} runs[] = {
		{"AB", worked, 0, "too few complete phases"},
		{"AAA", worked, 0, "only the baseline"},
		{"ABA", worked, 1, "too few phases to measure the noise"},
		{"ABAB", (double[]){16.6, 33.3, 16.6, 33.3}, 1, "no noise"},
		{"ABAB", (double[]){1e300, -1e300, 1e200, 1}, 0, "overflow"},
		{"AAAAABBBBB", worked, 0, "cannot be told from drift"},
	};
	for (size_t i = 0; i < COUNT(runs); i++) {
		const pfa_absplit_effect *worst = NULL;
		int tripped = 0;
		analyse(sample_log(runs[i].arms, runs[i].values));
		assert_contains(metric_named("x")->note, runs[i].note);
		assert_int_equal(pfa_absplit_effect_count(split, 0, 0), runs[i].effects);
		assert_true(!runs[i].effects || isnan(effect_of("x", "B")->p));
		assert_status(ctx, pfa_absplit_gate(ctx, split, 0, 1, &worst, &tripped),
			      PFA_ERR_NO_DATA);
	}
	analyse(sample_log("ABAB", (double[]){100, 120, 100, 120}));
	assert_contains(warnings(), "x changes by exactly +20 in arm B");
}

static void the_gate_needs_significance_and_size(void **state)
{
	(void)state;
	const pfa_absplit_effect *worst = NULL;
	int tripped = 0;
	analyse(sample_log("BABABABABA", worked));
	assert_ok(ctx, pfa_absplit_gate(ctx, split, 0, 5, &worst, &tripped));
	assert_ptr_equal(worst, effect_of("x", "B"));
	assert_int_equal(tripped, 1);
	assert_ok(ctx, pfa_absplit_gate(ctx, split, PFA_ABSPLIT_ALL_RUNS, 6, &worst, &tripped));
	assert_null(worst);
	assert_status(ctx, pfa_absplit_gate(ctx, split, 1, 5, &worst, &tripped), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_gate(ctx, split, 0, NAN, &worst, &tripped),
		      PFA_ERR_ARGUMENT);

	/* A level below 0 has no percentage, but can still worsen. */
	analyse(sample_log("ABABAB", (double[]){-10, -5, -10.1, -5.2, -9.9, -5}));
	assert_ok(ctx, pfa_absplit_gate(ctx, split, 0, 40, &worst, &tripped));
	assert_true(worst && isnan(worst->percent));

	/* The faster arm drains more in 10 s, but no more for each frame. */
	analyse_fixture("ab/logs/01-ordinary.log");
	assert_int_equal(effect_of("drain ms/report", "B")->verdict, PFA_ABSPLIT_WORSE);
	assert_string_equal(metric_named("drain ms/report")->judged_by, "drain ms/frame");
	assert_ok(ctx, pfa_absplit_gate(ctx, split, 0, 0, &worst, &tripped));
	assert_null(worst);
	assert_ok(ctx, pfa_absplit_opts_add_metric(ctx, opts, "drain ms/report"));
	assert_ok(ctx, pfa_absplit_opts_add_metric(ctx, opts, "typo"));
	analyse_fixture("ab/logs/01-ordinary.log");
	assert_ok(ctx, pfa_absplit_gate(ctx, split, 0, 0, &worst, &tripped));
	assert_non_null(worst);
	assert_contains(warnings(), "there is no metric 'typo'");
}

/* Four phases in which "x" is noisy and unchanged, and arm B's "cap" is a constant. */
#define CAPPED_RUN(cap)                                          \
	"[ab] phase A 0 begins\n[ab] sample x=10 cap=16\n"       \
	"[ab] phase B 1 begins\n[ab] sample x=11 cap=" #cap "\n" \
	"[ab] phase A 2 begins\n[ab] sample x=12 cap=16\n"       \
	"[ab] phase B 3 begins\n[ab] sample x=10 cap=" #cap "\n[ab] end\n"
#define FALSE_START "[ab] phase A 0 begins\n[ab] sample x=10\n"

static void the_gate_passes_only_what_it_could_test(void **state)
{
	(void)state;
	const struct {
		const char *log;
		double percent;
		/* NULL for a pass. */
		const char *error;
	} cases[] = {
		{CAPPED_RUN(16), 0, NULL},
		{CAPPED_RUN(8), 5, NULL},
		{CAPPED_RUN(32), 101, NULL},
		{CAPPED_RUN(32), 99, "cannot judge cap: arm B worsens it by exactly +16"},
		{FALSE_START CAPPED_RUN(16), 5, NULL},
		{CAPPED_RUN(16) FALSE_START, 5, "nothing to judge in run 2"},
		{CAPPED_RUN(16) "[ab] phase C 4 begins\n", 5, NULL},
		{CAPPED_RUN(16) "[ab] phase C 4 begins\n[ab] end\n", 5, "cannot judge arm C"},
	};
	for (size_t i = 0; i < COUNT(cases); i++) {
		int tripped = -1;
		analyse(cases[i].log);
		assert_status(ctx,
			      pfa_absplit_gate(ctx, split, PFA_ABSPLIT_ALL_RUNS, cases[i].percent,
					       NULL, &tripped),
			      cases[i].error ? PFA_ERR_NO_DATA : PFA_OK);
		assert_int_equal(tripped, cases[i].error != NULL);
		if (cases[i].error)
			assert_contains(pfa_ctx_error_message(ctx), cases[i].error);
	}
}

static void bad_options_are_refused(void **state)
{
	(void)state;
	const char *log = sample_log(ten_phases, worked);
	assert_status(ctx, pfa_absplit_opts_add_program(ctx, opts, "1000"), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_opts_add_program(ctx, opts, "0xg"), PFA_ERR_ARGUMENT);
	assert_ok(ctx, pfa_absplit_opts_set_baseline(ctx, opts, "C"));
	expect_failure(log, PFA_ERR_NO_DATA, "no arm 'C' to be the baseline; the arms are A, B");
	analyse(text_of("%s[ab] phase C 0 begins\n", log));
	assert_contains(warnings(), "run 1: there is no arm C to compare with");
	pfa_absplit_opts_set_classic(opts, 1);
	expect_failure(log, PFA_ERR_ARGUMENT, "classic mode");
	assert_ok(ctx, pfa_absplit_opts_add_arm(ctx, opts, "A"));
	expect_failure(log, PFA_ERR_ARGUMENT, "needs a period");
	pfa_absplit_opts_set_period(opts, 1);
	pfa_absplit_opts_set_settle(opts, 1);
	expect_failure(log, PFA_ERR_ARGUMENT, "shorter than the period");
	assert_ok(ctx, pfa_absplit_opts_set_arm_column(ctx, opts, "arm"));
	expect_failure(log, PFA_ERR_ARGUMENT, "only one of them");
	pfa_absplit_opts_set_decimal_mark(opts, ';');
	expect_failure(log, PFA_ERR_ARGUMENT, "a dot or a comma");
	pfa_absplit_opts_set_period(opts, NAN);
	expect_failure(log, PFA_ERR_ARGUMENT, "must be finite");
	reset_options();
	assert_ok(ctx, pfa_absplit_opts_add_class(ctx, opts, "gputime"));
	expect_failure(log, PFA_ERR_ARGUMENT, "not a command class");
}

static void nulls_and_positions_past_the_end_are_safe(void **state)
{
	(void)state;
	pfa_absplit *none = NULL;
	assert_status(ctx, pfa_absplit_opts_new(ctx, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_opts_add_program(ctx, opts, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_opts_set_baseline(ctx, NULL, "A"), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_opts_add_skipped_phase(ctx, NULL, 1), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_run(ctx, NULL, NULL, &none), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_reader_new(ctx, NULL, NULL, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_reader_feed(ctx, NULL, "", 0), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_reader_finish(ctx, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_reader_result(ctx, NULL, &none), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_absplit_gate(ctx, NULL, 0, 0, NULL, NULL), PFA_ERR_ARGUMENT);
	analyse(sample_log(ten_phases, worked));
	assert_null(pfa_absplit_run_at(split, 1));
	assert_null(pfa_absplit_arm_at(split, 1, 0));
	assert_null(pfa_absplit_phase_at(split, 0, 10));
	assert_null(pfa_absplit_metric_at(split, 0, 1));
	assert_null(pfa_absplit_mean_at(split, 0, 1, 0));
	assert_null(pfa_absplit_effect_at(split, 9, 9, 0));
}

/* Takes results on the way, which must not disturb the reading. */
static uint64_t hash_of_pieces(const char *data, size_t size, size_t longest, uint64_t seed)
{
	pfa_absplit_reader *reader = NULL;
	pfa_absplit *result = NULL;
	assert_ok(ctx, pfa_absplit_reader_new(ctx, "input", opts, &reader));
	for (size_t at = 0, piece = 0; at < size; at += piece) {
		piece = 1 + random_below(&seed, size - at < longest ? size - at : longest);
		assert_ok(ctx, pfa_absplit_reader_feed(ctx, reader, data + at, piece));
		if (random_below(&seed, size / longest + 1) < 3) {
			pfa_status status = pfa_absplit_reader_result(ctx, reader, &result);
			assert_true(status == PFA_OK || status == PFA_ERR_NO_DATA);
			pfa_absplit_free(result);
		}
	}
	assert_ok(ctx, pfa_absplit_reader_finish(ctx, reader));
	assert_ok(ctx, pfa_absplit_reader_result(ctx, reader, &result));
	pfa_absplit_reader_free(reader);
	uint64_t hash = hash_result(result, NULL);
	pfa_absplit_free(result);
	return hash;
}

static void any_chunking_gives_the_same_result(void **state)
{
	(void)state;
	static const char *const files[] = {
		"ab/logs/01-ordinary.log",    "ab/logs/04-powershell-wrapped.log",
		"ab/logs/05-ci-prefixed.log", "ab/logs/10-cut-mid-line.log",
		"ab/logs/11-spliced.log",     "ab/tables/mangohud.csv",
	};
	for (size_t i = 0; i < COUNT(files); i++) {
		size_t size = 0;
		const char *data = read_file(fixture(files[i]), &size);
		pfa_absplit_opts_set_period(opts, strstr(files[i], ".csv") ? 2 : 0);
		analyse_fixture(files[i]);
		for (size_t longest = 1; longest < size; longest *= 17)
			assert_true(hash_of_pieces(data, size, longest, i) ==
				    hash_result(split, NULL));
	}
}

static void the_reader_gives_the_result_so_far(void **state)
{
	(void)state;
	static const char rows[] = "arm,x\nA,1\nB,2\nA,1";
	pfa_absplit_reader *reader = NULL;
	pfa_ctx *first = pfa_ctx_new();
	assert_ok(first, pfa_absplit_reader_new(first, NULL, NULL, &reader));
	assert_status(first, pfa_absplit_reader_result(first, reader, &split), PFA_ERR_NO_DATA);
	pfa_ctx_free(first);
	assert_ok(ctx, pfa_absplit_reader_feed(ctx, reader, rows, strlen(rows)));
	assert_ok(ctx, pfa_absplit_reader_feed(ctx, reader, NULL, 0));
	assert_ok(ctx, pfa_absplit_reader_result(ctx, reader, &split));
	assert_string_equal(phases(), "A0 B1?");
	pfa_absplit_free(split);
	assert_ok(ctx, pfa_absplit_reader_finish(ctx, reader));
	assert_ok(ctx, pfa_absplit_reader_finish(ctx, reader));
	assert_status(ctx, pfa_absplit_reader_feed(ctx, reader, "x", 1), PFA_ERR_ARGUMENT);
	assert_ok(ctx, pfa_absplit_reader_result(ctx, reader, &split));
	pfa_absplit_reader_free(reader);
	assert_string_equal(phases(), "A0 B1 A2");

	assert_ok(ctx, pfa_absplit_reader_new(ctx, NULL, NULL, &reader));
	assert_status(ctx, pfa_absplit_reader_feed(ctx, reader, "\x1f\x8b", 2),
		      PFA_ERR_UNSUPPORTED);
	assert_status(ctx, pfa_absplit_reader_finish(ctx, reader), PFA_ERR_UNSUPPORTED);
	assert_contains(pfa_ctx_error_message(ctx), "<stream>: gzip");
	pfa_absplit_reader_free(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		AB_TEST(the_worked_example_comes_out),
		AB_TEST(intervals_cover_the_truth),
		AB_TEST(holm_covers_all_tests_but_the_mirror),
		AB_TEST(an_outlier_is_named_and_can_be_skipped),
		AB_TEST(weak_runs_say_why),
		AB_TEST(the_gate_needs_significance_and_size),
		AB_TEST(the_gate_passes_only_what_it_could_test),
		AB_TEST(bad_options_are_refused),
		AB_TEST(nulls_and_positions_past_the_end_are_safe),
		AB_TEST(any_chunking_gives_the_same_result),
		AB_TEST(the_reader_gives_the_result_so_far),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
