#include "hunt/follow/ledger.h"

#include "job/timed.h"
#include "store/names.h"
#include "sys/array.h"

#include <math.h>

/* All chosen. A try costs a few builds, so a lasting fault gets one a day. */
enum {
	FIRST_PAUSE_SECONDS = 1800,
	LONGEST_PAUSE_SECONDS = 86400,
	PROMPT_TRIES = 2,  /* after so many, a stretch no longer gets one at each look */
	HOPEFUL_TRIES = 5, /* or when its benchmark has judged newer commits */
};

static bool is_build_fault(StretchFault fault)
{
	return fault == STRETCH_GOOD_BUILD || fault == STRETCH_BAD_BUILD;
}

static bool is_at_good_end(StretchFault fault)
{
	return fault == STRETCH_GOOD_BUILD || fault == STRETCH_GOOD_RUN;
}

/* A failure that a commit was convicted of does not pass with time, nor does a budget grow. */
static bool may_pass(const Stretch *stretch)
{
	return stretch->fault != STRETCH_BAD_RUN && stretch->fault != STRETCH_CUT_SHORT;
}

bool stretch_is_ahead(const Stretch *stretch, const Watch *watch)
{
	return stretch->good == watch->baseline && g_str_equal(stretch->kind, "catch_up");
}

bool stretch_needs_locating(const Stretch *stretch)
{
	return is_build_fault(stretch->fault) && !stretch->is_located;
}

/* Then what was located may have been mended, and another commit be at fault. */
static bool has_new_error(Engine *engine, const Stretch *stretch, const HuntRow *hunt)
{
	Store *store = engine_store(engine);
	int64_t id = store_build_observed(store, hunt->id, hunt->bad, stretch->benchmark);
	const char *error = store_build(store, engine_arena(engine), id).reason;

	return error && !g_str_has_suffix(stretch->reason, error);
}

void stretch_fail(Engine *engine, Stretch *stretch, const HuntRow *hunt, StretchFault fault,
		  const char *reason)
{
	bool was_locating = g_str_equal(hunt->kind, "breakage");

	stretch->is_located &= fault == stretch->fault;
	if (stretch->is_located && fault == STRETCH_BAD_BUILD && !was_locating)
		stretch->is_located = !has_new_error(engine, stretch, hunt);
	/* That of a stretch that is located names the commit. */
	if (!stretch->is_located || was_locating)
		stretch->reason = reason;
	stretch->fault = fault;
	stretch->hunt = 0;
	stretch->config = hunt->config;
	stretch->retry_at = engine_now(engine) +
			    MIN(FIRST_PAUSE_SECONDS * exp2(stretch->tries), LONGEST_PAUSE_SECONDS);
	stretch->tries++;
	if (!may_pass(stretch))
		stretch->retry_at = G_MAXDOUBLE;
	else if (stretch_needs_locating(stretch) && stretch->tries <= PROMPT_TRIES && !was_locating)
		stretch->retry_at = 0;
	store_ledger_save(engine_store(engine), stretch);
}

void stretch_add(Store *store, const char *kind, int64_t job, int64_t benchmark, int64_t good,
		 int64_t bad)
{
	g_autoptr(Arena) arena = arena_new();
	Stretches known = store_ledger_waiting(store, arena, job);

	for (EACH_STRETCH(each, known))
		if (each->benchmark == benchmark && each->good == good && each->bad == bad &&
		    g_str_equal(each->kind, kind))
			return;
	if (good != bad)
		store_ledger_save(store, &(Stretch){0, job, benchmark, good, bad, .kind = kind});
}

void stretch_postpone(Store *store, Stretch *stretch, double until)
{
	stretch->retry_at = until;
	store_ledger_save(store, stretch);
}

void stretch_wake(Store *store, Stretch *stretch)
{
	stretch_postpone(store, stretch, 0);
}

void stretch_split(Store *store, Stretch *stretch, int64_t point)
{
	bool keeps_older = is_at_good_end(stretch->fault);
	const Stretch whole = *stretch;

	*(keeps_older ? &stretch->bad : &stretch->good) = point;
	store_ledger_save(store, stretch);
	stretch_add(store, whole.kind, whole.job, whole.benchmark, keeps_older ? point : whole.good,
		    keeps_older ? whole.bad : point);
}

static Stretches stretches_of(Engine *engine, const Hunt *hunt, size_t position)
{
	return store_ledger_of_hunt(engine_store(engine), engine_arena(engine), hunt->row.id,
				    hunt->benchmarks[position].id);
}

Stretches ledger_waiting(Engine *engine, int64_t job)
{
	return store_ledger_waiting(engine_store(engine), engine_arena(engine), job);
}

