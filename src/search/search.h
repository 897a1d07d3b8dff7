/* One hunt: what to build or measure next, and the verdicts.
 *
 * A Search has no clock, I/O or randomness. Only search_add_*() change it, so adding the same
 * observations in the same order rebuilds it, however often it was asked for steps in between.
 * Observations that it did not ask for, or no longer needs, are harmless. Arguments are borrowed
 * and copied where needed. It aborts when memory runs out, as GLib does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compare/metric.h"
#include "compare/payload.h"
#include "compare/thresholds.h"
#include "stats/noise.h"

enum { SEARCH_MAX_BENCHMARKS = 20000 };

typedef struct Search Search;

/* Settings */

typedef struct {
	int64_t id;
	bool merge;      /* the step from the previous point is a merge, which can be expanded */
	int64_t reverts; /* the earlier point that its message says it undoes; or 0 */
} SearchPoint;

typedef struct {
	const SearchPoint *points;
	size_t length;
} SearchLine;

typedef struct {
	size_t benchmark;
	const char *function; /* NULL for the whole benchmark, and for a failure */
	const Metric *metric; /* one of a run's values; or NULL, or the benchmark's own */
	const char *score;
} SearchClaim;

typedef struct {
	const Metric *metric;
	Thresholds thresholds;
} SearchBenchmark;

typedef struct {
	int64_t board;
	Noise noise;
} SearchBoardNoise;

typedef struct {
	const Metric *metric;
	Thresholds thresholds;
	size_t benchmarks;    /* numbered from 0; at most SEARCH_MAX_BENCHMARKS */
	unsigned max_runs;    /* for the whole hunt, a side of a pair being one; 0: see state.c */
	unsigned max_builds;  /* points built; 0: no limit */
	double build_cost;    /* how many runs one build is worth; 0: 4 */
	const int64_t *hints; /* points known as culprits elsewhere, to try first */
	size_t n_hints;
	const SearchClaim
		*claims; /* if any, they alone are tested: between the ends, on fresh runs */
	size_t n_claims;
	const SearchBoardNoise *boards; /* learned earlier; boards may be left out */
	size_t n_boards;
	const SearchBenchmark *each; /* by benchmark; NULL: `metric` and `thresholds` for all */
	bool weighs_ends; /* only the net effect counts, gains too: see search/net_effect.h */
} SearchSettings;

/* `line` runs from the good end to the bad end and has at least two points, all distinct. */
Search *search_new(const SearchSettings *settings, const SearchPoint *line, size_t length);
void search_free(Search *search);

/* Observations */

void search_add_build(Search *search, const ObservedBuild *build);
void search_add_pair(Search *search, const ObservedPair *pair);

/* Answers SEARCH_EXPAND. Each branch runs from the point where it forked to its tip, without the
 * merge itself. Its ids may be known already. Without branches: cannot expand. */
void search_add_expansion(Search *search, int64_t merge, const SearchLine *branches, size_t count);

bool search_knows_payload(const Search *search, size_t benchmark, int64_t payload);

/* Steps */

typedef enum { SEARCH_BUILD, SEARCH_MEASURE, SEARCH_EXPAND } SearchAction;

typedef struct {
	SearchAction action;
	const char *reason; /* a static phrase for people, such as "compare the ends" */

	/* BUILD and EXPAND. A point may be asked for again, for other benchmarks. */
	int64_t point;
	uint64_t benchmarks[(SEARCH_MAX_BENCHMARKS + 63) / 64]; /* see search_step_builds() */
	bool speculative; /* for a builder that would otherwise idle */

	/* MEASURE: one pair, on any one board. `a` is the older side. */
	size_t benchmark;
	int64_t a, b, payload_a, payload_b;
	SearchPurpose purpose;
	bool b_first;
	unsigned repeat; /* run each side this many times and sum the counts; at least 1 */
	unsigned dither; /* chooses both sides' sampling period, as in RunRequest */
} SearchStep;

static inline bool search_step_builds(const SearchStep *step, size_t benchmark)
{
	return (step->benchmarks[benchmark / 64] >> (benchmark % 64)) & 1;
}

static inline void search_step_add_build(SearchStep *step, size_t benchmark)
{
	step->benchmarks[benchmark / 64] |= UINT64_C(1) << (benchmark % 64);
}

typedef struct {
	unsigned free_builders, free_boards;
	const SearchStep *in_flight; /* handed out earlier and not yet answered */
	size_t n_in_flight;
} SearchCapacity;

