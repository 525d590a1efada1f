/* core.h, as a program sees it. */
#include "support/testing.h"

static void version_matches_the_headers(void **state)
{
	(void)state;
	assert_string_equal(pfa_version(), text_of("%d.%d.%d", PFA_VERSION_MAJOR, PFA_VERSION_MINOR,
						   PFA_VERSION_PATCH));
}

static void limits_can_be_listed_and_set(void **state)
{
	(void)state;
	pfa_ctx *ctx = pfa_ctx_new();
	int count = 0;
	for (; pfa_limit_name(count); count++)
		assert_ok(ctx, pfa_ctx_set_limit(ctx, count, 5));
	assert_int_equal(count, PFA_LIMIT_RANK + 1);
	assert_string_equal(pfa_limit_name(PFA_LIMIT_LINE_BYTES), "line-bytes");
	assert_string_equal(pfa_ctx_error_message(ctx), "");
	assert_status(ctx, pfa_ctx_set_limit(ctx, count, 5), PFA_ERR_ARGUMENT);
	assert_contains(pfa_ctx_error_message(ctx), "no limit number 7");
	assert_int_equal(pfa_ctx_error_errno(ctx), 0);
	pfa_ctx_free(ctx);
}

static void null_arguments_are_refused(void **state)
{
	(void)state;
	pfa_ctx *ctx = pfa_ctx_new();
	pfa_input *input = (pfa_input *)ctx;
	assert_status(ctx, pfa_input_from_path(ctx, NULL, &input), PFA_ERR_ARGUMENT);
	assert_null(input);
	assert_contains(pfa_ctx_error_message(ctx), "pfa_input_from_path");
	assert_status(ctx, pfa_input_from_memory(ctx, NULL, 1, "x", &input), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_input_from_fd(ctx, 0, NULL, NULL), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_input_from_path(NULL, "x", &input), PFA_ERR_ARGUMENT);
	assert_status(ctx, pfa_ctx_set_limit(NULL, PFA_LIMIT_RANK, 1), PFA_ERR_ARGUMENT);
	assert_ok(ctx, pfa_input_from_memory(ctx, NULL, 0, NULL, &input));
	pfa_input_free(input);
	pfa_input_free(NULL);
	pfa_free(NULL);
	pfa_ctx_free(ctx);
	pfa_ctx_free(NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(version_matches_the_headers),
		cmocka_unit_test(limits_can_be_listed_and_set),
		cmocka_unit_test(null_arguments_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
