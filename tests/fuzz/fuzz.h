/* What a fuzz target defines and shares. The same file serves libFuzzer and the replay test. */
#ifndef FUZZ_H
#define FUZZ_H

#include <perfanalysis/core.h>

#include <stdbool.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A context with limits low enough that a run stays quick. */
pfa_ctx *fuzz_context(void);
/* Each aborts on a broken promise. */
void fuzz_require(bool condition);
/* A failure has a message, and is not out-of-memory. */
void fuzz_check_status(const pfa_ctx *ctx, pfa_status status);
/* Result text is valid UTF-8. NULL passes. */
void fuzz_check_text(const char *text);
void fuzz_check_warnings(const pfa_warnings *warnings);

#endif
