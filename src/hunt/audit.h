/*
 * Whether what a finished search measured is what its commits build. docs/builds.md has the rules;
 * hunt/audit_build.c makes the builds, and hunt/audit_outcome.c acts on them.
 */
#pragma once

#include "hunt/hunt.h"

/*
 * Where no two builds are equal, a culprit must show on so many new ones of both sides. Tuned: a
 * build that is slow by the toss of a coin then passes (1/4)^3 of the time.
 */
enum { AUDIT_ROUNDS = 3 };

/* The BuildRows, oldest first, that must be made again before the hunt may conclude. */
GArray *audit_list_due(Engine *engine, const Hunt *hunt, bool *has_culprits);

/* Once none are due: makes inconclusive each finding that has not passed. */
void audit_conclude(Engine *engine, const Hunt *hunt, SearchResults *results);

typedef enum {
	AUDIT_PASSED,
	AUDIT_STALE,     /* an incremental build differs from a clean one */
	AUDIT_CHANGED,   /* the same commits now build something else */
	AUDIT_VARIES,    /* they build something else each time */
	AUDIT_TIMED_OUT, /* a clean build takes too long */
} AuditOutcome;

typedef struct {
	AuditOutcome outcome;
	int64_t point;      /* that showed it, unless it passed */
	const char *detail; /* what differs */
	/* The new builds, each with the id of the one that it repeats. */
	BuildRow *builds;
	size_t build_count;
	unsigned points_built; /* whose components were not in the cache */
} AuditResult;

void audit_act(Engine *engine, const HuntRow *hunt, const Job *job, const AuditResult *result,
	       bool had_culprits);
