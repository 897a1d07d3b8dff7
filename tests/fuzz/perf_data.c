#include "fuzz/support/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(Input) input = input_from_memory(data, size);
	g_autoptr(Profile) self_cost = profile_new();

	fuzz_profile_bytes(data, size);
	if (perf_data_is_next(input))
		perf_data_read(self_cost, input, false, NULL);
	return 0;
}
