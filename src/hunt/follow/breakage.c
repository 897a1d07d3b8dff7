#include "hunt/follow/breakage.h"

#include "hunt/follow/ledger.h"
#include "hunt/retry.h"
#include "job/timed.h"
#include "store/notice.h"
#include "sys/array.h"
#include "sys/log.h"

/*
 * An outage looks like a commit that breaks the build. So before one is named, the commit before it
 * must build from clean trees, and after that it must fail again.
 */
static const char CHECK[] = "check from clean trees which commit breaks the build";
enum { FAILED_CHECKS = 2 };

/* What the builds of one point have shown. */
typedef struct {
	int64_t point, last_failure;
	const char *error; /* of that failure */
	bool has_built, passed_check;
	unsigned failures, failed_checks;
} Tries;

typedef enum { BISECTING, LOCATED, BUILDS_AFTER_ALL, CANNOT_TELL } Outcome;

typedef struct {
	Outcome outcome;
	const Tries *works, *fails; /* neighbours once it is LOCATED */
	const Tries *next;
	bool next_is_check;
} Bisection;

/* They begin at the end that is expected to build. */
static Tries *load_tries(Engine *engine, const Hunt *hunt, bool is_reversed, size_t *count)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) line = store_line_load(store, hunt->row.id, 0);
	g_autoptr(GHashTable) by_point = g_hash_table_new(NULL, NULL);
	Tries *points = arena_array(engine_arena(engine), Tries, line->len);
	size_t seen_count;
	const SeenBuild *seen =
		store_builds_seen(store, engine_arena(engine), hunt->row.id, &seen_count);

	*count = line->len;
	for (size_t i = 0; i < *count; i++) {
		points[i].point =
			g_array_index(line, SearchPoint, is_reversed ? *count - 1 - i : i).id;
		g_hash_table_insert(by_point, ID_TO_KEY(points[i].point), &points[i]);
	}
	for (const SeenBuild *build = seen; build < ARRAY_END(seen, seen_count); build++) {
		Tries *tries = g_hash_table_lookup(by_point, ID_TO_KEY(build->point));
		bool is_check = g_str_equal(build->reason, CHECK);
		unsigned weight = build->timed_out ? BUILD_TRIES : 1;

		if (build->is_ok) {
			tries->has_built = true;
			tries->passed_check |= is_check;
			tries->failures = 0;
		} else {
			tries->last_failure = build->id;
			tries->error = store_build(store, engine_arena(engine), build->id).reason;
			tries->failures += weight;
			tries->failed_checks += is_check * weight;
		}
	}
	return points;
}

static Bisection bisect(const Tries *points, size_t count, bool names_culprit)
{
	const Tries *first = points, *last = points + count - 1, *fails = first + 1;

	if (last->has_built)
		return (Bisection){BUILDS_AFTER_ALL};
	if (!last->failures)
		return (Bisection){.next = last};
	if (!first->has_built)
		return first->failures < BUILD_TRIES ? (Bisection){.next = first}
						     : (Bisection){CANNOT_TELL, .fails = last};

	while (fails->has_built || !fails->failures)
		fails++;
	const Tries *works = fails;
	while (!works->has_built)
		works--;

	if (fails - works > 1)
		return (Bisection){.next = works + (fails - works) / 2};
	if (!names_culprit)
		return fails->failures < BUILD_TRIES ? (Bisection){.next = fails}
						     : (Bisection){LOCATED, works, fails};
	if (!works->passed_check)
		return works->failures < BUILD_TRIES
			       ? (Bisection){.next = works, .next_is_check = true}
			       : (Bisection){CANNOT_TELL, .fails = fails};
	if (fails->failed_checks < FAILED_CHECKS)
		return (Bisection){.next = fails, .next_is_check = true};
	return (Bisection){LOCATED, works, fails};
}

/*
 * An older commit that fails with another error may have been mended since. So this looks for where
 * the newest error begins, and only if nothing builds just before that for the first failure.
 */
static Bisection bisect_newest_error(const Tries *points, size_t count)
{
	const Tries *last = points + count - 1, *same = last, *other = last;

	if (last->has_built || !last->failures)
		return bisect(points, count, true);
	while (--other > points && !other->has_built) {
		if (!other->failures)
			continue;
		if (g_strcmp0(other->error, last->error) != 0)
			return same - other > 1 ? (Bisection){.next = other + (same - other) / 2}
						: bisect(points, count, true);
		same = other;
	}
	return bisect(other, last - other + 1, true);
}

