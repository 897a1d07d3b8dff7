/*
 * The hunt for the commit at which a benchmark's build changes between working and failing. It is
 * a plain bisection, and runs nothing. These are its HuntKind's hooks.
 */
#pragma once

#include "hunt/hunt.h"

bool breakage_next_build(Engine *engine, Hunt *hunt, SearchStep *step);
void breakage_finish(Engine *engine, const Hunt *hunt, const SearchResults *results);
