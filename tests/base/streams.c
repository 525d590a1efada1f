#include "base/internals.h"
#include "base/stream.h"

static pfa_status open_output_of(pfa_ctx *ctx, const char *command, pfai_stream *stream)
{
	run_result made = run("%s", command);
	assert_exit(made, 0);
	pfa_input input = pfai_input_of_path(write_scratch("packed", made.out, made.out_size));
	return pfai_stream_open(ctx, &input, stream);
}

void gzip_members_and_wrappers_are_read(void **state)
{
	pfai_stream stream;
	assert_ok(
		*state,
		open_output_of(
			*state,
			"head -c 3000000 /dev/zero | gzip; printf end | gzip; head -c 9 /dev/zero",
			&stream));
	assert_int_equal(stream.window.size, 3000003);
	assert_true(pfai_span_ends(stream.window, "end"));
	pfai_stream_close(&stream);

	assert_ok(*state, open_output_of(*state, "printf x | gzip | gzip | gzip | gzip", &stream));
	assert_true(pfai_span_is(stream.window, "x"));
	pfai_stream_close(&stream);
	assert_status(
		*state,
		open_output_of(*state, "printf x | gzip | gzip | gzip | gzip | gzip", &stream),
		PFA_ERR_LIMIT);
	assert_contains(pfa_ctx_error_message(*state), "wrappers is 4");

	pfa_ctx_set_limit(*state, PFA_LIMIT_INPUT_BYTES, 100000);
	assert_ok(*state, open_output_of(*state, "head -c 100000 /dev/zero | gzip", &stream));
	pfai_stream_close(&stream);
	assert_status(*state, open_output_of(*state, "head -c 100001 /dev/zero | gzip", &stream),
		      PFA_ERR_LIMIT);
	assert_contains(pfa_ctx_error_message(*state), "zcat");
}

static void expect_damaged(pfa_ctx *ctx, const char *bytes, size_t size)
{
	pfai_stream stream;
	pfa_input input = pfai_input_of_memory((pfai_span){bytes, size}, "packed");
	assert_status(ctx, pfai_stream_open(ctx, &input, &stream), PFA_ERR_FORMAT);
}

void damaged_gzip_is_refused(void **state)
{
	run_result made = run("seq 300 | gzip; printf junk");
	char *bytes = (char *)made.out;
	size_t size = made.out_size - strlen("junk");
	expect_damaged(*state, bytes, made.out_size);
	for (size_t cut = 2; cut < size; cut++)
		expect_damaged(*state, bytes, cut);
	/* The checksum and the size are the last eight bytes. */
	for (size_t at = size - 8; at < size; at++) {
		bytes[at] ^= 0x40;
		expect_damaged(*state, bytes, size);
		bytes[at] ^= 0x40;
	}
}

void other_compression_is_named(void **state)
{
	pfai_stream stream;
	assert_status(*state,
		      open_output_of(*state, "printf '\\050\\265\\057\\375data' | gzip", &stream),
		      PFA_ERR_UNSUPPORTED);
	assert_contains(pfa_ctx_error_message(*state), "zstd -dc");
}
