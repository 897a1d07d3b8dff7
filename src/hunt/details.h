/* Gathers what a hunt's reports show beyond the numbers. */
#pragma once

#include "job/job.h"
#include "store/publish.h"

/* A file of the state folder, to be kept under `name` in the report's. */
typedef struct {
	const char *side, *kind, *from, *name;
} WantedFile;

/* As why_side_load() takes them. */
typedef struct {
	const char *identity; /* NULL if the finding is not to be disassembled */
	const SideRun *runs;
	size_t run_count;
} WantedSide;

typedef struct {
	int64_t id;
	const char *function;
	const char *const *group;
	WantedSide before, after;
	const WantedFile *files;
	size_t file_count;
} WantedFinding;

typedef struct {
	const char *sha, *component, *folder;
	bool is_confirmed;
	const json_t *manifest; /* to be completed */
	WantedFinding *findings;
	size_t finding_count;
} WantedReport;

typedef struct {
	bool upload;
	WantedReport *reports;
	size_t report_count;
} DetailsRequest;
RECORD_DECLARE(DetailsRequest);

typedef struct {
	const char *const *warnings;
	PublishedReport *reports;
	size_t report_count;
} DetailsResult;
RECORD_DECLARE(DetailsResult);

/* A part that cannot be had is a warning. Fails only if interrupted, or if it cannot write. */
DetailsResult *details_gather(const Job *job, const char *state, const DetailsRequest *request,
			      Arena *arena, GError **error);
