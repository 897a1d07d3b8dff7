/* At which of the compiler's passes a function's two versions part. It needs no board. */
#include "hunt/builders.h"
#include "hunt/experiment/experiment.h"
#include "passes/passes.h"
#include "report/folder.h"
#include "state/locks.h"
#include "state/paths.h"
#include "sys/file.h"

#include <stdlib.h>

/* It holds a builder. `bisect passes --reduce` can go on from the test case. */
enum { REDUCE_SECONDS = 90 };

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
	return step_start(experiment->engine, hunt, &pass_work, resource, &order,
			  "find the pass that changed %s", row->function);
}

StepResult stage_pass(Experiment *experiment)
{
	for (EACH_FINDING(each, experiment))
		if (each->cause.pass.state.is_due)
			return start(experiment, each->row);
	return experiment_enter(experiment, STAGE_DONE);
}

typedef struct {
	const Work *work;
	const char *state; /* without links, as builds see it */
	Fd machine;
} Builder;

static bool build_side(PassSide side, const char *cflags, PassBuilt *built, void *data,
		       GError **error)
{
	Builder *builder = data;
	const Work *work = builder->work;
	const PassOrder *order = work->request;
	const BuildRequest request = {.slot = order->slot,
				      .benchmarks = (const char *const[]){order->benchmark, NULL},
				      .clean = true,
				      .not_before = order->not_before,
				      .flags = {.cflags = cflags}};
	BuiltPoint point;

	fd_close(&builder->machine);
	if (!builders_run(work, side == PASS_BEFORE ? order->before : order->after, request, &point,
			  error))
		return false;
	*built = (PassBuilt){
		arena_keep(work->arena,
			   state_entry(builder->state, STATE_BUILDERS, "%u/prefix", order->slot)),
		arena_keep(work->arena, state_entry(builder->state, STATE_BUILDERS, "0/prefix")),
		point.rows->outcome == BUILD_OK ? NULL : point.rows->reason};
	/* Compilers that run here disturb a local board as builds do. */
	builder->machine = state_share_machine(work->state, error);
	return builder->machine >= 0;
}

static bool explain(const Work *work, const char *state, const char *archive, PassResult *result,
		    GError **error)
{
	const PassOrder *order = work->request;
	g_autofree char *scratch = state_entry(state, STATE_WORK, "passes-%u", order->slot);
	g_autofree char *aside = g_build_filename(scratch, "test-case.tar.gz", NULL);
	g_autofree char *path = state_resolve(state, archive), *folder = g_path_get_dirname(path);
	Builder builder = {work, state, -1};
	/* A build may copy or generate sources, so no file is sure to be free of private ones. */
	const PassRequest request = {.function = order->function,
				     .scratch = scratch,
				     .archive = aside,
				     .is_licensed = *work->job->private_files != NULL,
				     .reduce_seconds = REDUCE_SECONDS};
	bool ok = file_remove_tree(scratch, error) &&
		  passes_explain(&request, build_side, &builder, result, work->arena, error) &&
		  file_remove_tree(path, error) &&
		  (!result->test_case.exists ||
		   (file_make_folder(folder, error) && file_rename(aside, path, error)));

	fd_close(&builder.machine);
	file_remove_tree(scratch, NULL);
	return ok;
}

static void *work(const Work *work, GError **error)
{
	const PassOrder *order = work->request;
	PassAnswer *answer = arena_array(work->arena, PassAnswer, 1);
	g_autofree char *archive = g_strdup_printf("%s/test-case-%" G_GINT64_FORMAT ".tar.gz",
						   order->folder, order->finding);
	PassResult result;

	if (work->job->confinement.enabled) {
		answer->reason = "a stranger's compiler is not run outside its confinement";
		return answer;
	}

	g_autofree char *state = realpath(work->state, NULL);
	if (!state)
		error_set_errno(error, "cannot find %s", work->state);
	if (!state || !explain(work, state, archive, &result, error))
		return NULL;

	json_t *details = arena_keep_json(work->arena, record_to_json(RECORD(PassResult), &result));
	json_object_set_new(details, "archive",
			    json_text(result.test_case.exists ? archive : NULL));
	*answer = (PassAnswer){result.pass, pass_reason(&result), details};
	return answer;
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
