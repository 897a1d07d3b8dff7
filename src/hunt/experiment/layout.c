/* Whether a slowdown survives when both sides are built under other layouts. */
#include "build/shuffle.h"
#include "hunt/experiment/experiment.h"
#include "render/number.h"

enum {
	DEFAULT_LAYOUTS = 24,
	CACHE_LINE = 64,
	/* Chosen: a finding that took more pairs than this is too faint for one pair a layout. */
	FEW_PAIRS = 10,
	RUNS_FOR_CONTROL = 16,
};

static bool is_open(const Explained *finding)
{
	return finding->cause.layout.state.is_due && !finding->cause.layout.awaits_control;
}

static StepResult abandon(Experiment *experiment, const char *reason)
{
	for (EACH_FINDING(each, experiment))
		if (is_open(each))
			cause_state_abandon(&each->cause.layout.state, reason);
	return experiment_enter(experiment, STAGE_CONTROL);
}

/* `failure` is set if a side does not build. */
static StepResult need_builds(Experiment *experiment, BuildFlags flags, const char *reason,
			      const char **failure)
{
	const HuntRow *hunt = &experiment->hunt->row;
	StepResult result = STEP_ANSWERED;
	BuildRow build;

	*failure = NULL;
	for (int side = 0; side < 2 && result == STEP_ANSWERED && !*failure; side++) {
		result = experiment_need_build(experiment, side, side ? hunt->bad : hunt->good,
					       flags, reason, &build);
		if (result == STEP_ANSWERED && !build.payload)
			*failure = build.reason ? build.reason : "the build failed";
	}
	return result;
}

StepResult stage_plain(Experiment *experiment)
{
	ExperimentProgress *progress = &experiment->progress;
	const char *failure;

	if (!experiment_has(experiment, is_open))
		return experiment_enter(experiment, STAGE_MAKE_REVERT);

	StepResult result = need_builds(experiment, (BuildFlags){0}, "experiment", &failure);

	if (result != STEP_ANSWERED)
		return result;
	if (failure)
		return abandon(experiment, failure);

	g_autoptr(Functions) functions = experiment_functions(experiment, progress->after);

	if (!functions->count)
		return abandon(experiment, "the payload has no machine code with symbols, so a "
					   "move could not be checked");
	progress->architecture =
		arena_text(experiment->arena, functions->map->objects->architecture);
	progress->plain_before = progress->before;
	progress->plain_after = progress->after;
	return experiment_enter(experiment, STAGE_LAYOUTS);
}

static const ObservedFunction *find_function(const Functions *functions, const char *name)
{
	for (size_t i = 0; i < functions->count && name; i++)
		if (g_str_equal(functions->all[i].name, name))
			return &functions->all[i];
	return NULL;
}

static const ObservedFunction *find_first(const Functions *functions, const char *const *names)
{
	const ObservedFunction *found = NULL;

	for (; names && *names && !found; names++)
		found = find_function(functions, *names);
	return found;
}

/* The code whose move shows that a finding was put to the test: its own, or else the hottest. */
static const ObservedFunction *find_witness(const Experiment *experiment, const Explained *finding,
					    const Functions *functions)
{
	const ObservedFunction *found = find_function(functions, finding->cost.function);

	if (!found)
		found = find_first(functions, finding->cost.group);
	return found ? found
		     : find_first(functions,
				  store_finding_hottest(experiment->store, experiment->arena,
							finding->row->id));
}

/*
 * Notes where each finding's code lies on one side, in the spare entry after its layouts. Gives
 * the reason if the build is not the same code in another place.
 */
static const char *check_side(Experiment *experiment, int side)
{
	const ExperimentProgress *progress = &experiment->progress;
	g_autoptr(Functions) plain = experiment_functions(
		experiment, side ? progress->plain_after : progress->plain_before);
	g_autoptr(Functions) shuffled =
		experiment_functions(experiment, side ? progress->after : progress->before);

	for (EACH_FINDING(each, experiment)) {
		if (!is_open(each))
			continue;

		CauseLayout *layout = &each->cause.layout;
		const ObservedFunction *old = find_witness(experiment, each, plain);
		const ObservedFunction *new = old ? find_function(shuffled, old->name) : NULL;

		if (!old) {
			cause_state_abandon(&layout->state,
					    "the payload has none of the hot "
					    "functions, so no move could be checked");
		} else if (!new || new->fingerprint != old->fingerprint) {
			return experiment_format(
				experiment,
				"the flags change the instructions of %s; do they replace the "
				"job's own?",
				old->name);
		} else if (new->address == old->address && !layout->count) {
			cause_state_abandon(
				&layout->state,
				experiment_format(
					experiment,
					"the flags did not move %s; do $BISECT_CFLAGS and "
					"$BISECT_LDFLAGS reach its compiler and linker?",
					old->name));
		} else {
			LayoutEffect *next = &layout->layouts[layout->count];

			*(side ? &next->after_at : &next->before_at) = new->address % CACHE_LINE;
		}
	}
	return NULL;
}

static const char *check_sides(Experiment *experiment)
{
	const char *failure = check_side(experiment, 0);

	return failure ? failure : check_side(experiment, 1);
}

