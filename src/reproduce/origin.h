/* Where the finding to reproduce comes from: this state folder, or a manifest from elsewhere. */
#pragma once

#include "manifest/manifest.h"

typedef struct {
	Manifest *manifest;
	bool is_packed; /* its files have to be unpacked; else they are where they were */
	Job *stored;    /* with its boards and builders, if it ran from this state folder */
} Origin;

void origin_clear(Origin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)

/* `commit` is an id or its start, and `job` a name or NULL. */
bool origin_from_state(Origin *origin, const char *state, const char *commit, const char *job,
		       GError **error);

/* `from` is the path or URL of a manifest or of a saved message; "-" is standard input. */
bool origin_from_file(Origin *origin, const char *from, const char *commit, const char *job,
		      GError **error);
