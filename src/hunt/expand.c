/* Listing the branches that a merge brought in, for a hunt to go into. */
#include "hunt/steps.h"
#include "store/observation.h"

typedef struct {
	int64_t point;
	const json_t *before, *merge; /* commits */
	const char *component, *reason;
} ExpandRequest;
static RECORD_DEFINE(ExpandRequest, FIELDS(ExpandRequest, point, before, merge, component, reason));

typedef struct {
	Line line;
} ExpandResult;
static RECORD_DEFINE(ExpandResult, FIELD_LINE(ExpandResult, line));

StepResult step_take_expand(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	int64_t id = hunt->row.id;
	g_autofree char *resource = g_strdup_printf("history/%" G_GINT64_FORMAT, id);

	if (engine_is_busy(engine, resource) || step_must_wait(engine, hunt))
		return STEP_REFUSED;

	int64_t point =
		hunt->kind->is_reversed ? store_line_next(store, id, step->point) : step->point;
	g_autofree char *component = store_line_component(store, id, point);
	g_autofree char *label = store_line_label(store, id, point);
	g_autoptr(json_t) merge = store_point_commits(store, point);
	g_autoptr(json_t) before =
		store_point_commits(store, store_line_previous(store, id, point));
	const ExpandRequest request = {step->point, before, merge, component, step->reason};

	return step_start(engine, hunt, &expand_work, resource, &request, "list what %s merged",
			  label);
}

bool step_read_expand(G_GNUC_UNUSED const Hunt *hunt, const void *request, SearchStep *step)
{
	step->point = ((const ExpandRequest *)request)->point;
	return true;
}

static void *work(const Work *work, GError **error)
{
	const ExpandRequest *request = work->request;
	ExpandResult *result = arena_array(work->arena, ExpandResult, 1);
	g_autoptr(Repos) repos = repos_open(work->job, work->state, work->arena, error);

	if (!repos || !line_of_branches(repos, request->before, request->merge, request->component,
					&result->line, error))
		return NULL;
	line_find_reverts(repos, result->line, NULL);
	return result;
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const ExpandRequest *request = attempt->request;
	const ExpandResult *result = message;
	HuntRow hunt = store_hunt(store, attempt->hunt);

	if (!hunt_is_open(store, hunt.id))
		return true;
	store_line_points_of(store, &hunt, result->line);
	store_line_add(store, hunt.id, request->point, result->line);
	store_observe(store, hunt.id, (Observation){.merge = request->point}, request->reason);
	return store_check(store, error);
}

const WorkKind expand_work = {
	"expand", RECORD(ExpandRequest), RECORD(ExpandResult), NULL, work, ingest, step_fail};
