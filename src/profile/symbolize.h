/* Names, on the host, what a profile left unresolved. */
#pragma once

#include "profile/profile.h"

typedef struct {
	const char *root; /* foreign binaries and debug files (see code/symbolizer.h), or NULL */
	const char *kallsyms; /* a copy of /proc/kallsyms; NULL: ours, if it is that kernel */
} ProfileSymbolSources;

/*
 * Names unresolved offsets from the objects and their debug files, never from a file whose build
 * id differs. An object without a build id is only looked for under the root, or here if the
 * profile was recorded here. `sources` may be NULL.
 *
 * Unless `advice` is NULL, it gains sentences (to be freed with g_free) on the objects that
 * still hide 1% of an event, saying how to get their symbols.
 */
void profile_symbolize(Profile *profile, const ProfileSymbolSources *sources, GPtrArray *advice);
