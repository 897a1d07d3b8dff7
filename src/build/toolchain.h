/* The payload of a timed build (see job/timed.h) is all that the components installed. */
#pragma once

#include "build/prefix.h"

/*
 * Fills `all[index]`, using what the earlier entries have done. It has the outcome of its
 * benchmark's build, so that a commit which does not build is never timed.
 */
bool build_toolchain(const BuildRequest *request, const BuildSlot *slot, const Prefix *prefix,
		     BuiltBenchmark *all, size_t index, GError **error);
