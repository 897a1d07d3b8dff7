/* Where the time of a command went, from what the agent saw of it. */
#pragma once

#include "wire/message.h"

/* sql/012-values.sql explains these. All are summed over commands, but for the peak. */
typedef struct {
	double user_seconds, kernel_seconds, waiting_seconds, stolen_seconds;
	uint64_t page_faults, context_switches;
	uint64_t peak_memory; /* bytes; 0 if it was too small and too short-lived to be seen */
} Usage;

void usage_add(Usage *sum, const WireEnded *ended);
