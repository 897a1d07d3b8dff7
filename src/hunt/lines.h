/* Turns revisions into lines of points. Commits, here, map each component to a full id. */
#pragma once

#include "job/job.h"
#include "repo/mirror.h"
#include "store/line.h"

/* The repositories of a job. All that the functions below give lives in the arena. */
typedef struct {
	const Job *job;
	Mirror **mirrors; /* in the job's order */
	Arena *arena;
} Repos;

Repos *repos_open(const Job *job, const char *state, Arena *arena, GError **error);
void repos_free(Repos *repos);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repos, repos_free)

/* Of a component that the job has. */
Mirror *repos_mirror(const Repos *repos, const char *component);

bool repos_fetch(Repos *repos, GError **error);

/* The commits of a revision for each component. NULL, for all or for one, is the branch's tip. */
const json_t *repos_resolve(Repos *repos, const char *const *revisions, GError **error);

/* The other way round: an id for each component, in the job's order. They are borrowed. */
const char **commits_in_order(const Job *job, const json_t *commits, Arena *arena);

/* From `good` to `bad`, a commit at a time, by their dates. Equal ends give one point. */
bool line_of_range(Repos *repos, const json_t *good, const json_t *bad, Line *line, GError **error);

/* The two points alone, which need not be related. */
bool line_of_ends(Repos *repos, const json_t *good, const json_t *bad, Line *line, GError **error);

/*
 * The branches that `component` merged between two neighbouring points, one after the other. Each
 * begins where it forked, with a point that has no component.
 */
bool line_of_branches(Repos *repos, const json_t *before, const json_t *merge,
		      const char *component, Line *line, GError **error);

/* Adds a point for each SeriesStep of a component. */
bool line_add_series(Repos *repos, Line *line, const char *component, const GArray *steps,
		     GError **error);

/*
 * Sets `reverts` in the line's revisions. It reads each patch, so cut the line first. The patches
 * of `older` commits, the newest first, may be undone too; it may be NULL.
 */
void line_find_reverts(Repos *repos, Line line, const char *const *older);

/* For a point that is on no line: finds its place in the history of the job's branches. */
void line_place_alone(Repos *repos, LinePoint *point);
