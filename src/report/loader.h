/* What the parts of reports_load() share. */
#pragma once

#include "job/job.h"
#include "report/report.h"
#include "store/report.h"
#include "sys/arena.h"

typedef struct {
	Store *store;
	const char *state;
	Arena *arena;
	GHashTable *jobs;  /* by config */
	GHashTable *hunts; /* LoadedHunt, by id */
} Loader;

typedef struct {
	ReportHunt hunt; /* first, so that a finding's hunt is one of these */
	const Job *job;
	int64_t good_point;
} LoadedHunt;

const LoadedHunt *loader_hunt(Loader *loader, int64_t id, GError **error);

/* A member of a row, as one clean line or parsed as JSON. Both live as long as the reports. */
const char *loader_text(Loader *loader, const json_t *row, const char *key);
const json_t *loader_json(Loader *loader, const json_t *row, const char *key);

/* A commit for each component, from a member that holds a point's commits. */
const char **loader_point(Loader *loader, const ReportHunt *hunt, const json_t *row,
			  const char *key);

ReportCommit loader_commit(Loader *loader, const ReportHunt *hunt, const char *component,
			   const char *id, const char *subject);

/* Fills in the pairs and steps of the finding that was read from `row`. */
void loader_add_evidence(Loader *loader, ReportFinding *finding, const json_t *row);
