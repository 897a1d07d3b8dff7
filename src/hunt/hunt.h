/* A running hunt with its search, which is only ever fed from the database. */
#pragma once

#include "hunt/service.h"
#include "store/hunt.h"

typedef struct {
	HuntRow row;
	const Job *job;
	json_t *benchmarks; /* [{"id", "name"}], in the search's order */
	Search *search;     /* NULL if the range is empty or no benchmark is left */
	int64_t observed;   /* the last observation that the search has had */
	unsigned builders;  /* how many the job can use */
	bool knows_build_cost;
	bool is_stale; /* its settings have changed since the search began */
	GHashTable *built_points;
	double build_seconds, run_seconds; /* summed over those points, and over `runs` */
	unsigned runs;
} Hunt;

typedef struct {
	HuntRow row; /* all but its id and its ends */
	const Job *job;
	const json_t *line;       /* see hunt/lines.h */
	const GArray *points;     /* from store_line_points() */
	size_t from, to;          /* the ends, within the line */
	const json_t *benchmarks; /* names; NULL: all of the job's */
	const json_t *claims;     /* [[benchmark, function]], or NULL */
} NewHunt;

int64_t hunt_create(Store *store, const NewHunt *hunt);

/* An array of the names of a job's benchmarks. */
json_t *hunt_all_benchmarks(const Job *job);

/* Has no search until hunt_restart(). */
Hunt *hunt_new(const HuntRow *row, const Job *job);
void hunt_free(Hunt *hunt);

/* Starts the search anew from the hunt's settings, and replays all that it has observed. */
void hunt_restart(Engine *engine, Hunt *hunt);

/* Feeds the search what is new, and tells whether there was any. */
bool hunt_catch_up(Engine *engine, Hunt *hunt);

int64_t hunt_benchmark_id(const Hunt *hunt, size_t position);
const JobBenchmark *hunt_benchmark(const Hunt *hunt, size_t position);

/* False if the benchmark is not, or no longer, part of the hunt. */
bool hunt_find_benchmark(const Hunt *hunt, const char *name, size_t *position);

/* Whether results still count as its evidence. */
bool hunt_is_open(Store *store, int64_t hunt);
