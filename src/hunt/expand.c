/* Listing the branch that a merge brought in, for a hunt to go into. */
#include "hunt/lines.h"
#include "hunt/steps.h"
#include "store/catalog.h"
#include "store/line.h"
#include "store/observation.h"

StepResult step_take_expand(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	int64_t id = hunt->row.id;
	g_autofree char *resource = g_strdup_printf("history/%" G_GINT64_FORMAT, id);

	if (engine_is_busy(engine, resource) || step_must_wait(engine, hunt))
		return STEP_REFUSED;

	g_autofree char *component = store_line_component(store, id, step->point);
	g_autofree char *label = store_line_label(store, id, step->point);
	g_autofree char *summary = g_strdup_printf("list what %s merged", label);
	g_autoptr(json_t) request =
		json_pack("{s:I, s:o?, s:o?, s:s?, s:s}", "point", (json_int_t)step->point, "merge",
			  store_point_commits(store, step->point), "before",
			  store_point_commits(store, store_line_previous(store, id, step->point)),
			  "component", component, "reason", step->reason);
	step_start(engine, hunt, &expand_work, resource, request, summary);
	return STEP_STARTED;
}

bool step_read_expand(G_GNUC_UNUSED const Hunt *hunt, const json_t *request, SearchStep *step)
{
	step->point = json_get_integer(request, "point");
	return true;
}

static void *work(const Work *work, GError **error)
{
	g_autoptr(Survey) survey = survey_open(work->job, work->state, error);

	return survey ? survey_branch(survey, json_object_get(work->request, "before"),
				      json_object_get(work->request, "merge"),
				      json_get_text(work->request, "component"), error)
		      : NULL;
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *line, GError **error)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	int64_t merge = json_get_integer(attempt->request, "point");

	if (!hunt_is_open(store, hunt.id))
		return true;
	g_autoptr(GArray) points = store_line_points(store, hunt.job, line);
	if (points->len > 0)
		store_line_add(store, hunt.id, merge, line, points, 0, points->len - 1);
	store_observe(store, hunt.id, (Observation){.merge = merge},
		      json_get_text(attempt->request, "reason"));
	return store_check(store, error);
}

const WorkKind expand_work = {"expand", NULL, NULL, NULL, work, ingest, step_fail};
