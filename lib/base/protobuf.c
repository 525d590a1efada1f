#include "base/protobuf.h"

static bool capture(pb_istream_t *stream, const pb_field_t *field, void **out)
{
	(void)field;
	return pfai_pb_take_bytes(stream, *out);
}

pb_callback_t pfai_pb_capture(pfai_span *out)
{
	return (pb_callback_t){.funcs.decode = capture, .arg = out};
}
