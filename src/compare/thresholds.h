/* Which changes matter. */
#pragma once

typedef struct {
	double hot_share, function_threshold, benchmark_threshold; /* fractions */
} Thresholds;

#define THRESHOLDS_DEFAULT ((Thresholds){0.02, 0.10, 0.02})

/* Chosen: it keeps a threshold of zero from asking for endless runs. */
#define LEAST_THRESHOLD 1e-4
