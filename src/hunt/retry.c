#include "hunt/retry.h"

#include "store/order.h"
#include "sys/array.h"

/* Where components must move together, a point builds in one order of their commits only. */
typedef enum { ORDER_OF_JOB, ORDER_REVERSED, ORDER_EVEN, ORDER_COUNT } Order;

static bool retry_point(Engine *engine, Hunt *hunt, size_t benchmark, int64_t point)
{
	Store *store = engine_store(engine);
	BuildRow build = hunt_build_at(engine, hunt, point, benchmark);

	/* What an earlier hunt saw may have been an outage, so only this one's tries count. */
	if (!build.id || build.outcome != BUILD_FAILED ||
	    store_build_failures(store, build.id, hunt->settings.older_builds) >= BUILD_TRIES)
		return false;
	hunt->settings.doubts_failures = true;
	store_hunt_set_settings(store, hunt->row.id, &hunt->settings);
	store_forget_failures(store, hunt->row.id, point);
	return true;
}

/* A stretch that is broken at both its ends is taken to be so throughout. */
static bool retry_candidates(Engine *engine, Hunt *hunt, const SearchFinding *finding)
{
	const int64_t *candidates = finding->candidates;

	return retry_point(engine, hunt, finding->benchmark, candidates[0]) ||
	       retry_point(engine, hunt, finding->benchmark, candidates[finding->n_candidates - 2]);
}

/* The component whose turn it is. `taken` and `total` count each one's commits. */
static size_t choose(Order order, const size_t *taken, const size_t *total, size_t components)
{
	size_t best = components;

	for (size_t i = 0; i < components; i++)
		if (taken[i] < total[i] &&
		    (best == components || order == ORDER_REVERSED ||
		     (order == ORDER_EVEN &&
		      (taken[i] + 1) * total[best] < (taken[best] + 1) * total[i])))
			best = i;
	return best;
}

static size_t index_of(const Job *job, const char *component)
{
	return job_find_component(job, component) - job->components;
}

/* Takes the steps between two points of the range in another order. False if nothing changes. */
static bool reorder(Engine *engine, const Hunt *hunt, int64_t one, int64_t other, Order order)
{
	const Job *job = hunt->job;
	Arena *arena = engine_arena(engine);
	Line old = store_line_between(engine_store(engine), arena, hunt->row.id, one, other);
	Line new = {arena_array(arena, LinePoint, old.count), old.count};
	size_t *taken = arena_array(arena, size_t, job->component_count);
	size_t *total = arena_array(arena, size_t, job->component_count);
	size_t *cursor = arena_array(arena, size_t, job->component_count);
	bool differs = false;

	for (size_t i = 1; i < old.count; i++)
		total[index_of(job, old.points[i].component)]++;
	new.points[0] = old.points[0];
	for (size_t i = 1; i < old.count; i++) {
		size_t turn = choose(order, taken, total, job->component_count);
		const char *name = job->components[turn].name;
		json_t *commits = arena_keep_json(arena, json_deep_copy(new.points[i - 1].commits));

		while (!g_str_equal(old.points[++cursor[turn]].component, name))
			continue;
		taken[turn]++;
		differs |= cursor[turn] != i;
		json_object_set(commits, name,
				json_object_get(old.points[cursor[turn]].commits, name));
		new.points[i] = (LinePoint){commits, name, old.points[cursor[turn]].merge};
	}
	if (differs) {
		store_line_points_of(engine_store(engine), &hunt->row, new);
		for (size_t i = 1; i < new.count; i++)
			store_order_instead(engine_store(engine), new.points[i].id,
					    old.points[i].id);
		store_line_replace(engine_store(engine), hunt->row.id, new);
	}
	return differs;
}

static bool has_failed_build(Engine *engine, const Hunt *hunt, const SearchFinding *finding)
{
	for (size_t i = 0; i < finding->n_candidates; i++) {
		BuildRow build =
			hunt_build_at(engine, hunt, finding->candidates[i], finding->benchmark);

		if (build.id && !build.payload)
			return true;
	}
	return false;
}

static bool is_narrowed(const SearchFinding *finding)
{
	return finding->status == SEARCH_NARROWED && finding->n_candidates > 1;
}

static bool retry_narrowed(Engine *engine, Hunt *hunt, const SearchResults *results)
{
	const SearchFinding *all = results->findings, *end = ARRAY_END(all, results->n_findings);
	bool reordered = false;

	for (const SearchFinding *each = all; each < end; each++)
		if (is_narrowed(each) && retry_candidates(engine, hunt, each))
			return true;
	while (!reordered && hunt->job->component_count > 1 &&
	       hunt->settings.orders < ORDER_COUNT) {
		for (const SearchFinding *each = all; each < end; each++)
			if (is_narrowed(each) && has_failed_build(engine, hunt, each))
				reordered |= reorder(engine, hunt, each->last_good, each->first_bad,
						     hunt->settings.orders);
		hunt->settings.orders++;
	}
	if (reordered)
		store_hunt_set_settings(engine_store(engine), hunt->row.id, &hunt->settings);
	return reordered;
}

bool retry_failed_builds(Engine *engine, Hunt *hunt, const SearchProgress *progress)
{
	if (progress->state == SEARCH_GOOD_END_FAILS)
		return false;
	if (progress->state != SEARCH_DONE)
		return retry_point(engine, hunt, progress->benchmark,
				   hunt_end_at_fault(hunt, progress));

	SearchResults *results = search_results(hunt->search);
	bool retries = retry_narrowed(engine, hunt, results);

	search_results_free(results);
	return retries;
}
