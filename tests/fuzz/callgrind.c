#include "fuzz/support/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_profile_text(callgrind_read, data, size);
	return 0;
}
