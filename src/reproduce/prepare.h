/* Makes a manifest's job one that builds on this machine. */
#pragma once

#include "reproduce/origin.h"

/* Each list ends with NULL, or is NULL. */
typedef struct {
	char **repos;   /* NAME=PATH, or a bare path or URL for the culprit's component */
	char **env;     /* NAME=VALUE */
	char **folders; /* that hold the files which the manifest does not carry */
} Overrides;

/* Changes the job alone, so that what is shown for approval is what will run. */
bool prepare_overrides(Manifest *manifest, const Overrides *overrides, GError **error);

/* Lays out the job's files, and brings each commit into its mirror. */
bool prepare_sources(Origin *origin, const char *state, const Overrides *overrides, GError **error);

/* A commit on top of first bad, from a patch file or from a revision to cherry-pick. */
char *prepare_fix(const Manifest *manifest, const char *state, const char *fix, GError **error);
