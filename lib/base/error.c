#include "base/context.h"

#include <string.h>

const char *pfa_ctx_error_message(const pfa_ctx *ctx)
{
	return ctx->message;
}

int pfa_ctx_error_errno(const pfa_ctx *ctx)
{
	return ctx->os_errno;
}

void pfai_set_error(pfa_ctx *ctx, const char *format, ...)
{
	char message[PFAI_MESSAGE_BYTES] = "";
	va_list args;
	va_start(args, format);
	pfai_vformat(ctx, message, sizeof(message), format, args);
	va_end(args);
	memcpy(ctx->message, message, sizeof(message));
	ctx->os_errno = 0;
}

void pfai_set_os_error(pfa_ctx *ctx, int os_errno, const char *name, const char *action)
{
	pfai_set_error(ctx, "%s: cannot %s: %s", name, action, strerror_l(os_errno, ctx->c_locale));
	ctx->os_errno = os_errno;
}
