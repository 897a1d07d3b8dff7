/*
 * Fixes. A hunt that sees a gain where a finding is open asks for a hunt of the kind "recovery".
 * That one's search goes from the newer end to the older, so that it convicts the fix as it would a
 * culprit. Its gain is then credited to the findings that it wins back.
 */
#pragma once

#include "hunt/hunt.h"

/* For a hunt that has judged its benchmarks, and stored its findings. */
void recovery_consider(Engine *engine, const Hunt *hunt, const SearchResults *results);

/* For a hunt that leaves a benchmark out, as that fails to run at the good end. */
void recovery_consider_failure(Engine *engine, const Hunt *hunt, size_t position);

/* The recovery's own hook. */
void recovery_finish(Engine *engine, const Hunt *hunt, const SearchResults *results);
