/*
 * Turns revisions into lines of points, in the form that store/line.h reads.
 *
 * A point is an object that maps each component to a full id. A line is an array of
 * {"commits": POINT, "component": the one that moved, "merge": BOOL, "revisions": [new commits]}.
 */
#pragma once

#include "job/job.h"
#include "repo/mirror.h"

typedef struct {
	const Job *job;
	Mirror **mirrors; /* in the job's order */
} Survey;

Survey *survey_open(const Job *job, const char *state, GError **error);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

bool survey_fetch(Survey *survey, GError **error);

/* The point of a revision for each component. NULL, as a whole or for one, is the branch's tip. */
json_t *survey_resolve(Survey *survey, const char *const *revisions, GError **error);

/* From `good` to `bad`, one component after the other. Equal ends give one point. */
json_t *survey_line(Survey *survey, const json_t *good, const json_t *bad, GError **error);

/* A line of the two points alone, which need not be related. */
json_t *survey_ends(Survey *survey, const json_t *good, const json_t *bad, GError **error);

/*
 * The line of the branch that `component` merged between two neighbouring points. It is empty if
 * there is no such branch, or several.
 */
json_t *survey_branch(Survey *survey, const json_t *before, const json_t *merge,
		      const char *component, GError **error);

/* A commit as the revision table has it. */
json_t *survey_describe(Mirror *mirror, const char *commit, GError **error);