bool ledger_survives(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
		     const char *problem)
{
	Stretches held = stretches_of(engine, hunt, progress->benchmark);
	StretchFault fault = hunt->kind->is_reversed                     ? STRETCH_OTHER
			     : progress->state == SEARCH_BAD_END_BROKEN  ? STRETCH_BAD_BUILD
			     : progress->state == SEARCH_GOOD_END_BROKEN ? STRETCH_GOOD_BUILD
									 : STRETCH_GOOD_RUN;

	for (EACH_STRETCH(each, held))
		stretch_fail(engine, each, &hunt->row, fault, problem);
	return true;
}

/* Why the cost of the newer end is not known, if a commit was found to make the benchmark fail. */
static const char *explain_failure(Engine *engine, const Hunt *hunt, const SearchResults *results,
				   size_t position)
{
	for (size_t i = 0; i < results->n_findings && !hunt->kind->is_reversed; i++) {
		const SearchFinding *finding = &results->findings[i];

		if (finding->benchmark != position || !finding_is_failure(finding->kind) ||
		    !finding_is_real(finding->status) || finding->undone_by)
			continue;
		g_autofree char *label =
			store_line_label(engine_store(engine), hunt->row.id, finding->first_bad);
		g_autofree char *how = g_strdelimit(g_strdup(kind_names[finding->kind]), "_", ' ');

		return arena_keep(engine_arena(engine),
				  g_strdup_printf("%s %s since %s", hunt->benchmarks[position].name,
						  how, label));
	}
	return NULL;
}

/* Why a change has no verdict, if the job could give it one. What may be noise is not owed. */
static const char *explain_cut_short(Engine *engine, const Hunt *hunt, const SearchResults *results,
				     size_t position)
{
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];

		if (finding->benchmark != position || finding->status != SEARCH_INCONCLUSIVE ||
		    !finding->is_cut_short)
			continue;
		if (finding_is_failure(finding->kind) ||
		    (finding->change.low > 0 && !results->summaries[position].is_fixed_in_time))
			return arena_keep(engine_arena(engine),
					  g_strdup_printf("hunt %" G_GINT64_FORMAT
							  " was inconclusive: %s",
							  hunt->row.id, finding->reason));
	}
	return NULL;
}

/* What a benchmark's verdict on new commits says of its older stretches. */
static void learn_from_new_commits(Engine *engine, const Hunt *hunt, const SearchResults *results)
{
	Stretches older = ledger_waiting(engine, hunt->row.job);
	size_t position;

	for (EACH_STRETCH(each, older)) {
		if (each->good == hunt->row.good ||
		    !hunt_find_benchmark(hunt, each->name, &position))
			continue;
		bool is_identical = results->summaries[position].identical;

		/* An equal payload fails as before; and a fix may be looked for up to any end. */
		if (each->fault == STRETCH_BAD_RUN
			    ? is_identical && each->bad == hunt->row.good
			    : g_str_equal(each->kind, "recovery") && each->fault == STRETCH_OTHER)
			each->bad = hunt->row.bad;
		if (may_pass(each) && each->tries <= HOPEFUL_TRIES)
			each->retry_at = 0;
		store_ledger_save(engine_store(engine), each);
	}
}

void ledger_finish(Engine *engine, const Hunt *hunt, const SearchResults *results)
{
	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const char *failure = explain_failure(engine, hunt, results, i);
		const char *cut_short = explain_cut_short(engine, hunt, results, i);
		Stretches held = stretches_of(engine, hunt, i);

		for (EACH_STRETCH(each, held))
			if (failure)
				stretch_fail(engine, each, &hunt->row, STRETCH_BAD_RUN, failure);
			else if (cut_short)
				stretch_fail(engine, each, &hunt->row, STRETCH_CUT_SHORT,
					     cut_short);
			else
				store_ledger_remove(engine_store(engine), each->id);
	}
	if (hunt->benchmark_count && g_str_equal(hunt->row.kind, "watch"))
		learn_from_new_commits(engine, hunt, results);
}

void ledger_settle(Engine *engine)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) ended = store_ledger_ended_hunts(store);

	for (unsigned i = 0; i < ended->len; i++) {
		HuntRow hunt = store_hunt(store, g_array_index(ended, int64_t, i));
		Stretches held = store_ledger_of_hunt(store, engine_arena(engine), hunt.id, 0);
		g_autofree char *problem = store_hunt_problem(store, hunt.id);
		g_autofree char *reason =
			g_strdup_printf("hunt %" G_GINT64_FORMAT " was set aside: %s", hunt.id,
					problem ? problem : "it ended without a verdict");

		for (EACH_STRETCH(each, held))
			if (hunt.state == HUNT_CANCELLED)
				store_ledger_remove(store, each->id);
			else
				stretch_fail(engine, each, &hunt, STRETCH_ERROR, reason);
		if (hunt.state == HUNT_CANCELLED)
			store_watch_set_notice(
				store, hunt.job,
				"a hunt was cancelled, so its commits were not judged");
	}
}

