#include "hunt/experiment/steps.h"

#include "hunt/experiment/experiment.h"
#include "report/folder.h"
#include "store/observation.h"
#include "sys/log.h"

#include <math.h>

/* Layout comes first, since luck spares the author and the other two. */
static StepResult (*const stages[])(Experiment *experiment) = {
	[STAGE_PLAIN] = stage_plain,
	[STAGE_LAYOUTS] = stage_layouts,
	[STAGE_CONTROL] = stage_control,
	[STAGE_ALIGNMENTS] = stage_alignments,
	[STAGE_MAKE_REVERT] = stage_make_revert,
	[STAGE_REVERT] = stage_revert,
	[STAGE_PASS] = stage_pass,
};

static bool has_attempt(const Engine *engine, const Hunt *hunt)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (attempt->hunt == hunt->row.id)
			return true;
	return false;
}

static void store_effort(Store *store, int64_t hunt)
{
	g_autoptr(GArray) seen = store_observations(store, hunt, 0);
	SearchProgress effort = {0};

	for (unsigned i = 0; i < seen->len; i++) {
		const Observation *observation = &g_array_index(seen, Observation, i);

		effort.builds += !observation->earlier && observation->build;
		effort.runs += !observation->earlier && observation->pair ? 2 : 0;
	}
	store_hunt_set_progress(store, hunt, &effort, NAN);
}

static void conclude(const Experiment *experiment)
{
	const FindingRow *row = experiment->findings->row;
	g_autoptr(GError) why = NULL;

	store_hunt_enter(experiment->store, experiment->id, HUNT_CONCLUDED, NULL);
	if (experiment->count && !store_has_failed(experiment->store) &&
	    !report_folder_write(experiment->store, engine_state(experiment->engine), row->hunt,
				 row->first_bad, &why))
		log_warning("%s; `bisect show` still gives the report", why->message);
}

StepResult experiment_take_step(Engine *engine, Hunt *hunt)
{
	if (has_attempt(engine, hunt))
		return STEP_REFUSED;

	Experiment *experiment = experiment_load(engine, hunt->row.id);
	StepResult result = STEP_ANSWERED;

	experiment->hunt = hunt;
	if (!experiment->count)
		experiment->progress.stage = STAGE_DONE;
	while (result == STEP_ANSWERED && experiment->progress.stage != STAGE_DONE &&
	       hunt_is_open(experiment->store, hunt->row.id) &&
	       !store_has_failed(experiment->store))
		result = stages[experiment->progress.stage](experiment);
	experiment_save(experiment);
	if (result != STEP_REFUSED)
		store_effort(experiment->store, hunt->row.id);
	if (experiment->progress.stage == STAGE_DONE)
		conclude(experiment);
	return result;
}
