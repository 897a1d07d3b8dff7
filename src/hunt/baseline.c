#include "hunt/baseline.h"

#include "store/pair.h"
#include "store/verdict.h"

enum { ANCHOR_LIFETIME = 10 }; /* comparisons, after which a quiet anchor moves up */

bool anchor_is_due(const Watch *watch, const Job *job)
{
	return job->watch.anchor && watch->anchor &&
	       watch->anchor_age - watch->anchor_checked >= job->watch.anchor;
}

void anchor_drop(Watch *watch)
{
	watch->anchor = watch->baseline;
	watch->anchor_age = watch->anchor_checked = 0;
}

/* A tip that does not build holds the baseline. */
bool baseline_survives(Store *store, const Hunt *hunt, const SearchProgress *progress)
{
	if (progress->state != SEARCH_BAD_END_BROKEN)
		return true;

	Watch watch = store_watch(store, hunt->row.job);
	watch.broken = hunt->row.bad;
	store_watch_save(store, &watch);
	return false;
}

/* Slowdowns are judged by the search, and so only once it is done. */
void baseline_note_recoveries(Store *store, const Hunt *hunt, size_t position, bool was_judged)
{
	g_autoptr(Arena) arena = arena_new();
	int64_t benchmark = hunt->benchmarks[position].id;
	size_t count;
	const Outstanding *findings =
		store_verdicts_outstanding(store, arena, &hunt->row, benchmark, &count);

	for (size_t i = 0; i < count; i++) {
		const Outstanding *finding = &findings[i];
		bool recovered =
			finding->kind == SEARCH_SLOWER || finding->kind == SEARCH_BIGGER
				? was_judged && search_recovered(hunt->search, position,
								 finding->function, finding->change)
				: store_pair_ran_well(store, hunt->row.id, hunt->row.bad,
						      benchmark);

		if (recovered)
			store_verdict_set_fixed(store, finding->id, hunt->row.id);
	}
}

void baseline_advance(Store *store, Watch *watch, const Job *job, const HuntRow *hunt)
{
	g_autoptr(GArray) line = store_line_load(store, hunt->id, 0);
	int64_t commits = (int64_t)line->len - 1;

	if (hunt->state == HUNT_FAILED) {
		watch->requested |= watch->broken == hunt->bad && watch->behind > commits;
		return;
	}
	if (hunt->state == HUNT_CANCELLED)
		store_watch_set_notice(store, watch->job,
				       "a hunt was cancelled, so its commits were not judged");
	watch->baseline = hunt->bad;
	watch->broken = 0;
	watch->behind = MAX(watch->behind - commits, 0);
	watch->anchor_age += commits;
	/* A hunt that began at the anchor has just made the comparison. */
	if (hunt->good == watch->anchor) {
		if (anchor_is_due(watch, job))
			watch->anchor_checked = watch->anchor_age;
		if (store_verdicts_real(store, hunt->id))
			anchor_drop(watch);
	}
	watch->requested |= watch->behind > 0 || anchor_is_due(watch, job);
}

void anchor_advance(Store *store, Watch *watch, const Job *job, const HuntRow *hunt)
{
	watch->anchor_checked = watch->anchor_age;
	if (store_verdicts_real(store, hunt->id) || !store_hunt_has_benchmarks(store, hunt->id) ||
	    watch->anchor_age >= (int64_t)ANCHOR_LIFETIME * job->watch.anchor)
		anchor_drop(watch);
	watch->requested |= watch->behind > 0;
}
