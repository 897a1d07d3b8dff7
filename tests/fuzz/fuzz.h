/* What every fuzz target includes. tests/fuzz/run says how they are built and seeded. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
