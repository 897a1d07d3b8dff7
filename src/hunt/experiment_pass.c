/* At which of the compiler's passes a function's two versions part. It needs no board. */
#include "hunt/builders.h"
#include "hunt/experiment.h"
#include "report/folder.h"

typedef struct {
	int64_t finding;
	const char *benchmark, *function;
	const json_t *before, *after; /* commits */
	const char *folder;           /* of the report, relative to the state folder */
	unsigned slot;
	double not_before; /* as in BuildRequest */
} PassOrder;

static RECORD_DEFINE(PassOrder, FIELDS(PassOrder, finding, benchmark, function, before, after,
				       folder, slot, not_before));

typedef struct {
	const char *name, *reason; /* one of the two */
	const json_t *details;
} PassAnswer;

static RECORD_DEFINE(PassAnswer, FIELDS(PassAnswer, name, reason, details));

static StepResult start(Experiment *experiment, const FindingRow *row)
{
	Hunt *hunt = experiment->hunt;
	const ReportHunt parent = {.id = row->hunt, .job = hunt->job->name};
	PassOrder order = {
		row->id,
		row->benchmark,
		row->function,
		row->good_commits,
		row->bad_commits,
		arena_keep(experiment->arena, report_folder_name(&parent, row->first_bad)),
		.not_before = builders_trust(experiment->store, &hunt->row, hunt->job).not_before};
	g_autofree char *resource = builders_find_free(experiment->engine, hunt, &order.slot);

	if (!resource)
		return STEP_REFUSED;
	step_start(experiment->engine, hunt, &pass_work, resource, &order,
		   experiment_format(experiment, "find the pass that changed %s", row->function));
	return STEP_STARTED;
}

StepResult stage_pass(Experiment *experiment)
{
	for (EACH_FINDING(each, experiment))
		if (each->cause.pass.state.is_due)
			return start(experiment, each->row);
	return experiment_enter(experiment, STAGE_DONE);
}

static void *work(const Work *work G_GNUC_UNUSED, GError **error)
{
	error_set(error, "this version cannot look inside a compiler");
	return NULL;
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	const PassOrder *order = attempt->request;
	const PassAnswer *answer = result;
	Cause cause = store_cause(engine_store(engine), engine_arena(engine), order->finding);

	cause.pass = (CausePass){.name = answer->name, .details = answer->details};
	cause_state_end(&cause.pass.state, answer->reason);
	store_cause_save(engine_store(engine), &cause);
	return store_check(engine_store(engine), error);
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	const PassOrder *order = attempt->request;
	Cause cause = store_cause(engine_store(engine), engine_arena(engine), order->finding);

	if (error_is(why, ERROR_INTERRUPTED))
		return;
	cause_state_abandon(&cause.pass.state, arena_line(engine_arena(engine), why->message));
	store_cause_save(engine_store(engine), &cause);
}

const WorkKind pass_work = {"pass", RECORD(PassOrder),   RECORD(PassAnswer), NULL, work, ingest,
			    fail,   .runs_commits = true};
