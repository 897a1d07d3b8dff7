#include "hunt/follow/recovery.h"

#include "hunt/follow/ledger.h"
#include "hunt/values.h"
#include "store/names.h"
#include "store/pair.h"
#include "store/recovery.h"
#include "sys/array.h"
#include "sys/log.h"

#include <math.h>

/* All chosen. The least share of a finding that closes it, however wide the intervals are. */
static const double LEAST_TO_CLOSE = 0.6;
/* The least share of one that is worth a search for its commit. */
static const double LEAST_TO_SEARCH = 0.25;
/* Findings whose sizes, as logarithms, are closer than this cannot be told apart by a gain. */
static const double SAME_SIZE = 0.02;

typedef struct {
	Outstanding *all;
	size_t count;
} OpenFindings;

#define EACH_OPEN(each, open)                                                                      \
	Outstanding *each = (open).all;                                                            \
	(each) < ARRAY_END((open).all, (open).count);                                              \
	(each)++

/* A commit, or a stretch of them, at which a cost fell. */
typedef struct {
	Recovered row;
	const SearchFinding *finding; /* as the reversed search saw it */
	const char *reverts;
	OpenFindings open;
} Fix;

static OpenFindings open_findings(Engine *engine, const Hunt *hunt, size_t position, int64_t point)
{
	OpenFindings open;

	open.all = store_outstanding(engine_store(engine), engine_arena(engine), &hunt->row,
				     hunt->benchmarks[position].id, point, &open.count);
	return open;
}

static double threshold_of(const Hunt *hunt, const Outstanding *old)
{
	return values_threshold(hunt->job, old->benchmark, old->function, old->metric, old->score);
}

/* What is left of a finding. This and the next are logarithms of ratios, which add. */
static double cost_left(const Outstanding *old)
{
	return log1p(old->change) - old->gain;
}

static double margin_of(double low, double high)
{
	return (log1p(high) - log1p(MAX(low, 0))) / 2;
}

static bool has_same_metric(const Outstanding *old, const SearchFinding *found)
{
	return g_str_equal(old->metric, found->metric->name) &&
	       g_strcmp0(old->score, found->score) == 0;
}

static bool has_same_function(const Outstanding *old, const SearchFinding *found)
{
	if (!old->function || !found->function)
		return old->function == found->function;
	for (size_t i = 0; i < found->n_group; i++)
		if (g_str_equal(found->group[i], old->function))
			return true;
	return g_str_equal(old->function, found->function) ||
	       g_strv_contains(old->group, found->function);
}

static bool shows_gain(const Hunt *hunt, const SearchResults *results, size_t position,
		       const Outstanding *old)
{
	double least = MAX(threshold_of(hunt, old), LEAST_TO_SEARCH * old->change);

	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *found = &results->findings[i];

		if (found->status == SEARCH_IMPROVED && found->benchmark == position &&
		    has_same_metric(old, found) && has_same_function(old, found))
			return true;
	}
	least = MIN(least, expm1(cost_left(old)));

	SearchClaim claim = {position, old->function,
			     !g_str_equal(old->metric, hunt->job->metric->name)
				     ? metric_find(old->metric)
				     : NULL,
			     old->score};

	return search_recovered(hunt->search, &claim, least);
}

static bool runs_at_newer_end(Engine *engine, const Hunt *hunt, size_t position)
{
	return store_pair_ran_well(engine_store(engine), hunt->row.id, hunt->row.bad,
				   hunt->benchmarks[position].id);
}

static void ask_for_search(Engine *engine, const Hunt *hunt, size_t position, int64_t good,
			   int64_t bad)
{
	stretch_add(engine_store(engine), "recovery", hunt->row.job, hunt->benchmarks[position].id,
		    good, bad);
}

/* The failure went at a commit that no hunt looked at. */
static void close_without_commit(Store *store, const Hunt *hunt, size_t position,
				 const Outstanding *old)
{
	g_autofree char *component = store_line_component(store, hunt->row.id, hunt->row.good);

	store_recovery_add(store, &(Recovered){old->id, hunt->row.id, hunt->row.good, component,
					       .won_back = 1, .closes = true});
	ledger_wake_failed_runs(store, hunt->row.job, hunt->benchmarks[position].id);
}

/* Stretches that wait to be judged will show their own gains, and their ends may not build. */
static void ask_about_newer_commits(Engine *engine, const Hunt *hunt, size_t position, int64_t bad)
{
	Stretches waiting = ledger_waiting(engine, hunt->row.job);
	int64_t good = hunt->row.bad;

	for (EACH_STRETCH(each, waiting)) {
		if (each->benchmark != hunt->benchmarks[position].id || good == bad ||
		    each->fault == STRETCH_UNTRIED || each->fault == STRETCH_CUT_SHORT ||
		    g_str_equal(each->kind, "recovery"))
			continue;
		if (each->good == good)
			good = each->bad;
		else if (each->bad == bad)
			bad = each->good;
	}
	ask_for_search(engine, hunt, position, good, bad);
}

