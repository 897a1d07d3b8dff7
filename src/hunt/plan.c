#include "hunt/plan.h"

#include "hunt/boards.h"
#include "hunt/builders.h"
#include "hunt/conclude.h"
#include "hunt/follow/jobs.h"
#include "hunt/guard.h"
#include "hunt/kinds.h"
#include "hunt/steps.h"
#include "state/locks.h"
#include "store/status.h"

#include <math.h>

static const struct {
	const WorkKind *kind;
	StepResult (*take)(Engine *engine, Hunt *hunt, const SearchStep *step);
	bool (*read)(const Hunt *hunt, const void *request, SearchStep *step);
} actions[] = {
	[SEARCH_BUILD] = {&build_work, step_take_build, step_read_build},
	[SEARCH_MEASURE] = {&measure_work, step_take_measure, step_read_measure},
	[SEARCH_EXPAND] = {&expand_work, step_take_expand, step_read_expand},
};

bool hunts_want(Engine *engine, const Attempt *attempt)
{
	if (!attempt->hunt || hunt_running(engine, attempt->hunt))
		return true;

	HuntRow hunt = store_hunt(engine_store(engine), attempt->hunt);
	if (hunt.state == HUNT_CONCLUDED)
		return attempt->kind == &publish_work;
	return hunt.state == HUNT_RUNNING &&
	       (!hunt.attached || state_has_waiter(engine_state(engine), hunt.id));
}

/* What a build costs in runs is known only once the first of each have been timed. */
static void learn_build_cost(Engine *engine, Hunt *hunt)
{
	const double assumed = 4, highest = 64;
	unsigned builds = g_hash_table_size(hunt->built_points);

	if (!isnan(hunt->settings.build_cost) || !builds || hunt->run_seconds <= 0)
		return;
	double cost = hunt->build_seconds / builds / (hunt->run_seconds / hunt->runs);
	/* Where builds take seconds, the ratio says more about overheads than about cost. */
	bool matters = cost > 2 * assumed && hunt->build_seconds / builds > 30;

	hunt->settings.build_cost = matters ? MIN(cost, highest) : assumed;
	store_hunt_set_settings(engine_store(engine), hunt->row.id, &hunt->settings);
	if (matters)
		hunt_restart(engine, hunt);
}

/*
 * The search counts only what the leads that are open now will need, so no more than a least time
 * can be known. It supposes the fastest builds and runs, and that those in hand are about to end.
 */
static void store_progress(Engine *engine, const Hunt *hunt)
{
	SearchProgress progress = search_progress(hunt->search);
	BuildTimes builds = store_build_times(engine_store(engine), engine_arena(engine),
					      hunt->row.id, (OptionalInt){0});
	double build_rounds = ceil((double)progress.builds_left / MAX(hunt->builders, 1)) - 1;
	double pair_rounds = ceil(progress.runs_left / 2.0 / (double)hunt->job->board_count) - 1;

	/* Builds and runs may overlap. */
	store_hunt_set_progress(
		engine_store(engine), hunt->row.id, &progress,
		fmax(MAX(build_rounds, 0) * builds.shortest,
		     MAX(pair_rounds, 0) * (hunt->runs ? hunt->shortest_pair : NAN)));
}

/* Brings a hunt up to date, and tells whether it goes on. */
static bool review(Engine *engine, Hunt *hunt, bool is_new)
{
	if (is_new || hunt->is_stale)
		hunt_restart(engine, hunt);
	else if (!hunt_catch_up(engine, hunt))
		return true;
	learn_build_cost(engine, hunt);
	if (hunt->search)
		store_progress(engine, hunt);
	return !conclude_if_ended(engine, hunt);
}

static GArray *steps_in_flight(const Engine *engine, const Hunt *hunt)
{
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(SearchStep));

	for (EACH_ATTEMPT(attempt, engine)) {
		for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
			SearchStep step = {.action = i, .reason = ""};

			if (attempt->hunt != hunt->row.id || attempt->kind != actions[i].kind ||
			    !actions[i].read(hunt, attempt->request, &step))
				continue;
			hunt_orient_step(hunt, &step);
			g_array_append_val(steps, step);
		}
	}
	return steps;
}

