/* Before failed builds decide a hunt's outcome, they are tried again. Others are only avoided. */
#pragma once

#include "hunt/hunt.h"

/* Failures in a row that are believed. Where 1 build in 5 fails by chance, 1 in 125 then is. */
enum { BUILD_TRIES = 3 };

/* For a search that has ended. True if the hunt must be restarted, since there is more to try. */
bool retry_failed_builds(Engine *engine, Hunt *hunt, const SearchProgress *progress);