static void consider_benchmark(Engine *engine, const Hunt *hunt, const SearchResults *results,
			       size_t position, const Watch *watch)
{
	OpenFindings before = open_findings(engine, hunt, position, hunt->row.good);
	bool is_newest = g_str_equal(hunt->row.kind, "watch"), has_gain = false, has_new = false;

	for (EACH_OPEN(old, before)) {
		if (old->hunt == hunt->row.id)
			continue;
		if (!finding_is_failure(old->kind))
			has_gain |= shows_gain(hunt, results, position, old);
		else if (is_newest && runs_at_newer_end(engine, hunt, position))
			close_without_commit(engine_store(engine), hunt, position, old);
	}
	if (has_gain)
		ask_for_search(engine, hunt, position, hunt->row.good, hunt->row.bad);
	if (is_newest)
		return;

	/* Its fix may be among the newer commits, which were judged before it was known. */
	OpenFindings now = open_findings(engine, hunt, position, hunt->row.bad);
	for (EACH_OPEN(each, now))
		has_new |= each->hunt == hunt->row.id && each->is_first &&
			   !finding_is_failure(each->kind);
	if (has_new)
		ask_about_newer_commits(engine, hunt, position, watch->baseline);
}

void recovery_consider(Engine *engine, const Hunt *hunt, const SearchResults *results)
{
	Watch watch = store_watch(engine_store(engine), hunt->row.job);

	if (g_str_equal(hunt->row.kind, "watch"))
		store_culprits_landed(engine_store(engine), &hunt->row);
	for (size_t i = 0; i < hunt->benchmark_count && watch.baseline; i++)
		consider_benchmark(engine, hunt, results, i, &watch);
}

static bool has_failure(OpenFindings open)
{
	for (EACH_OPEN(each, open))
		if (finding_is_failure(each->kind))
			return true;
	return false;
}

void recovery_consider_failure(Engine *engine, const Hunt *hunt, size_t position)
{
	bool is_first_try = g_str_equal(hunt->row.kind, "watch");

	if (runs_at_newer_end(engine, hunt, position) &&
	    (is_first_try || has_failure(open_findings(engine, hunt, position, hunt->row.good))))
		ask_for_search(engine, hunt, position, hunt->row.good, hunt->row.bad);
}

static void credit(Engine *engine, const Hunt *hunt, const Fix *fix, Outstanding *old, double gain,
		   bool closes)
{
	Recovered row = fix->row;

	old->gain += gain;
	row.finding = old->id;
	row.gain = gain;
	row.closes = closes;
	row.won_back = closes ? 1 : 1 - expm1(cost_left(old)) / old->change;
	store_recovery_add(engine_store(engine), &row);
	log_info("%s: %.12s wins back %.0f%% of what %.12s cost", hunt->job->name,
		 row.sha ? row.sha : "a commit", 100 * row.won_back, old->first_bad);
	old->id = 0; /* one commit is credited once */
}

static bool is_reverted(const Fix *fix, const Outstanding *old)
{
	return g_strcmp0(fix->reverts, old->first_bad) == 0;
}

/* What would be left must be too small to matter, or to tell from nothing. */
static bool would_close(const Hunt *hunt, const Outstanding *old, double gain, double margin)
{
	double left = cost_left(old) - gain;

	return expm1(left) <= (1 - LEAST_TO_CLOSE) * old->change &&
	       left <= MAX(log1p(threshold_of(hunt, old)) / 2,
			   hypot(margin, margin_of(old->low, old->high)));
}

/*
 * Where other commits have changed the cost since, a whole revert has another ratio than its
 * culprit. Where none has, one that plainly leaves a regression has reverted only a part.
 */
static bool revert_closes(const Hunt *hunt, const Fix *fix, const Outstanding *old, double gain,
			  double margin)
{
	double threshold = log1p(threshold_of(hunt, old));
	bool is_as_found = fabs(fix->finding->after - old->after) < old->after * threshold / 2;

	if (is_as_found &&
	    cost_left(old) - gain > threshold + hypot(margin, margin_of(old->low, old->high)))
		return false;
	return gain >= LEAST_TO_CLOSE * cost_left(old);
}

static bool concerns(const Fix *fix, const Outstanding *old, bool as_whole)
{
	return old->id && !finding_is_failure(old->kind) && has_same_metric(old, fix->finding) &&
	       (as_whole ? !old->function : old->function && has_same_function(old, fix->finding));
}

