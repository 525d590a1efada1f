#include "expected.h"

#include <math.h>
#include <string.h>

json_t *json_of(run_result result)
{
	assert_exit(result, 0);
	json_t *root = json_loads(result.out, 0, NULL);
	assert_non_null(root);
	return root;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the reports, which is five levels. */
void check_json(const char *where, json_t *actual, json_t *expected, double tolerance, bool exact)
{
	const char *key = NULL;
	json_t *value = NULL;
	if (json_is_number(expected) && json_is_number(actual)) {
		double got = json_number_value(actual);
		double wanted = json_number_value(expected);
		if (!(fabs(got - wanted) <= tolerance * (fabs(wanted) + 1e-3)))
			fail_msg("%s: %.12g, not %.12g", where, got, wanted);
	} else if (json_is_object(expected) && json_is_object(actual)) {
		if (exact && json_object_size(actual) != json_object_size(expected))
			fail_msg("%s: the keys differ", where);
		json_object_foreach(expected, key, value)
			check_json(text_of("%s.%s", where, key), json_object_get(actual, key),
				   value, tolerance, exact || strcmp(key, "metrics") == 0);
	} else if (json_is_array(expected) && json_is_array(actual) &&
		   json_array_size(actual) == json_array_size(expected)) {
		for (size_t i = 0; i < json_array_size(expected); i++)
			check_json(text_of("%s[%zu]", where, i), json_array_get(actual, i),
				   json_array_get(expected, i), tolerance, exact);
	} else if (!json_equal(actual, expected)) {
		fail_msg("%s differs", where);
	}
}

void check_cases(const char *folder, const char *answers_path)
{
	const char *name = NULL;
	json_t *runs = NULL;
	json_t *answers = json_load_file(answers_path, 0, NULL);
	assert_true(json_object_size(answers) > 10);
	json_object_foreach(answers, name, runs)
	{
		for (size_t i = 0; i < json_array_size(runs); i++) {
			json_t *report = json_of(run(
				"pfa-absplit %s/%s --json --run %zu %s", quoted(folder), name,
				i + 1,
				strstr(name, "top12") ? "--program 0x1000 --program 0xc000" : ""));
			assert_int_equal(json_integer_value(json_object_get(report, "run_count")),
					 json_array_size(runs));
			check_json(name, report, json_array_get(runs, i), 1e-6, false);
			json_decref(report);
		}
	}
	json_decref(answers);
}
