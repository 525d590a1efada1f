/* A unified-memory process's Perfetto trace. */
#include "um/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_process(FUZZ_TRACE, data, size);
	return 0;
}