/* In each tick, a round shares out what the rounds before it have left. */
typedef enum { ROUND_NEEDED, ROUND_SPECULATIVE, ROUND_YIELDING } Round;

static StepResult take_one_step(Engine *engine, Hunt *hunt, Round round)
{
	if (hunt->kind->yields != (round == ROUND_YIELDING))
		return STEP_REFUSED;
	if (hunt->kind->take_step)
		return hunt->kind->take_step(engine, hunt);

	bool may_speculate = round == ROUND_SPECULATIVE;
	unsigned free_builders = builders_count_free(engine, hunt);

	if (hunt->awaits_audit)
		return step_take_audit(engine, hunt);
	/* The only builder is never spare: a guess would hold up the build that is needed. */
	if (may_speculate && (hunt->builders < 2 || !free_builders))
		return STEP_REFUSED;

	SearchStep steps[16];
	g_autoptr(GArray) in_flight = steps_in_flight(engine, hunt);
	if (hunt->kind->next_build)
		return !in_flight->len && hunt->kind->next_build(engine, hunt, steps)
			       ? step_take_build(engine, hunt, steps)
			       : STEP_REFUSED;

	SearchCapacity capacity = {.free_builders = free_builders,
				   .free_boards = boards_count_free(engine, hunt->job),
				   .in_flight = (const SearchStep *)(void *)in_flight->data,
				   .n_in_flight = in_flight->len};

	size_t count = search_plan(hunt->search, &capacity, steps, G_N_ELEMENTS(steps));
	for (size_t i = 0; i < count; i++) {
		if (steps[i].speculative && !may_speculate)
			continue;
		hunt_orient_step(hunt, &steps[i]);
		StepResult result = actions[steps[i].action].take(engine, hunt, &steps[i]);
		if (result != STEP_REFUSED)
			return result;
	}
	return STEP_REFUSED;
}

static unsigned work_of_job(const Engine *engine, int64_t job)
{
	unsigned count = 0;

	for (EACH_ATTEMPT(attempt, engine)) {
		const Hunt *hunt = hunt_running(engine, attempt->hunt);

		count += hunt && hunt->row.job == job;
	}
	return count;
}

/* The job with the least in hand goes first, then the one that has waited longest. */
static unsigned choose_next(const Engine *engine, const GPtrArray *hunts)
{
	unsigned best = 0, best_work = G_MAXUINT;
	size_t best_turn = 0;

	for (unsigned i = 0; i < hunts->len; i++) {
		const Hunt *hunt = hunts->pdata[i];
		unsigned work = work_of_job(engine, hunt->row.job);
		size_t turn = GPOINTER_TO_SIZE(
			g_hash_table_lookup(service_of(engine)->turns, ID_TO_KEY(hunt->row.job)));

		if (work < best_work || (work == best_work && turn < best_turn)) {
			best = i;
			best_work = work;
			best_turn = turn;
		}
	}
	return best;
}

/* Removes from `hunts` those that end meanwhile. */
static void share_out(Engine *engine, GPtrArray *hunts, Round round)
{
	g_autoptr(GPtrArray) waiting = g_ptr_array_copy(hunts, NULL, NULL);

	while (waiting->len > 0 && !store_has_failed(engine_store(engine))) {
		unsigned next = choose_next(engine, waiting);
		Hunt *hunt = waiting->pdata[next];

		guard_enter(engine, hunt->row.id);
		StepResult result = take_one_step(engine, hunt, round);
		bool goes_on = result != STEP_ANSWERED ||
			       (hunt_is_open(engine_store(engine), hunt->row.id) &&
				review(engine, hunt, false));

		if (!guard_leave(engine, hunt->row.id, NULL) || !goes_on) {
			g_ptr_array_remove_index(waiting, next);
			g_ptr_array_remove(hunts, hunt);
		} else if (result == STEP_STARTED) {
			g_hash_table_insert(service_of(engine)->turns, ID_TO_KEY(hunt->row.job),
					    GSIZE_TO_POINTER(++service_of(engine)->turn));
		} else if (result == STEP_REFUSED) {
			g_ptr_array_remove_index(waiting, next);
		}
	}
}