/* Writes at most `max` steps, the most useful first, and returns how many. EXPAND needs no
 * capacity. While the state is SEARCH_RUNNING, nothing is in flight and a builder and a board are
 * free, there is at least one. A step that was lost is offered again once it is not in flight. */
size_t search_plan(const Search *search, const SearchCapacity *capacity, SearchStep *steps,
		   size_t max);

typedef enum {
	SEARCH_RUNNING,
	SEARCH_DONE,            /* work still in flight can be dropped */
	SEARCH_GOOD_END_BROKEN, /* some benchmark does not build there */
	SEARCH_BAD_END_BROKEN,
	SEARCH_GOOD_END_FAILS, /* some benchmark crashes, answers wrongly or times out there */
} SearchState;

typedef struct {
	SearchState state;
	size_t benchmark;                /* the one at fault, in the three error states */
	SearchOutcome outcome;           /* for SEARCH_GOOD_END_FAILS */
	unsigned builds, runs;           /* spent */
	unsigned builds_left, runs_left; /* a rough estimate */
} SearchProgress;

SearchProgress search_progress(const Search *search);

/* Results */

typedef enum {
	SEARCH_CONFIRMED,
	SEARCH_NARROWED,
	SEARCH_GRADUAL,
	SEARCH_INCONCLUSIVE,
	SEARCH_DISMISSED,
	SEARCH_IMPROVED, /* faster or smaller between last_good and first_bad; blames nobody */
} SearchStatus;

typedef enum {
	SEARCH_SLOWER,
	SEARCH_BIGGER,
	SEARCH_TIMES_OUT,
	SEARCH_CRASHES,
	SEARCH_ANSWERS_WRONGLY,
} SearchKind;

typedef struct {
	double change, low, high; /* fractions, always finite: 0.17 is 17% slower */
} SearchChange;

typedef struct {
	SearchStatus status;
	SearchKind kind;
	size_t benchmark;
	const char *function; /* NULL: the benchmark as a whole */
	const char **group;   /* others counted with it, because cost moved between them */
	size_t n_group;
	int64_t last_good, first_bad; /* neighbours when confirmed; else the ends of what is left */
	int64_t *
		candidates; /* oldest first, ending in first_bad; none when dismissed or improved */
	size_t n_candidates;
	int64_t undone_by;   /* the revert at which the slowdown was seen to go; or 0 */
	SearchChange change; /* of the function with its group; zeros for a failure. 95% */
	SearchChange benchmark_change;
	bool hidden;
	SearchCode code;
	double before, after; /* mean samples a run, or bytes */
	const char *reason;   /* a static sentence; never NULL */
	int64_t *evidence;    /* ids of the pairs behind the verdict and `change` */
	size_t n_evidence;
	const Metric *metric;
	const char *score;
	bool is_value; /* it is about one of the runs' values, and `before` and `after` are such */
	bool is_cut_short; /* inconclusive for want of budget or time, which the job can give */
} SearchFinding;

/* What the two ends showed of one benchmark. */
typedef struct {
	bool identical; /* equal payloads: nothing was run */
	unsigned pairs;
	SearchChange change;
	double resolution; /* the smallest slowdown of the whole that these runs would have shown */
	double function_resolution; /* the same for the noisiest hot function */
	bool too_noisy;             /* a slowdown of 1.5 times a threshold could have been missed */
	unsigned runs_needed;     /* if so: the runs of this benchmark that would settle it; or 0 */
	unsigned failed_runs;     /* of payloads that otherwise run: the benchmark is flaky */
	bool is_fixed_in_time;    /* no work is given, and the shares moved but the total did not */
	const Metric *unresolved; /* of a value that is too noisy for its threshold; or NULL */
	const char *unresolved_score;
} SearchSummary;

typedef struct {
	SearchFinding *findings; /* one per culprit, benchmark and function */
	size_t n_findings;
	SearchSummary *summaries; /* one per benchmark */
	SearchBoardNoise *boards; /* learned in this hunt alone: see noise_merge() */
	size_t n_boards;
} SearchResults;

/* At any time; what is still open is SEARCH_INCONCLUSIVE. Names live as long as the Search. */
SearchResults *search_results(const Search *search);
void search_results_free(SearchResults *results);
void search_finding_deinit(SearchFinding *finding); /* for one that is taken out of them */

/* Whether the bad end has won back most of an earlier slowdown by `change`. The claim has a
 * `metric` only if it is about a value. */
bool search_recovered(const Search *search, const SearchClaim *claim, double change);
