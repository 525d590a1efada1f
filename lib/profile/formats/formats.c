#include "profile/formats/formats.h"

#include "profile/pprof/pprof.h"

pfa_status pfai_profile_read(pfa_ctx *ctx, pfai_stream *stream, pfai_profile *profile)
{
	return pfai_profile_read_pprof(ctx, stream, profile);
}
