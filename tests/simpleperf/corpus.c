#include "suite.h"

static void every_case_of_the_corpus(void **state)
{
	(void)state;
	check_cases(corpus("simpleperf/cases.json"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(every_case_of_the_corpus)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
