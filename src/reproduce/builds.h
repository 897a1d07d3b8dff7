/* Both sides of a finding, built and left in a folder to look at. */
#pragma once

#include "manifest/manifest.h"

/*
 * Fills FOLDER/last-good, FOLDER/first-bad and, with the commit of a `fix`, FOLDER/fix. Each gets
 * prefix/, benchmarks/NAME/ and any NAME-artifacts.tar.gz. Gives the "commits" and the "folder"
 * of each. `job` is the manifest's, with the builders to use.
 */
json_t *builds_export(const Manifest *manifest, const Job *job, const char *state, const char *fix,
		      const char *folder, GError **error);
