/* A running hunt with its search, which is only ever fed from the database. */
#pragma once

#include "hunt/lines.h"
#include "hunt/service.h"
#include "store/hunt.h"
#include "store/watch.h"

typedef struct Hunt Hunt;

/* Which builds are checked before a hunt concludes: see hunt/audit.h. */
typedef enum {
	AUDIT_NOTHING,
	AUDIT_CULPRITS,     /* both sides of each; so do the next two */
	AUDIT_NOW_AND_THEN, /* the newer end too, in some hunts */
	AUDIT_ENDS,         /* both ends are built from clean trees to begin with */
} AuditPolicy;

/*
 * All in which kinds of hunt differ; hunt/kinds.c has the table. Whether a kind mails, is triaged
 * or is history, and its priority, are in its row of hunt_kind, where SQL can see them too. Any
 * hook may be NULL.
 */
typedef struct {
	const char *name;

	/* Start, when a command asks for it: the points to choose from. */
	bool (*list)(Repos *repos, const json_t *good, const json_t *bad, Line *line,
		     GError **error);
	bool is_fresh;  /* it reuses no build or run */
	bool is_pinned; /* to commits and a job of its own: it needs no fetch, and updates no job */

	/* An end does not build or run. True to go on without that benchmark; else the hunt fails.
	 */
	bool (*survives)(Store *store, const Hunt *hunt, const SearchProgress *progress);

	/* Conclude. */
	AuditPolicy audit;
	/* May change the results before they are stored. */
	void (*revise)(const Hunt *hunt, SearchResults *results);
	/* The hunt is through with a benchmark: it was judged, or left out. */
	void (*finish_benchmark)(Store *store, const Hunt *hunt, size_t position, bool was_judged);

	/* Report to the job that the daemon follows, whose own hunt has ended in any way. */
	void (*advance)(Store *store, Watch *watch, const Job *job, const HuntRow *hunt);
} HuntKind;

struct Hunt {
	HuntRow row;
	const HuntKind *kind;
	const Job *job;
	Arena *arena; /* for the next three */
	HuntSettings settings;
	const HuntBenchmark *benchmarks; /* in the search's order */
	size_t benchmark_count;
	Search *search;    /* NULL if the range is empty or no benchmark is left */
	int64_t observed;  /* the last observation that the search has had */
	unsigned builders; /* how many the job can use */
	bool is_stale;     /* what it was fed has changed since the search began */
	bool awaits_audit; /* the search is done */
	GHashTable *built_points;
	double build_seconds, run_seconds; /* summed over those points, and over `runs` */
	double shortest_pair;
	unsigned runs;
};

typedef struct {
	HuntRow row; /* all but its id and its ends */
	const Job *job;
	Line line;                     /* whose points are stored */
	const char *const *benchmarks; /* names; NULL: all of the job's */
	HuntSettings settings;         /* only its claims */
} NewHunt;

int64_t hunt_create(Store *store, const NewHunt *hunt);

/* The names of a job's benchmarks and timed builds, ending with NULL. Free only the vector. */
const char **hunt_all_benchmarks(const Job *job);

/* Has no search until hunt_restart(). */
Hunt *hunt_new(const HuntRow *row, const HuntKind *kind, const Job *job);
void hunt_free(Hunt *hunt);

/* Starts the search anew from the hunt's settings, and replays all that it has observed. */
void hunt_restart(Engine *engine, Hunt *hunt);

/* Feeds the search what is new, and tells whether there was any. */
bool hunt_catch_up(Engine *engine, Hunt *hunt);

const JobBenchmark *hunt_benchmark(const Hunt *hunt, size_t position);

/* False if the benchmark is not, or no longer, part of the hunt. */
bool hunt_find_benchmark(const Hunt *hunt, const char *name, size_t *position);

/* Whether results still count as its evidence. */
bool hunt_is_open(Store *store, int64_t hunt);