static Bisection review(Engine *engine, const Hunt *hunt, Stretches *held)
{
	size_t count;

	*held = store_ledger_of_hunt(engine_store(engine), engine_arena(engine), hunt->row.id, 0);
	bool is_reversed = held->count && held->all->fault == STRETCH_GOOD_BUILD;
	const Tries *points = load_tries(engine, hunt, is_reversed, &count);

	if (count < 2)
		return (Bisection){BUILDS_AFTER_ALL};
	return is_reversed ? bisect(points, count, false) : bisect_newest_error(points, count);
}

bool breakage_next_build(Engine *engine, Hunt *hunt, SearchStep *step)
{
	Stretches held;
	Bisection bisection = review(engine, hunt, &held);

	if (bisection.outcome != BISECTING)
		return false;
	if (bisection.next_is_check && !hunt->row.fresh) {
		store_hunt_make_fresh(engine_store(engine), hunt->row.id);
		hunt->row.fresh = true;
	}
	*step = (SearchStep){SEARCH_BUILD,
			     bisection.next_is_check ? CHECK : "find where the build fails",
			     bisection.next->point};
	search_step_add_build(step, 0);
	return true;
}

static bool is_of_component(const BuildRow *build)
{
	return build->log && build->component_logs &&
	       g_strv_contains(build->component_logs, build->log);
}

/* Of old history nobody needs to hear. */
static void tell_list(Store *store, const Hunt *hunt, const Watch *watch, const BuildRow *build)
{
	const char *benchmark =
		is_of_component(build) ? NULL : timed_build_benchmark(hunt->benchmarks->name);
	g_autofree char *component = store_line_component(store, hunt->row.id, build->point);
	g_autoptr(json_t) commits = store_point_commits(store, build->point);
	const char *commit = json_get_text(commits, component);

	if (hunt->row.bad != watch->baseline && hunt->row.good != watch->baseline)
		return;
	log_warning("%s: %s does not build since %.12s", hunt->job->name,
		    benchmark ? benchmark : "a component", commit);
	store_notice_broken_build(store, hunt->row.job, benchmark, commit, build->reason);
}

static char *explain(Store *store, const Hunt *hunt, const Bisection *bisection, StretchFault fault,
		     const BuildRow *build)
{
	g_autofree char *label = store_line_label(store, hunt->row.id, build->point);

	if (bisection->outcome == CANNOT_TELL)
		return g_strdup_printf("it does not build at %s, nor at commits that should: %s",
				       label, build->reason);
	return g_strdup_printf("it does not build %s %s: %s",
			       fault == STRETCH_BAD_BUILD ? "since" : "up to", label,
			       build->reason);
}

void breakage_finish(Engine *engine, const Hunt *hunt, G_GNUC_UNUSED const SearchResults *results)
{
	Store *store = engine_store(engine);
	Watch watch = store_watch(store, hunt->row.job);
	Stretches held;
	Bisection bisection = review(engine, hunt, &held);
	BuildRow build = store_build(store, engine_arena(engine),
				     bisection.fails ? bisection.fails->last_failure : 0);

	for (EACH_STRETCH(each, held)) {
		bool is_alike = is_of_component(&build) || each->benchmark == hunt->benchmarks->id;

		if (!bisection.fails || !is_alike) {
			each->hunt = 0;
			each->fault = bisection.fails ? each->fault : STRETCH_OTHER;
			stretch_wake(store, each);
			continue;
		}
		g_autofree char *reason = explain(store, hunt, &bisection, each->fault, &build);

		each->is_located = bisection.outcome == LOCATED;
		stretch_fail(engine, each, &hunt->row, each->fault, reason);
		if (each->is_located && !stretch_is_ahead(each, &watch))
			stretch_split(store, each, bisection.works->point);
		if (each->is_located && each->fault == STRETCH_BAD_BUILD &&
		    each->benchmark == hunt->benchmarks->id && g_str_equal(each->kind, "catch_up"))
			tell_list(store, hunt, &watch, &build);
	}
}
