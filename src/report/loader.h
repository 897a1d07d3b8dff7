/* What the parts of reports_load() share. */
#pragma once

#include "job/job.h"
#include "report/report.h"

typedef struct {
	Store *store;
	const char *state;
	Arena *arena;
	GHashTable *jobs;  /* by config */
	GHashTable *hunts; /* LoadedHunt, by id */
	bool is_list;      /* which does not say what each benchmark was judged by */
} Loader;

typedef struct {
	ReportHunt hunt; /* first, so that a finding's hunt is one of these */
	const Job *job;
	int64_t good_point;
} LoadedHunt;

const LoadedHunt *loader_hunt(Loader *loader, int64_t id, GError **error);

/* A copy of each string as one clean line. NULL gives an empty vector. */
const char **loader_lines(Loader *loader, const char *const *texts);

/* A commit for each component, from a point's commits as they are stored. */
const char **loader_point(Loader *loader, const ReportHunt *hunt, const json_t *commits);

/* NULL if the hunt has none of that name. */
const ReportBenchmark *loader_benchmark(const ReportHunt *hunt, const char *name);

ReportCommit loader_commit(Loader *loader, const ReportHunt *hunt, const char *component,
			   const char *id, const char *subject);

/* As much as REPORT_BRIEF has. Its metric is NULL if that is not known. */
ReportFinding *loader_finding(Loader *loader, const ReportHunt *hunt, const FindingRow *row);

/* Fills in its files and its "why", and the report's folder and commit. */
void loader_add_published(Loader *loader, Report *report, ReportFinding *finding);

/* Fills in the pairs, steps and recovery of the finding that was read from `row`. */
void loader_add_evidence(Loader *loader, ReportFinding *finding, const FindingRow *row);

/* Fills in how a culprit stands in each job of the matrix in which it was found. */
void loader_add_matrix(Loader *loader, Report *report);
