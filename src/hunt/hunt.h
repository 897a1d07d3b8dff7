/* A running hunt with its search, which is only ever fed from the database. */
#pragma once

#include "hunt/lines.h"
#include "hunt/service.h"
#include "store/build.h"
#include "store/hunt.h"
#include "store/watch.h"

typedef struct Hunt Hunt;

typedef enum {
	STEP_REFUSED, /* not now */
	STEP_STARTED,
	STEP_ANSWERED, /* from the database; or the hunt has ended */
} StepResult;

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

	/* Plan. */
	bool is_reversed; /* it searches from the newer end to the older, and so finds gains */
	bool names_gains; /* of a reversed one: it keeps the job's thresholds, and stores them */
	bool weighs_ends; /* as in SearchSettings */
	/* In place of a search: the build that it needs next. False once it has its answer. */
	bool (*next_build)(Engine *engine, Hunt *hunt, SearchStep *step);
	/* In place of all planning: it starts its next step, or ends the hunt. */
	StepResult (*take_step)(Engine *engine, Hunt *hunt);
	bool yields; /* it gets only the boards and builders that no other kind wants now */
	/* An end does not build or run. True to go on without the benchmark, false to fail. */
	bool (*survives)(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
			 const char *problem);

	/* Conclude. */
	AuditPolicy audit;
	/* May change the results before they are stored. */
	void (*revise)(const Hunt *hunt, SearchResults *results);
	/* After they are stored. They are empty if it has no search. */
	void (*finish)(Engine *engine, const Hunt *hunt, const SearchResults *results);

	/* Report to the job that the daemon follows, whose own hunt has ended in any way. */
	void (*advance)(Engine *engine, Watch *watch, const Job *job, const HuntRow *hunt);
} HuntKind;

struct Hunt {
	HuntRow row;
	const HuntKind *kind;
	const Job *job;
	int64_t job_config; /* the job's newest, when its boards were last compared */
	Arena *arena;       /* for the next three */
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

/* The hunt, if the engine has it in hand; else NULL. */
Hunt *hunt_running(const Engine *engine, int64_t id);

/* Has that one, if any, restarted before its next step. */
void hunt_restart_soon(Engine *engine, int64_t id);

/* Feeds the search what is new, and tells whether there was any. */
bool hunt_catch_up(Engine *engine, Hunt *hunt);

/* Turns a step of the search into one of history, in which `a` is the older side; or back. */
void hunt_orient_step(const Hunt *hunt, SearchStep *step);

/* The point at which a search has found a benchmark not to build or run. */
int64_t hunt_end_at_fault(const Hunt *hunt, const SearchProgress *progress);

const JobBenchmark *hunt_benchmark(const Hunt *hunt, size_t position);

/* The build that the hunt has seen of a benchmark at a point. Its id is 0 if there is none. */
BuildRow hunt_build_at(Engine *engine, const Hunt *hunt, int64_t point, size_t position);

/* False if the benchmark is not, or no longer, part of the hunt. */
bool hunt_find_benchmark(const Hunt *hunt, const char *name, size_t *position);

/* Whether none of them, a list that ends with 0, is running or writing its report. */
bool hunts_are_over(Store *store, const int64_t *hunts);

/* Whether results still count as its evidence. */
bool hunt_is_open(Store *store, int64_t hunt);

void hunt_warn(Store *store, int64_t hunt, const char *format, ...) G_GNUC_PRINTF(3, 4);