static bool has_stayed_in_line(const CauseLayout *layout)
{
	bool before_moved = false, after_moved = false;

	for (size_t i = 1; i < layout->count; i++) {
		before_moved |= layout->layouts[i].before_at != layout->layouts->before_at;
		after_moved |= layout->layouts[i].after_at != layout->layouts->after_at;
	}
	return !before_moved || !after_moved;
}

static void rule(const Experiment *experiment, Explained *finding, bool is_last)
{
	CauseLayout *layout = &finding->cause.layout;
	Ruling ruling = layouts_rule(layout->layouts, layout->count, finding->slowdown, is_last);

	if (layout->count >= FEWEST_LAYOUTS && has_stayed_in_line(layout)) {
		cause_state_abandon(&layout->state,
				    "the flags never moved the code within its cache line; does "
				    "$BISECT_CFLAGS reach its compiler?");
	} else if (ruling == RULING_YES) {
		layout->outcome = LAYOUT_SURVIVES;
		cause_state_end(&layout->state, NULL);
	} else if (ruling == RULING_NO) {
		layout->awaits_control = true;
	} else if (ruling == RULING_CANNOT_TELL) {
		g_autofree char *tried = format_count(layout->count, "layout");

		cause_state_end(&layout->state,
				experiment_format(experiment,
						  "%s could not tell luck from a slowdown", tried));
	}
}

static unsigned pairs_a_layout(const Experiment *experiment)
{
	return experiment->findings->row->pair_count > FEW_PAIRS ? 2 : 1;
}

/* Once a slowdown has survived, the lesser findings are not worth the whole budget. */
static bool is_last_layout(const Experiment *experiment)
{
	unsigned most = experiment->hunt->job->experiments.layouts;

	most = most ? most : DEFAULT_LAYOUTS;
	if (experiment->findings->cause.layout.outcome == LAYOUT_SURVIVES)
		most = MIN(most, FEWEST_LAYOUTS_FOR_LUCK);
	return experiment->progress.number + 1 >= most ||
	       experiment_runs_left(experiment) < 2 * pairs_a_layout(experiment) + RUNS_FOR_CONTROL;
}

static StepResult go_on(Experiment *experiment)
{
	for (EACH_FINDING(each, experiment))
		if (is_open(each))
			rule(experiment, each, is_last_layout(experiment));
	if (!experiment_has(experiment, is_open))
		return experiment_enter(experiment, STAGE_CONTROL);
	experiment->progress.number++;
	return experiment_compare_anew(experiment);
}

/* A toolchain that refuses one way to shuffle may take another. A later layout is just skipped. */
static StepResult do_without(Experiment *experiment, const char *failure)
{
	ExperimentProgress *progress = &experiment->progress;

	if (progress->number > 0)
		return go_on(experiment);
	if (!progress->setback)
		progress->setback = failure;
	if (++progress->method == SHUFFLE_METHODS)
		return abandon(experiment, progress->setback);
	return experiment_compare_anew(experiment);
}

static StepResult take_in_layout(Experiment *experiment)
{
	g_autoptr(TwoBuilds) two = experiment_compare(experiment);

	if (two_builds_failures(two, 0) || two_builds_failures(two, 1))
		return abandon(experiment, "the benchmark failed under another layout");
	check_sides(experiment);
	for (EACH_FINDING(each, experiment)) {
		CauseLayout *layout = &each->cause.layout;
		CostChange seen = two_builds_read(two, &each->cost);

		if (is_open(each) && !seen.is_seen)
			cause_state_abandon(
				&layout->state,
				"under another layout, the runs did not show this cost");
		if (!is_open(each))
			continue;

		LayoutEffect *effect = &layout->layouts[layout->count++];

		effect->mean = seen.change.mean;
		effect->error = seen.change.error;
		effect->raw = seen.raw;
		layout->is_reordered = experiment->progress.method != SHUFFLE_BY_COMPILER;
	}
	return go_on(experiment);
}

static void make_room(Experiment *experiment)
{
	for (EACH_FINDING(each, experiment)) {
		CauseLayout *layout = &each->cause.layout;
		LayoutEffect *more =
			arena_array(experiment->arena, LayoutEffect, layout->count + 1);

		for (size_t i = 0; i < layout->count; i++)
			more[i] = layout->layouts[i];
		layout->layouts = more;
	}
}

StepResult stage_layouts(Experiment *experiment)
{
	ExperimentProgress *progress = &experiment->progress;
	const char *reason = experiment_format(experiment, "layout %u", progress->number + 1);
	const char *failure = experiment_lacks_board(experiment);

	if (failure)
		return abandon(experiment, failure);

	StepResult result = need_builds(experiment,
					shuffle_flags(progress->method, progress->number,
						      progress->architecture, experiment->arena),
					reason, &failure);

	if (result != STEP_ANSWERED)
		return result;
	make_room(experiment);
	if (failure)
		failure = experiment_format(experiment, "with the flags for a layout, %s", failure);
	else if (!progress->is_checked)
		failure = check_sides(experiment);
	if (failure)
		return do_without(experiment, failure);
	progress->is_checked = true;
	if (!experiment_has(experiment, is_open))
		return experiment_enter(experiment, STAGE_CONTROL);
	if (experiment_count_pairs(experiment) < pairs_a_layout(experiment))
		return experiment_take_pair(experiment, reason);
	return take_in_layout(experiment);
}
