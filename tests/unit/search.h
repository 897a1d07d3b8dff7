/* A small simulated hunt, for the tests of the search. */
#pragma once

#include "sim/farm.h"
#include "support/unit.h"

/* The default function under test, f5, has 644 samples a run. */
enum { SUSPECT = 5, SPARE = MAX_FUNCTIONS - 1, CULPRIT = 41, COMMITS = 64 };

typedef struct {
	Random random;
	History history;
	Farm farm;
	SearchProgress progress;
	SearchResults *results;
} Case;

static inline Case case_new(uint64_t seed, size_t benchmarks)
{
	static const double costs[] = {3000, 2000, 1500, 1000, 800, 644, 500, 400, 120, 60};
	Case c = {{seed}, {COMMITS, benchmarks, .codegen_rate = 0.2, .churn = 0.1}};

	for (size_t b = 0; b < benchmarks; b++)
		for (size_t f = 0; f < G_N_ELEMENTS(costs); f++)
			c.history.start[b].functions[f] = (Function){costs[f], 1, 1000, NOBODY};
	return c;
}

static inline void case_edit(Case *c, size_t commit, Edit edit)
{
	edit.commit = commit;
	c->history.edits[c->history.n_edits++] = edit;
}

static inline void case_slow(Case *c, size_t commit, int function, double factor)
{
	case_edit(c, commit, (Edit){EDIT_CODE, 0, function, factor});
}

/* After this, the farm and its settings can be changed. */
static inline void case_ready(Case *c, const BoardModel *model)
{
	history_write(&c->history, &c->random);
	c->farm = farm_new(&c->history, model, &c->random);
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		c->farm.boards[i].speed = 1;
		c->farm.boards[i].shift_function = NOBODY;
	}
}

static inline void case_hunt(Case *c)
{
	if (!c->history.commits)
		case_ready(c, &BOARD_MODELS[0]);
	c->progress = farm_hunt(&c->farm);
	c->results = search_results(c->farm.search);
}

static inline void case_deinit(Case *c)
{
	search_results_free(c->results);
	search_free(c->farm.search);
	history_deinit(&c->history);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_deinit)

static inline size_t case_count(const Case *c, SearchStatus status)
{
	size_t count = 0;

	for (size_t i = 0; i < c->results->n_findings; i++)
		count += c->results->findings[i].status == status;
	return count;
}

static inline SearchFinding case_finding(const Case *c, SearchStatus status, int64_t first_bad)
{
	for (size_t i = 0; i < c->results->n_findings; i++)
		if (c->results->findings[i].status == status &&
		    c->results->findings[i].first_bad == first_bad)
			return c->results->findings[i];
	fail_msg("no finding of status %d at commit %d", status, (int)first_bad);
	abort();
}

/* The one finding of that status. */
static inline SearchFinding case_only(const Case *c, SearchStatus status, int64_t first_bad)
{
	assert_int_equal(case_count(c, status), 1);
	return case_finding(c, status, first_bad);
}
