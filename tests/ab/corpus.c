/* Every case of the corpus, and --classic beside the original script. */
#include "expected.h"

#include <string.h>

static void every_case_has_its_right_answer(void **state)
{
	(void)state;
	check_cases(corpus("ab/cases"), corpus("ab/cases/expected.json"));
}

static void compare_with_script(const char *arguments)
{
	const char *script =
		text_of("/usr/bin/python3 %s %s", quoted(corpus("ab/reference.py")), arguments);
	run_result theirs = run("%s", script);
	run_result ours = run("pfa-absplit --classic %s", arguments);
	assert_exit(ours, theirs.code);
	assert_string_equal(ours.out, theirs.out);
	assert_string_equal(ours.err, theirs.err);
	if (theirs.code != 0)
		return;
	json_t *expected = json_of(run("%s --json", script));
	json_t *actual = json_of(run("pfa-absplit --classic --json %s", arguments));
	check_json(arguments, actual, expected, 1e-9, true);
	json_decref(actual);
	json_decref(expected);
}

static void classic_output_is_the_scripts(void **state)
{
	(void)state;
	const char *name = NULL;
	json_t *runs = NULL;
	json_t *answers = json_load_file(corpus("ab/cases/expected.json"), 0, NULL);
	json_object_foreach(answers, name, runs)
	{
		/* The script finds nothing in UTF-16, which is read here in either mode. */
		if (!strstr(name, "utf16") && !strstr(name, "powershell"))
			compare_with_script(
				text_of("%s/%s --program 0xC000 --class copy --program 0x01000",
					quoted(corpus("ab/cases")), name));
	}
	json_decref(answers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_case_has_its_right_answer),
		cmocka_unit_test(classic_output_is_the_scripts),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
