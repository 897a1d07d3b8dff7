/* All that it takes to reproduce a report elsewhere. docs/reports.md describes the format. */
#pragma once

#include "job/job.h"

/* A reader of version 1 would take a claim about a value for one about samples. */
enum { MANIFEST_WITHOUT_VALUES = 1, MANIFEST_VERSION = 2 };

/* A file that a build or a run reads. */
typedef struct {
	const char *path; /* absolute, or relative to the job's folder */
	const char *checksum;
	bool is_input, is_executable;
	GBytes *content; /* NULL if it is pinned by its checksum alone */
} ManifestFile;

/* What one finding says, and between which points. */
typedef struct {
	const char *benchmark, *function;
	const char *metric, *score; /* of a value; else NULL */
	const char *status, *summary;
	const char **good, **bad; /* a full id for each component, in the job's order */
} ManifestClaim;

typedef struct {
	const char *component, *commit, *subject;
	const json_t *candidates;
	ManifestClaim *claims; /* at least one; the most telling first */
	size_t claim_count;
	Job *job; /* runs on this machine, and sends nothing anywhere */
	ManifestFile *files;
	size_t file_count;
	json_t *document; /* owns the strings */
} Manifest;

void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* Writing, once its findings are there */

/* Adds the job, without its site's settings, and its files unless `with_files` is false. */
bool manifest_complete(json_t *manifest, const Job *job, bool with_files, GError **error);

bool manifest_save(const json_t *manifest, const char *path, GError **error);

/* Reading. A manifest is untrusted: none of this runs a command. */

Manifest *manifest_parse(const char *text, GError **error);
Manifest *manifest_from_json(json_t *document, GError **error);

/* The members of a job's snapshot that a manifest may carry. */
json_t *manifest_portable_job(const json_t *snapshot);

/* Whether `start` begins the id of its commit or of a candidate. */
bool manifest_is_about(const Manifest *manifest, const char *start);

/* A copy of a point, with `commit` for the culprit's component. Free only the vector. */
const char **manifest_point_with(const Manifest *manifest, const char **point, const char *commit);

/* Every repository, setting, command and file that reproducing it would use, for a terminal. */
char *manifest_describe(const Manifest *manifest);

/*
 * Writes its files under `root`, and points its job at them. Those that it does not carry are
 * looked for under each of `folders` and where they first were; their checksums must match.
 */
bool manifest_unpack(Manifest *manifest, const char *root, const char *const *folders,
		     GError **error);
