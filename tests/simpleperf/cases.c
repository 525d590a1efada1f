#include "suite.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *scalar_text(const json_t *value)
{
	if (json_is_string(value))
		return json_string_value(value);
	return text_of("%" JSON_INTEGER_FORMAT, json_integer_value(value));
}

static const char *as_flags(json_t *config)
{
	const char *flags = "";
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach(config, key, value)
	{
		const char *text =
			scalar_text(json_is_array(value) ? json_array_get(value, 0) : value);
		for (size_t i = 1; i < json_array_size(value); i++)
			text = text_of("%s,%s", text, scalar_text(json_array_get(value, i)));
		char *flag =
			(char *)text_of("%s", strcmp(key, "output") == 0 ? "profile-output" : key);
		for (char *at = flag; (at = strchr(at, '_'));)
			*at = '-';
		flags = text_of("%s --%s %s", flags, flag, quoted(text));
	}
	return flags;
}

static void check_flags(const json_t *expected)
{
	run_result result = run("pfa-simpleperf argv --format json%s",
				as_flags(json_object_get(expected, "config")));
	if (json_object_get(expected, "refuse")) {
		assert_exit(result, 2);
		assert_string_equal(result.out, "");
		assert_contains(result.err, "; ");
		return;
	}
	assert_exit(result, 0);
	json_t *report = json_loads(result.out, 0, NULL);
	assert_true(json_equal(json_object_get(report, "argv"), json_object_get(expected, "argv")));
	assert_int_equal(json_array_size(json_object_get(report, "warnings")),
			 json_object_get(expected, "warn") != NULL);
	json_decref(report);
}

static pfa_status build_from_config(pfa_ctx *ctx, const json_t *config, int strict,
				    pfa_simpleperf_argv **argv)
{
	char *text = json_dumps(config, 0);
	pfa_input *input = NULL;
	pfa_simpleperf_opts *opts = NULL;
	assert_ok(ctx, pfa_input_from_memory(ctx, text, strlen(text), "case", &input));
	assert_ok(ctx, pfa_simpleperf_opts_new(ctx, &opts));
	pfa_simpleperf_opts_set_strict(opts, strict);
	pfa_status status = pfa_simpleperf_opts_read_config(ctx, opts, input);
	if (status == PFA_OK)
		status = pfa_simpleperf_argv_build(ctx, opts, argv);
	pfa_simpleperf_opts_free(opts);
	pfa_input_free(input);
	free(text);
	return status;
}

static void check_config(pfa_ctx *ctx, const json_t *expected, int strict)
{
	const json_t *words = json_object_get(expected, "argv");
	bool refused = !words || (strict && json_object_get(expected, "warn"));
	pfa_simpleperf_argv *argv = NULL;
	assert_status(ctx,
		      build_from_config(ctx, json_object_get(expected, "config"), strict, &argv),
		      refused ? PFA_ERR_ARGUMENT : PFA_OK);
	if (refused)
		return;
	assert_int_equal(pfa_simpleperf_argv_word_count(argv), json_array_size(words));
	for (size_t i = 0; i < json_array_size(words); i++)
		assert_string_equal(pfa_simpleperf_argv_word_at(argv, i),
				    json_string_value(json_array_get(words, i)));
	assert_null(pfa_simpleperf_argv_word_at(argv, json_array_size(words)));
	pfa_simpleperf_argv_free(argv);
}

void check_cases(const char *path)
{
	json_t *cases = json_load_file(path, 0, NULL);
	pfa_ctx *ctx = pfa_ctx_new();
	assert_true(json_array_size(cases) >= 40);
	for (size_t i = 0; i < json_array_size(cases); i++) {
		check_flags(json_array_get(cases, i));
		check_config(ctx, json_array_get(cases, i), 0);
		check_config(ctx, json_array_get(cases, i), 1);
	}
	pfa_ctx_free(ctx);
	json_decref(cases);
}
