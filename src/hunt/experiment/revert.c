/* Whether the slowdown goes when its culprit is reverted on the tip. */
#include "hunt/experiment/experiment.h"
#include "hunt/lines.h"
#include "render/number.h"
#include "repo/history.h"
#include "repo/undo.h"
#include "store/catalog.h"
#include "store/names.h"
#include "store/publish.h"

#include <math.h>

/* Chosen, as for a fix: a revert that wins back this part of a slowdown cures it. */
static const double CURING_PART = 0.6;
/* Chosen. A failure is there if so many pairs in a row have it, and gone if none has. */
enum { PAIRS_FOR_A_FAILURE = 3, MOST_PAIRS = 24 };

typedef struct {
	const char *component, *before, *culprit;
	const json_t *culprit_point;
	const json_t *range_end; /* stands for the tip if the culprit is not on the job's branch */
} RevertOrder;

static RECORD_DEFINE(RevertOrder,
		     FIELDS(RevertOrder, component, before, culprit, culprit_point, range_end));

typedef struct {
	const char *tip, *conflict;
	bool is_tip; /* the culprit is */
	Line line;   /* from the revert to the tip, if there is one */
} MadeRevert;

static RECORD_DEFINE(MadeRevert, FIELDS(MadeRevert, tip, conflict, is_tip),
		     FIELD_LINE(MadeRevert, line));

static bool is_due(const Explained *finding)
{
	return finding->cause.revert.state.is_due;
}

/* Without an outcome, it may be tried again. */
static StepResult settle_all(Experiment *experiment, RevertOutcome outcome, const char *reason)
{
	for (EACH_FINDING(each, experiment)) {
		if (!is_due(each))
			continue;
		each->cause.revert.outcome = outcome;
		(outcome == REVERT_NOT_TESTED ? cause_state_abandon
					      : cause_state_end)(&each->cause.revert.state, reason);
	}
	return experiment_enter(experiment, STAGE_PASS);
}

static bool may_be_real(const Explained *finding)
{
	return finding->cause.layout.outcome != LAYOUT_LUCK;
}

StepResult stage_make_revert(Experiment *experiment)
{
	const FindingRow *row = experiment->findings->row;
	g_autofree char *resource = g_strdup_printf("revert/%" G_GINT64_FORMAT, experiment->id);

	if (experiment->is_automatic && !experiment_has(experiment, may_be_real)) {
		for (EACH_FINDING(each, experiment))
			if (each->cause.pass.state.is_due)
				cause_state_abandon(&each->cause.pass.state, "it was luck");
		return settle_all(experiment, REVERT_NOT_TESTED, "it was luck");
	}
	if (!experiment_has(experiment, is_due))
		return experiment_enter(experiment, STAGE_PASS);

	g_autoptr(json_t) end = store_point_commits(experiment->store,
						    store_hunt(experiment->store, row->hunt).bad);
	const RevertOrder order = {row->component, row->last_good, row->first_bad, row->bad_commits,
				   end};

	return step_start(experiment->engine, experiment->hunt, &revert_work, resource, &order,
			  "revert %.12s on the tip", row->first_bad);
}

static const json_t *find_tips(Repos *repos, Mirror *mirror, const RevertOrder *order,
			       GError **error)
{
	const json_t *tips = repos_resolve(repos, NULL, error);
	g_autofree char *fork =
		tips ? history_fork_point(mirror, order->culprit,
					  json_get_text(tips, order->component), NULL)
		     : NULL;

	return !tips || g_strcmp0(fork, order->culprit) == 0 ? tips : order->range_end;
}

