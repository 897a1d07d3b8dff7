/* After the layouts have shown no slowdown: whether it is still there, and what cures it. */
#include "hunt/experiment/experiment.h"

#include <math.h>

/* An aligned loop stays cured when the code before it changes again, so that is tried first. */
static const char *const alignments[] = {"-falign-loops=64", "-falign-functions=64",
					 "-falign-functions=64 -falign-loops=32"};

/* Chosen: all that the budget has left would be too many for one question. */
enum { MOST_PAIRS = 16 };

/* All others have ended by now. */
static bool is_lucky(const Explained *finding)
{
	return finding->cause.layout.state.is_due;
}

/*
 * Whether the comparison in hand shows the slowdown of each lucky finding. NULL while that needs
 * another pair.
 */
static const Ruling *rule_on_each(Experiment *experiment)
{
	unsigned pairs = experiment_count_pairs(experiment);
	bool is_last = pairs >= MOST_PAIRS || experiment_runs_left(experiment) < 2 ||
		       experiment_lacks_board(experiment);

	if (pairs == experiment->progress.pairs_judged && !is_last)
		return NULL;

	g_autoptr(TwoBuilds) two = experiment_compare(experiment);
	Ruling *rulings = arena_array(experiment->arena, Ruling, experiment->count);

	experiment->progress.pairs_judged = pairs;
	for (size_t i = 0; i < experiment->count; i++) {
		const Explained *finding = &experiment->findings[i];
		const Slowdown *slowdown = &finding->slowdown;
		CostChange seen = two_builds_read(two, &finding->cost);

		rulings[i] = seen.is_seen
				     ? slowdown_rule(seen.change, slowdown->size,
						     fmin(slowdown->threshold, slowdown->size / 2),
						     is_last)
				     : RULING_CANNOT_TELL;
		if (is_lucky(finding) && rulings[i] == RULING_OPEN)
			return NULL;
	}
	return rulings;
}

/* A slowdown that another board or another day has taken away would pass for luck. */
StepResult stage_control(Experiment *experiment)
{
	if (!experiment_has(experiment, is_lucky))
		return experiment_enter(experiment, STAGE_MAKE_REVERT);
	experiment->progress.before = experiment->progress.plain_before;
	experiment->progress.after = experiment->progress.plain_after;

	const Ruling *rulings = rule_on_each(experiment);

	if (!rulings)
		return experiment_take_pair(experiment, "the layout that the commits have");
	for (size_t i = 0; i < experiment->count; i++) {
		CauseLayout *layout = &experiment->findings[i].cause.layout;

		if (!is_lucky(&experiment->findings[i]))
			continue;
		layout->awaits_control = false;
		if (rulings[i] == RULING_YES)
			layout->outcome = LAYOUT_LUCK;
		else if (rulings[i] == RULING_NO)
			cause_state_end(
				&layout->state,
				"other layouts did not show the slowdown, but nor did new runs of "
				"the commits as they are");
		else
			cause_state_abandon(
				&layout->state,
				"other layouts did not show the slowdown, and new runs of the "
				"commits as they are could not tell whether it is still there");
	}
	return experiment_enter(experiment, STAGE_ALIGNMENTS);
}

static StepResult try_next_alignment(Experiment *experiment, const Ruling *rulings)
{
	unsigned number = experiment->progress.number++;

	for (size_t i = 0; i < experiment->count; i++) {
		CauseLayout *layout = &experiment->findings[i].cause.layout;
		Ruling ruling = rulings ? rulings[i] : RULING_CANNOT_TELL;

		if (!is_lucky(&experiment->findings[i]))
			continue;
		layout->is_incurable =
			(number == 0 || layout->is_incurable) && ruling == RULING_YES;
		if (ruling == RULING_NO)
			layout->alignment = alignments[number];
		if (layout->alignment || number + 1 == G_N_ELEMENTS(alignments))
			cause_state_end(&layout->state, NULL);
	}
	return experiment_compare_anew(experiment);
}

/* The culprit with the flags, against the commit before it as that is. */
StepResult stage_alignments(Experiment *experiment)
{
	ExperimentProgress *progress = &experiment->progress;
	BuildRow build;

	if (!experiment_has(experiment, is_lucky))
		return experiment_enter(experiment, STAGE_MAKE_REVERT);
	if (!progress->after && experiment_runs_left(experiment) < 2)
		return try_next_alignment(experiment, NULL);

	const char *flags = alignments[progress->number];
	StepResult result = experiment_need_build(experiment, 1, experiment->hunt->row.bad,
						  (BuildFlags){flags}, flags, &build);

	if (result != STEP_ANSWERED)
		return result;
	if (!build.payload)
		return try_next_alignment(experiment, NULL);
	progress->before = progress->plain_before;

	const Ruling *rulings = rule_on_each(experiment);

	return rulings ? try_next_alignment(experiment, rulings)
		       : experiment_take_pair(experiment, flags);
}
