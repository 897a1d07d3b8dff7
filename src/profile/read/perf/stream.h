/* Cuts the body of perf.data into records, and unpacks those that `perf record -z` packed. */
#pragma once

#include "profile/read/perf/reader.h"

#define PERF_UNTIL_END UINT64_MAX

/* Passes `size` bytes to perf_read_record(). Sets the reader's error or `truncated` as need be. */
void perf_read_stream(PerfReader *reader, Input *input, uint64_t size);