static void *work(const Work *work, GError **error)
{
	const RevertOrder *order = work->request;
	MadeRevert *made = arena_array(work->arena, MadeRevert, 1);
	g_autoptr(Repos) repos = repos_open(work->job, work->state, work->arena, error);
	Mirror *mirror = repos ? repos_mirror(repos, order->component) : NULL;
	const json_t *tips = mirror ? find_tips(repos, mirror, order, error) : NULL;
	Undone undone;

	if (!tips)
		return NULL;
	made->tip = json_get_text(tips, order->component);
	made->is_tip = json_equal(tips, order->culprit_point);
	if (made->is_tip)
		return made;
	if (!undo_commit(mirror, made->tip, order->before, order->culprit, &undone, error))
		return NULL;
	made->conflict = arena_text(work->arena, arena_keep(work->arena, undone.conflict));
	if (!arena_keep(work->arena, undone.commit))
		return made;

	json_t *reverted = arena_keep_json(work->arena, json_deep_copy(tips));

	json_object_set_new(reverted, order->component, json_string(undone.commit));
	return line_of_ends(repos, reverted, tips, &made->line, error) ? made : NULL;
}

/* The two builds are those of the finding, whose runs have shown all that there is to see. */
static StepResult cure_as_found(Experiment *experiment)
{
	for (EACH_FINDING(each, experiment)) {
		if (!is_due(each) || finding_is_failure(each->row->kind))
			continue;
		each->cause.revert.gain = each->row->change.change;
		each->cause.revert.low = each->row->change.low;
		each->cause.revert.high = each->row->change.high;
	}
	return settle_all(experiment, REVERT_CURES, NULL);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	const MadeRevert *made = result;
	Store *store = engine_store(engine);
	Experiment *experiment = experiment_load(engine, attempt->hunt);

	if (!hunt_is_open(store, attempt->hunt))
		return store_check(store, error);
	for (EACH_FINDING(each, experiment))
		if (is_due(each))
			each->cause.revert.tip = made->tip;
	if (made->is_tip) {
		cure_as_found(experiment);
	} else if (made->conflict) {
		settle_all(
			experiment, REVERT_CONFLICTS,
			experiment_format(experiment, "later commits changed %s", made->conflict));
	} else if (!made->line.count) {
		settle_all(experiment, REVERT_NOT_TESTED, "the tip no longer has the change");
	} else {
		made->line.points[0].variant = VARIANT_REVERT;
		made->line.points[0].component = made->line.points[1].component = NULL;
		store_line_points(store, store_hunt(store, attempt->hunt).job, made->line);
		experiment->progress.reverted = made->line.points[0].id;
		experiment->progress.tip = made->line.points[1].id;
		experiment_begin_budget(experiment);
		experiment_enter(experiment, STAGE_REVERT);
	}
	experiment_save(experiment);
	return store_check(store, error);
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	if (error_is(why, ERROR_INTERRUPTED) || !hunt_is_open(engine_store(engine), attempt->hunt))
		return;

	Experiment *experiment = experiment_load(engine, attempt->hunt);

	settle_all(experiment, REVERT_NOT_TESTED, arena_line(experiment->arena, why->message));
	experiment_save(experiment);
}

const WorkKind revert_work = {"revert", RECORD(RevertOrder), RECORD(MadeRevert), NULL, work, ingest,
			      fail};

static Ruling rule_on_failure(const TwoBuilds *two, unsigned pairs, bool is_last)
{
	unsigned reverted = two_builds_failures(two, 0), tip = two_builds_failures(two, 1);

	if (pairs < PAIRS_FOR_A_FAILURE)
		return is_last ? RULING_CANNOT_TELL : RULING_OPEN;
	if (tip == pairs && (reverted == 0 || reverted == pairs))
		return reverted ? RULING_NO : RULING_YES;
	return RULING_CANNOT_TELL;
}

