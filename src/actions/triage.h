/* Setting the state of a commit's findings, from the command line or the dashboard. */
#pragma once

#include "report/report.h"

enum { TRIAGE_LONGEST_NOTE = 2000 };

/* Members that are NULL or 0 do not narrow the choice. */
typedef struct {
	const char *commit; /* the start of its id */
	const char *job, *benchmark, *function, *metric;
	int64_t finding;
} TriageChoice;

/* The reports among which to choose: without a commit, all that are open. */
Reports *triage_load(Store *store, const char *state, const TriageChoice *choice, GError **error);

/* An array of their ReportFinding. */
GPtrArray *triage_choose(const Reports *reports, const TriageChoice *choice);

/* It is an error if nothing is chosen. `note` and `user` may be NULL. */
bool triage_set(const char *state, const TriageChoice *choice, const char *triage, const char *note,
		const char *user, GError **error);
