/* The state of a search, shared by the files that advance it and those that read it. */
#pragma once

#include "compare/moved_cost.h"
#include "compare/sequential.h"
#include "search/search.h"
#include "search/segments.h"
#include "stats/belief.h"

typedef struct Lead Lead;

/* What a benchmark or a lead needs next. */
typedef enum { WANT_NOTHING, WANT_BUILD, WANT_MEASURE } WantKind;

typedef struct {
	WantKind kind;
	const char *reason;
	size_t at[2]; /* on the line: the point to build, or the two to compare */
	SearchPurpose purpose;
	unsigned done;    /* pairs of this series so far */
	unsigned depth;   /* how many pairs are worth making at once */
	bool by_belief;   /* the lead's belief chooses the points */
	bool is_optional; /* no verdict waits for it */
} Want;

/* A test, on fresh runs, of one point against another. */
typedef struct {
	PairSet *set; /* NULL while there is no test */
	size_t low, high;
	size_t from;    /* the first fresh pair, or failure */
	double level;   /* the e-value to reach */
	bool for_creep; /* it spans several gaps */
} Confirmation;

typedef struct {
	SearchStatus status;
	const char *reason;
	size_t low, high;
	Comparison comparison; /* for a failure, `from` and `to` count failures */
	Group group;
	Estimate change;
	double level;
	bool awaits_expansion;
	bool revert_checked, sized;
	size_t undone_at; /* the point at which a revert took it away; or 0 */
	bool is_cut_short;
	bool is_remainder; /* `change` is what other verdicts leave of the comparison's */
} Verdict;

/* Something that got worse along a stretch of line, and the search for where. */
struct Lead {
	const Line *line;
	size_t from, to;
	SearchOutcome
		failure; /* how the benchmark began to fail; SEARCH_RAN: `group` got costlier */
	bool only_that_failure; /* and not one that would hide it */
	bool routine;       /* opened as a precaution, and not worth a word if nothing is found */
	const Lead *parent; /* whose verdict on a merge it follows into a branch; or NULL */
	Group group;
	double cut; /* the log of the smallest slowdown that it looks for */

	Segments segments;
	Belief belief;
	double pair_variance; /* of one more pair's effect */
	Scatter scatter;
	double lent; /* these two as in an Effect */
	bool steady;
	double strength; /* in standard errors, when it was opened */
	unsigned ends_given_up;

	size_t creep_from; /* stretches before this point have been tested for creep */

	Confirmation confirmation;
	Verdict *verdicts;
	size_t n_verdicts;
	Want want;
	bool is_explained; /* another lead's culprit slowed its group too */
	bool done;
};

typedef struct {
	size_t index;
	bool wanted;
	const Metric *metric;
	Thresholds thresholds;
	Catalog catalog;
	Payload **payloads;
	size_t n_payloads;
	PairSet **sets;
	size_t n_sets;
	SumsOfSquares *squares; /* by board */
	size_t n_squares;

	size_t end; /* the bad end, or the last point before a failure */
	Want want;
	bool suspicious;    /* the ends look different, though no lead is due yet */
	size_t failing_end; /* the last `end` whose failure has had a lead */
	Want sizing;
	const Line *sizing_line;
	bool has_culprit; /* a slowdown has been proved */
	unsigned repeat;
	unsigned acquittals;
	Lead **leads;
	size_t n_leads;
} Benchmark;

/* What stands for all of it: the sum of its samples, or the value that they only explain. */
static inline Name benchmark_whole(const Benchmark *benchmark)
{
	return benchmark->metric->explains ? SCALAR_BIT : NO_NAME;
}

typedef struct {
	int64_t id;
	SumsOfSquares known; /* before this hunt */
} Board;

struct Search {
	SearchSettings settings; /* with defaults filled in, and its own copy of the hints */
	Line **lines;            /* the main line, then merged branches */
	size_t n_lines;
	Build **builds;
	size_t n_builds;
	Benchmark *benchmarks;
	Board *boards;
	size_t n_boards;
	unsigned builds_spent, runs_spent;
	unsigned culprits;
	bool thorough; /* nothing was found, so what is left to do is to earn the all-clear */
};

/* NULL if there is none. */
Payload *benchmark_payload(const Benchmark *benchmark, int64_t id);
PairSet *benchmark_find_set(const Benchmark *benchmark, const Payload *before,
			    const Payload *after);
const PairSet *benchmark_set_between(const Benchmark *benchmark, const Line *line, size_t low,
				     size_t high);

/* Makes it if there is none. */
PairSet *benchmark_set(Benchmark *benchmark, Payload *before, Payload *after);

double benchmark_threshold(const Benchmark *benchmark, const Group *group);

/* The budget, and each benchmark's part of it in pairs. */
unsigned search_max_runs(const Search *search);
unsigned search_pair_share(const Search *search);

/* How many pairs a question is given while others may wait. */
unsigned search_pair_limit(const Search *search);

/* Whether the budget allows it. */
bool search_affords(const Search *search, const Line *line, const Want *want);

static inline bool verdict_is_real(const Verdict *verdict)
{
	return verdict->status == SEARCH_CONFIRMED || verdict->status == SEARCH_NARROWED ||
	       verdict->status == SEARCH_GRADUAL;
}

/* The passes of payloads that both run and fail: how many failed, and of how many. */
unsigned benchmark_flaky_passes(const Benchmark *benchmark, unsigned *passes);