static void rule(const Experiment *experiment, Explained *finding, const TwoBuilds *two,
		 unsigned pairs, bool is_last)
{
	CauseRevert *revert = &finding->cause.revert;
	CostChange seen = two_builds_read(two, &finding->cost);
	double size = finding->slowdown.size, margin = size_margin(seen.change);
	g_autofree char *tried = format_count(pairs, "pair");
	const char *doubt = experiment_format(experiment, "%s of runs could not tell", tried);
	Ruling ruling = RULING_CANNOT_TELL;

	if (finding_is_failure(finding->row->kind)) {
		ruling = rule_on_failure(two, pairs, is_last);
		if (pairs && !two_builds_failures(two, 1))
			doubt = "the benchmark does not fail at the tip";
	} else if (seen.is_seen) {
		ruling = slowdown_rule(seen.change, size, CURING_PART * size, is_last);
		revert->gain = expm1(seen.change.mean);
		revert->low = expm1(seen.change.mean - margin);
		revert->high = expm1(seen.change.mean + margin);
	} else if (two_builds_failures(two, 0) || two_builds_failures(two, 1)) {
		doubt = two_builds_failures(two, 1) ? "the benchmark fails at the tip"
						    : "the benchmark fails with the revert";
	} else if (pairs || !is_last) {
		doubt = "the tip no longer has this cost, with the revert or without";
	}
	revert->pairs = pairs;
	if (ruling == RULING_OPEN)
		return;
	if (ruling != RULING_CANNOT_TELL)
		revert->outcome = ruling == RULING_YES ? REVERT_CURES : REVERT_DOES_NOT_CURE;
	cause_state_end(&revert->state, ruling == RULING_CANNOT_TELL ? doubt : NULL);
}

static bool has_payload_of(const Experiment *experiment, FindingSide side, const BuildRow *build)
{
	int64_t found = store_side_build(experiment->store, experiment->findings->row->id, side);

	return store_build(experiment->store, experiment->arena, found).payload == build->payload;
}

static StepResult measure(Experiment *experiment)
{
	bool is_exact = !experiment_needs_runs(experiment);
	unsigned pairs = experiment_count_pairs(experiment);
	bool is_last = pairs >= MOST_PAIRS || experiment_runs_left(experiment) < 2;

	if (is_exact || is_last || pairs > experiment->progress.pairs_judged) {
		g_autoptr(TwoBuilds) two = experiment_compare(experiment);

		experiment->progress.pairs_judged = pairs;
		for (EACH_FINDING(each, experiment))
			if (is_due(each))
				rule(experiment, each, two, pairs, is_last);
	}
	if (is_exact || !experiment_has(experiment, is_due) || experiment_lacks_board(experiment))
		return settle_all(experiment, REVERT_NOT_TESTED,
				  experiment_lacks_board(experiment));
	return experiment_take_pair(experiment, "the revert");
}

StepResult stage_revert(Experiment *experiment)
{
	const ExperimentProgress *progress = &experiment->progress;
	BuildRow tip, reverted;
	StepResult result = experiment_need_build(experiment, 1, progress->tip, (BuildFlags){0},
						  "the tip", &tip);

	if (result != STEP_ANSWERED)
		return result;
	if (!tip.payload)
		return settle_all(experiment, REVERT_NOT_TESTED,
				  experiment_format(experiment, "at the tip, %s", tip.reason));
	result = experiment_need_build(experiment, 0, progress->reverted, (BuildFlags){0},
				       "the revert", &reverted);
	if (result != STEP_ANSWERED)
		return result;
	if (!reverted.payload)
		return settle_all(
			experiment,
			reverted.outcome == BUILD_FAILED ? REVERT_CONFLICTS : REVERT_NOT_TESTED,
			experiment_format(experiment, "it applies, but %s", reverted.reason));
	if (reverted.payload == tip.payload)
		return settle_all(experiment, REVERT_DOES_NOT_CURE,
				  "the tip builds the same with it and without");
	if (has_payload_of(experiment, SIDE_LAST_GOOD, &reverted) &&
	    has_payload_of(experiment, SIDE_FIRST_BAD, &tip))
		return cure_as_found(experiment);
	return measure(experiment);
}
