/* The situations that the simulation puts a search in. */
#pragma once

#include "sim/history.h"

typedef struct {
	const char *name;
	void (*plan)(History *history, Random *random);
} Scenario;

extern const Scenario SCENARIOS[];
extern const size_t N_SCENARIOS;

/* Plans and writes a history of 256 commits and three benchmarks. */
History scenario_history(const Scenario *scenario, Random *random);
