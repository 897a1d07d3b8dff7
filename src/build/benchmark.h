/* Builds one benchmark against the prefix in a slot. */
#pragma once

#include "build/prefix.h"

/* `built` names the benchmark; all else in it is replaced. */
bool build_benchmark(const BuildRequest *request, const BuildSlot *slot, const Prefix *prefix,
		     BuiltBenchmark *built, GError **error);

/* Frees all but the name. */
void built_benchmark_reset(BuiltBenchmark *built);