/* A long queue waits in the database: more hunts than this could not keep more boards busy. */
static bool has_room(const GPtrArray *hunts, const HuntRow *row)
{
	size_t count = 0;

	for (unsigned i = 0; i < hunts->len; i++) {
		const Hunt *hunt = hunts->pdata[i];

		/* One that yields takes no room from a hunt, which would come before it. */
		if (hunt->row.job == row->job &&
		    (!hunt->kind->yields || hunt->row.kind == row->kind) &&
		    ++count > hunt->job->board_count + hunt->builders)
			return false;
	}
	return true;
}

static bool admit(Engine *engine, HuntRow *row, GPtrArray *hunts, GError **error)
{
	Hunt *hunt = hunt_running(engine, row->id);
	int64_t newest = store_job_config(engine_store(engine), row->job);

	if ((!hunt || hunt->job_config != newest) && follow_edited_boards(engine, row, newest))
		hunt = NULL;

	bool is_new = !hunt;
	if (!hunt) {
		g_autoptr(GError) why = NULL;
		const HuntKind *kind = hunt_kind_find(row->kind, &why);
		const Job *job = kind ? engine_job(engine, row->config, &why) : NULL;

		if (!job && !error_is(why, ERROR_FAILED)) {
			g_propagate_error(error, g_steal_pointer(&why));
			return false;
		}
		if (!job) {
			hunt_set_aside(engine, row->id, why->message);
			return true;
		}
		hunt = hunt_new(row, kind, job);
		g_hash_table_insert(service_of(engine)->hunts, ID_TO_KEY(row->id), hunt);
	}
	hunt->row = *row;
	hunt->job_config = newest;
	engine_job(engine, row->config, NULL); /* or the engine would take it for unused */
	guard_enter(engine, row->id);
	bool goes_on = review(engine, hunt, is_new);
	if (guard_leave(engine, row->id, NULL) && goes_on)
		g_ptr_array_add(hunts, hunt);
	return true;
}

static gboolean is_not_among(G_GNUC_UNUSED void *key, void *hunt, void *hunts)
{
	return !g_ptr_array_find(hunts, hunt, NULL);
}

static bool plan(Engine *engine, GError **error)
{
	guard_review_crashes(engine);

	g_autoptr(GArray) rows = store_hunts(engine_store(engine), HUNT_RUNNING);
	g_autoptr(GPtrArray) hunts = g_ptr_array_new();
	bool is_daemon = service_is_daemon(engine);
	bool serves = is_daemon;

	for (const int64_t *id = service_of(engine)->awaited; id && *id; id++)
		serves |= hunt_is_open(engine_store(engine), *id);

	for (unsigned i = 0; i < rows->len && serves; i++) {
		HuntRow *row = &g_array_index(rows, HuntRow, i);
		bool is_due = is_daemon && !row->attached
				      ? has_room(hunts, row)
				      : state_has_waiter(engine_state(engine), row->id);

		if (is_due && !admit(engine, row, hunts, error))
			return false;
	}
	unsigned admitted = hunts->len;
	for (Round round = ROUND_NEEDED; round <= ROUND_YIELDING; round++)
		share_out(engine, hunts, round);
	for (unsigned i = hunts->len; i-- > 0;) {
		const Hunt *hunt = hunts->pdata[i];

		guard_enter(engine, hunt->row.id);
		bool goes_on = boards_attend(engine, hunt);
		if (!guard_leave(engine, hunt->row.id, NULL) || !goes_on)
			g_ptr_array_remove_index(hunts, i);
	}
	/* Those that ended have made room for others. */
	if (hunts->len < admitted)
		engine_wait_until(engine, engine_now(engine));
	g_hash_table_foreach_remove(service_of(engine)->hunts, is_not_among, hunts);
	return store_check(engine_store(engine), error);
}

const WorkKind hunts_work = {"hunts", .plan = plan};