/* Neither can be judged while the commit between them fails, but the two together may. */
static bool belong_together(const Stretch *older, const Stretch *newer, const Watch *watch)
{
	bool older_ends_badly =
		older->fault == STRETCH_BAD_BUILD || older->fault == STRETCH_BAD_RUN;

	return older->id && newer->id && older->bad == newer->good &&
	       g_str_equal(older->kind, newer->kind) && older->fault != STRETCH_UNTRIED &&
	       older->fault != STRETCH_CUT_SHORT && !stretch_is_ahead(newer, watch) &&
	       (is_at_good_end(newer->fault) ||
		(older_ends_badly && newer->fault == STRETCH_BAD_BUILD));
}

static void join(Store *store, Stretch *older, Stretch *newer)
{
	/* It is worth a try now unless its new end is known to fail. */
	older->bad = newer->bad;
	older->tries = 1;
	older->is_located &= older->fault == STRETCH_BAD_BUILD;
	if (newer->fault == STRETCH_GOOD_BUILD || stretch_needs_locating(older))
		older->retry_at = 0;
	store_ledger_save(store, older);
	store_ledger_remove(store, newer->id);
	newer->id = 0;
}

static void join_neighbours(Store *store, Stretches stretches, const Watch *watch)
{
	const Stretch *end = ARRAY_END(stretches.all, stretches.count);
	Stretch *first = stretches.all; /* of the same benchmark */

	for (EACH_STRETCH(older, stretches)) {
		if (older->benchmark != first->benchmark)
			first = older;
		for (Stretch *newer = first; newer < end && newer->benchmark == first->benchmark;)
			if (belong_together(older, newer, watch)) {
				join(store, older, newer);
				newer = first;
			} else {
				newer++;
			}
	}
}

Stretch *ledger_next(Engine *engine, const Watch *watch)
{
	Stretches stretches = ledger_waiting(engine, watch->job);
	Stretch *next = NULL;

	join_neighbours(engine_store(engine), stretches, watch);
	for (EACH_STRETCH(each, stretches))
		if (each->id && each->retry_at <= engine_now(engine) &&
		    (!next || each->id < next->id))
			next = each;
	return next;
}

void ledger_reconsider(Engine *engine, const Watch *watch, int64_t config)
{
	Stretches stretches = ledger_waiting(engine, watch->job);

	for (EACH_STRETCH(each, stretches)) {
		bool is_recent = each->tries <= PROMPT_TRIES && !each->is_located &&
				 may_pass(each) && !stretch_is_ahead(each, watch);

		if (is_recent || each->config != config)
			stretch_wake(engine_store(engine), each);
	}
}

void ledger_wake(Store *store, int64_t job)
{
	g_autoptr(Arena) arena = arena_new();
	Stretches stretches = store_ledger_waiting(store, arena, job);

	for (EACH_STRETCH(each, stretches))
		if (may_pass(each))
			stretch_wake(store, each);
}

void ledger_wake_failed_runs(Store *store, int64_t job, int64_t benchmark)
{
	g_autoptr(Arena) arena = arena_new();
	Stretches stretches = store_ledger_waiting(store, arena, job);

	/* One whose newer end still fails finds the failure anew, which would wake it again. */
	for (EACH_STRETCH(each, stretches))
		if (each->benchmark == benchmark && each->fault == STRETCH_BAD_RUN &&
		    each->tries <= HOPEFUL_TRIES)
			stretch_wake(store, each);
}

const char *ledger_blocker(Engine *engine, const Watch *watch, const Job *job)
{
	Stretches stretches = ledger_waiting(engine, watch->job);
	const Stretch *last = NULL;
	size_t count = 0;

	for (EACH_STRETCH(each, stretches)) {
		bool is_newest =
			stretch_is_ahead(each, watch) ||
			(each->bad == watch->baseline && g_str_equal(each->kind, "catch_up"));

		if (!is_newest || each->fault == STRETCH_UNTRIED || !may_pass(each) ||
		    is_timed_build(each->name))
			continue;
		count += !last || last->benchmark != each->benchmark;
		last = each;
	}
	if (!last || count < job->benchmark_count)
		return NULL;
	return arena_keep(engine_arena(engine),
			  g_strconcat("no benchmark could be judged: ", last->reason, NULL));
}