/* The finding that the commit reverts; else the one nearest to the gain, and then the newest. */
static Outstanding *best_match(const Fix *fix, double gain, bool as_whole)
{
	Outstanding *best = NULL;

	for (EACH_OPEN(old, fix->open)) {
		if (!concerns(fix, old, as_whole))
			continue;
		if (is_reverted(fix, old))
			return old;
		if (!best || fabs(cost_left(old) - gain) < fabs(cost_left(best) - gain) - SAME_SIZE)
			best = old;
	}
	return best;
}

/* Shares a gain out among the findings of its function, or of the whole. True if any got some. */
static bool share_gain(Engine *engine, const Hunt *hunt, const Fix *fix, bool as_whole)
{
	const SearchFinding *found = fix->finding;
	const SearchChange *change = as_whole ? &found->benchmark_change : &found->change;
	double margin = margin_of(change->low, change->high);
	const Cost cost = {hunt->benchmarks[found->benchmark].id, found->metric->name, found->score,
			   as_whole ? NULL : found->function};
	double credited = store_recovery_credited(engine_store(engine), fix->row.point, &cost);
	double gain = log1p(change->change) - credited;
	bool shared = false;

	/* What a function's finding got is no gain for a finding of the whole as well. */
	if (change->low <= 0 || (as_whole && found->function && credited > 0))
		return false;
	for (Outstanding *old; (old = best_match(fix, gain, as_whole)); shared = true) {
		bool is_remainder = shared || credited > 0;
		double noise =
			is_remainder ? MAX(2 * margin, log1p(threshold_of(hunt, old)) / 2) : 0;
		double part = MIN(gain, cost_left(old));

		if (gain <= noise || (part < LEAST_TO_SEARCH * cost_left(old) && as_whole))
			break;
		credit(engine, hunt, fix, old, part,
		       is_reverted(fix, old) ? revert_closes(hunt, fix, old, gain, margin)
					     : would_close(hunt, old, gain, margin));
		gain -= part;
	}
	return shared;
}

/* What could not be judged while the benchmark failed can be now. */
static void credit_failure(Engine *engine, const Hunt *hunt, const Fix *fix, bool is_on_line)
{
	Store *store = engine_store(engine);
	Stretches stretches = ledger_waiting(engine, hunt->row.job);

	for (EACH_OPEN(old, fix->open))
		if (finding_is_failure(old->kind))
			credit(engine, hunt, fix, old, 0, true);
	for (EACH_STRETCH(each, stretches)) {
		if (each->benchmark != hunt->benchmarks[fix->finding->benchmark].id)
			continue;
		if (each->fault == STRETCH_BAD_RUN)
			stretch_wake(store, each);
		else if (each->fault == STRETCH_GOOD_RUN && each->bad == hunt->row.bad)
			stretch_split(store, each, is_on_line ? fix->row.point : each->bad);
	}
}

static void credit_fix(Engine *engine, const Hunt *hunt, const SearchFinding *found, bool as_whole)
{
	Store *store = engine_store(engine);
	Arena *arena = engine_arena(engine);
	int64_t after = found->last_good, before = found->first_bad;
	int64_t benchmark = hunt->benchmarks[found->benchmark].id;
	char *component = arena_keep(arena, store_line_component(store, hunt->row.id, after));
	json_t *commits = arena_keep_json(arena, store_point_commits(store, after));
	const char *sha =
		found->status == SEARCH_CONFIRMED ? json_get_text(commits, component) : NULL;
	const Fix fix = {{0, hunt->row.id, after, component, sha},
			 found,
			 arena_keep(arena, store_revision_reverts(store, sha)),
			 open_findings(engine, hunt, found->benchmark, before)};
	bool is_on_line = store_line_between(store, arena, hunt->row.id, before, after).count > 1;

	/* In the range, a merge stands for its branch, and is known by the point before it. */
	if (!is_on_line) {
		before = store_line_branch_of(store, hunt->row.id, after);
		after = store_line_next(store, hunt->row.id, before);
	}
	if (finding_is_failure(found->kind)) {
		if (!as_whole)
			credit_failure(engine, hunt, &fix, is_on_line);
	} else if (share_gain(engine, hunt, &fix, as_whole) && after) {
		/* Between the ends of the range, the gain may have hidden a new regression. */
		stretch_add(store, "catch_up", hunt->row.job, benchmark, hunt->row.good, before);
		stretch_add(store, "catch_up", hunt->row.job, benchmark, after, hunt->row.bad);
	}
}

void recovery_finish(Engine *engine, const Hunt *hunt, const SearchResults *results)
{
	for (int as_whole = 0; as_whole <= 1; as_whole++)
		for (size_t i = 0; i < results->n_findings; i++)
			if (finding_is_real(results->findings[i].status))
				credit_fix(engine, hunt, &results->findings[i], as_whole);
	ledger_finish(engine, hunt, results);
}
