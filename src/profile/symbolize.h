/* Names, on the host, what a profile left unresolved. */
#pragma once

#include "profile/profile.h"

typedef struct {
	const char *root;                 /* where foreign binaries are, by their paths; or NULL */
	const char *const *debug_folders; /* more places for debug files and binaries; or NULL */
	const char *kallsyms; /* the kernel's symbols; NULL: ours, if it is that kernel */
} ProfileSymbolSources;

/*
 * A copy in which unresolved offsets are named from the objects and their debug files, never from
 * a file whose build id differs. Objects that keep much unresolved cost get a warning that says
 * how to mend it. `sources` may be NULL.
 */
Profile *profile_symbolize(const Profile *profile, const ProfileSymbolSources *sources);
