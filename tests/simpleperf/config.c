/* Options from JSON. */
#include "suite.h"

#include <string.h>

static const char *config(const char *name)
{
	return quoted(fixture(text_of("simpleperf/configs/%s.json", name)));
}

static pfa_status read_text(pfa_ctx *ctx, const char *text, size_t size)
{
	pfa_input *input = NULL;
	pfa_simpleperf_opts *opts = OPTIONS(ctx, NULL);
	assert_ok(ctx, pfa_input_from_memory(ctx, text, size, "c.json", &input));
	pfa_status status = pfa_simpleperf_opts_read_config(ctx, opts, input);
	pfa_simpleperf_opts_free(opts);
	pfa_input_free(input);
	return status;
}

void config_takes_every_kind_of_value(void **state)
{
	(void)state;
	assert_string_equal(run("pfa-simpleperf argv --config %s", config("perf")).out,
			    "perf record --call-graph dwarf,65528 -c 100000 -e "
			    "'{cpu-clock,page-faults}:S' --no-inherit --max-size 1536B -o "
			    "perf.data -- timeout 10 taskset 20 ./benchmark --size '1 2'\n");
	run_result wrapped = run("pfa-simpleperf argv --config %s", config("off-cpu"));
	assert_contains(wrapped.out, "adb -s phone1 shell 'su root sh -c ");
	assert_contains(wrapped.out, "--app com.example.app -p 1234 --call-graph fp -f 2147483646 "
				     "--cpu 0-3,6 -e task-clock:u --duration 2.5 --trace-offcpu "
				     "--size-limit 67108864 -m 256 --user-buffer-size 1073741824 "
				     "--clockid boottime --symfs /data/local/tmp/libs -o ");
	assert_contains(
		run("pfa-simpleperf argv --frequency 9 --cpu 0 --config %s", config("renderer"))
			.out,
		" -f 9 --cpu 4,5,6,7,0 ");
	assert_contains(
		run("echo '{\"count\": 1e15, \"events\": [], \"android\": 8.1}' | pfa-simpleperf "
		    "argv --config - --target system --call-graph dwarf --profile-output o")
			.out,
		"--post-unwind -c 1000000000000000 -o o");
}

void config_mistakes_name_the_key(void **state)
{
	(void)state;
	static const char *const mistakes[][2] = {
		{"[]", "c.json: not a JSON object"},
		{"{\"count\": 1, \"count\": 2}", "duplicate"},
		{"{\"freq\": 1, \"frequency\": 2}", "'freq' and 'frequency' are the same option"},
		{"{\"evnts\": null}", "c.json: unknown key 'evnts'; did you mean 'events'?"},
		{"{\"count\": true}", "count: the value has the wrong type; give a number"},
		{"{\"count\": 1.5}", "count: '1.5'"},
		{"{\"count\": 1e17}", "count: '1e+17'"},
		{"{\"count\": [1]}", "give a number"},
		{"{\"output\": 3}", "give a string"},
		{"{\"strict\": 1}", "give true or false"},
		{"{\"events\": [null]}", "give a list of strings"},
		{"{\"cpu\": [[1]]}", "give a list of numbers or strings"},
		{"{\"command\": [\"a\", 1]}", "give a list of strings"},
		{"{\"command\": \"a b\"}", "a list of words"},
		{"{\"output\": \"a\\u0000b\"}", "c.json"},
	};
	pfa_ctx *ctx = pfa_ctx_new();
	for (size_t i = 0; i < COUNT(mistakes); i++) {
		assert_int_not_equal(read_text(ctx, mistakes[i][0], strlen(mistakes[i][0])),
				     PFA_OK);
		assert_contains(pfa_ctx_error_message(ctx), mistakes[i][1]);
	}
	pfa_ctx_free(ctx);
}

void config_as_people_save_it(void **state)
{
	(void)state;
	static const char *const savers[] = {"gzip", "sed 's/$/\\r/'", "iconv -t UTF-16",
					     "(printf '\\357\\273\\277\\n'; cat)"};
	const char *plain = run("pfa-simpleperf argv --config %s", config("renderer")).out;
	assert_contains(plain, "-t 5678");
	for (size_t i = 0; i < COUNT(savers); i++)
		assert_string_equal(run("%s < %s | pfa-simpleperf argv --config -", savers[i],
					config("renderer"))
					    .out,
				    plain);
	assert_string_equal(run("mkfifo fifo; cat %s > fifo & pfa-simpleperf argv --config fifo",
				config("renderer"))
				    .out,
			    plain);
	assert_contains(run("pfa-simpleperf argv --config device").err, "directory");
}

void config_cut_short_is_an_error(void **state)
{
	(void)state;
	const char *text = read_file(fixture("simpleperf/configs/off-cpu.json"), NULL);
	pfa_ctx *ctx = pfa_ctx_new();
	for (size_t size = 0; size <= (size_t)(strrchr(text, '}') - text); size++)
		assert_status(ctx, read_text(ctx, text, size), PFA_ERR_FORMAT);
	pfa_ctx_free(ctx);
}

void config_keeps_to_the_limits(void **state)
{
	(void)state;
	run_result endless = run_capped(
		200, 20, "yes '' | pfa-simpleperf argv --config - --limit document-bytes=1M");
	assert_exit(endless, 2);
	assert_contains(endless.err, "document-bytes");
	run_result nested = run_capped(
		200, 20,
		"echo {} | gzip | gzip | gzip | gzip | gzip | pfa-simpleperf argv --config -");
	assert_contains(nested.err, "wrappers");
	run_result many = run_capped(200, 20,
				     "(echo '{\"events\": ['; seq -f '\"r%%.0f\",' 50000; echo "
				     "'\"r1\"]}') | pfa-simpleperf argv --config - --target system "
				     "--call-graph fp --profile-output o");
	assert_contains(many.err, "'r1' appears more than once");
}
