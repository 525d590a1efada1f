/* A unified-memory JSON report. */
#include "um/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_process(FUZZ_JSON, data, size);
	return 0;
}
