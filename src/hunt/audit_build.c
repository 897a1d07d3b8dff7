/* Building again, from clean trees, what a verdict rests on. */
#include "code/identity.h"
#include "hunt/audit.h"
#include "hunt/builders.h"
#include "hunt/retry.h"
#include "hunt/steps.h"
#include "state/paths.h"

#include <math.h>

/* The builds of one point. */
typedef struct {
	const json_t *commits;
	const char **benchmarks; /* the name of each */
	BuildRow *builds;
	size_t count;
	bool may_use_cache; /* for components that were built from clean trees during this hunt */
} AuditedPoint;
static RECORD_DEFINE(AuditedPoint, FIELDS(AuditedPoint, commits, benchmarks, may_use_cache),
		     FIELD_LIST(AuditedPoint, builds, count, BuildRow));

typedef struct {
	AuditedPoint *points;
	size_t count;
	const char **unvaried; /* components with one commit throughout the hunt */
	unsigned slot;
	double hunt_began_at;
	bool kills_count, has_culprits;
	bool builds_vary, inputs_changed; /* as the hunt has seen so far */
	const char *reason;
} AuditRequest;
static RECORD_DEFINE(AuditRequest, FIELD_LIST(AuditRequest, points, count, AuditedPoint),
		     FIELDS(AuditRequest, unvaried, slot, hunt_began_at, kills_count, has_culprits,
			    builds_vary, inputs_changed, reason));

static const char *const outcomes[] = {
	[AUDIT_PASSED] = "passed", [AUDIT_STALE] = "stale",         [AUDIT_CHANGED] = "changed",
	[AUDIT_VARIES] = "varies", [AUDIT_TIMED_OUT] = "timed_out", NULL};
static RECORD_DEFINE(AuditResult, FIELD_WORD(AuditResult, outcome, outcomes),
		     FIELDS(AuditResult, point, detail, points_built),
		     FIELD_LIST(AuditResult, builds, build_count, BuildRow));

/* Of this hunt, or of a sibling, which is likely to build the same commits. */
static bool is_in_flight(Engine *engine, const Hunt *hunt)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (attempt->kind == &audit_work &&
		    (attempt->hunt == hunt->row.id || builders_is_of_matrix(engine, hunt, attempt)))
			return true;
	return false;
}

static void add_build(Engine *engine, const Hunt *hunt, AuditRequest *request,
		      const BuildRow *build)
{
	Arena *arena = engine_arena(engine);
	AuditedPoint *point = request->points;

	while (point->count > 0 && point->builds->point != build->point)
		point++;
	/* If the oldest build still repeats, no input has changed since: the rest may be cached. */
	if (point->count == 0)
		*point = (AuditedPoint){
			arena_keep_json(arena,
					store_point_commits(engine_store(engine), build->point)),
			arena_array(arena, const char *, hunt->benchmark_count),
			arena_array(arena, BuildRow, hunt->benchmark_count),
			.may_use_cache = request->count++ > 0};
	for (size_t i = 0; i < hunt->benchmark_count; i++)
		if (hunt->benchmarks[i].id == build->benchmark)
			point->benchmarks[point->count] = hunt->benchmarks[i].name;
	point->builds[point->count++] = *build;
}

/* Every build of the hunt has the same copy of these, so its age can wrong no commit. */
static const char **list_unvaried(Engine *engine, const Hunt *hunt)
{
	const Job *job = hunt->job;
	g_autoptr(json_t) good = store_point_commits(engine_store(engine), hunt->row.good);
	g_autoptr(json_t) bad = store_point_commits(engine_store(engine), hunt->row.bad);
	const char **names =
		arena_array(engine_arena(engine), const char *, job->component_count + 1);
	size_t count = 0;

	for (size_t i = 0; i < job->component_count; i++) {
		const char *name = job->components[i].name;

		if (json_equal(json_object_get(good, name), json_object_get(bad, name)))
			names[count++] = name;
	}
	return names;
}

StepResult step_take_audit(Engine *engine, Hunt *hunt)
{
	const HuntSettings *settings = &hunt->settings;
	AuditRequest request = {.hunt_began_at = isnan(settings->began_at) ? engine_now(engine)
									   : settings->began_at,
				.kills_count = builders_kills_count(hunt),
				.builds_vary = settings->builds_vary,
				.inputs_changed = settings->inputs_changed,
				.reason = "check the builds behind the verdict"};
	g_autofree char *resource = builders_find_free(engine, hunt, &request.slot);

	if (!resource || is_in_flight(engine, hunt) || step_must_wait(engine, hunt))
		return STEP_REFUSED;

	g_autoptr(GArray) due = audit_list_due(engine, hunt, &request.has_culprits);
	/* Another hunt's audit may have settled the last of them. */
	hunt->is_stale = due->len == 0;
	if (due->len == 0)
		return STEP_ANSWERED;
	request.unvaried = list_unvaried(engine, hunt);
	request.points = arena_array(engine_arena(engine), AuditedPoint, due->len);
	for (unsigned i = 0; i < due->len; i++)
		add_build(engine, hunt, &request, &g_array_index(due, BuildRow, i));

	return step_start(engine, hunt, &audit_work, resource, &request,
			  "build %zu commit%s from clean trees", request.count,
			  request.count == 1 ? "" : "s");
}

static double real_time(void)
{
	return (double)g_get_real_time() / G_USEC_PER_SEC;
}

static bool any_has_failed(const AuditedPoint *point, const BuildRow *builds)
{
	for (size_t i = 0; i < point->count; i++)
		if (builds[i].outcome == BUILD_FAILED)
			return true;
	return false;
}

/* The point has built before, so a failure may well be chance. */
static bool rebuild(const Work *work, const AuditedPoint *point, BuildRequest how,
		    AuditResult *result, BuiltPoint *built, GError **error)
{
	const AuditRequest *request = work->request;

	how.slot = request->slot;
	how.benchmarks = point->benchmarks;
	how.kills_count = request->kills_count;
	for (unsigned try = 0; try < BUILD_TRIES; try++) {
		if (!builders_run(work, point->commits, how, built, error))
			return false;
		result->points_built += built->ran_components;
		if (!any_has_failed(point, built->rows))
			break;
	}
	return true;
}

/* The index of the first build whose payloads differ, or the number of builds. */
static size_t find_difference(const AuditedPoint *point, const BuildRow *one, const BuildRow *other)
{
	size_t i = 0;

	while (i < point->count && g_strcmp0(one[i].identity, other[i].identity) == 0)
		i++;
	return i;
}

static const char *describe_difference(const Work *work, const char *benchmark, const BuildRow *one,
				       const BuildRow *other)
{
	if (!one->identity || !other->identity)
		return one->identity ? other->reason : one->reason;

	g_autofree char *first = state_payload_files(work->state, one->identity);
	g_autofree char *second = state_payload_files(work->state, other->identity);
	g_auto(GStrv) places = payload_differences(first, second, NULL);
	g_autofree char *where = places ? g_strjoinv("; ", places) : g_strdup("its payload");
	return arena_keep(work->arena, g_strdup_printf("%s: %s", benchmark, where));
}

static bool conclude(AuditResult *result, AuditOutcome outcome, const AuditedPoint *point,
		     const char *detail)
{
	result->outcome = outcome;
	result->point = point->builds->point;
	result->detail = detail;
	return true;
}

/* Without this, an edited header would be held against the components' incremental builds. */
static bool check_on_cached_components(const Work *work, const AuditedPoint *point,
				       AuditResult *result, bool *has_changed, GError **error)
{
	BuiltPoint built;

	if (!rebuild(work, point, (BuildRequest){0}, result, &built, error))
		return false;
	*has_changed = !built.ran_components && !built.rows->is_clean &&
		       find_difference(point, point->builds, built.rows) < point->count;
	return true;
}

/* A second clean build tells a wrong earlier build from a build that never repeats. */
static bool explain(const Work *work, const AuditedPoint *point, const BuildRow *clean,
		    bool has_changed, AuditResult *result, GError **error)
{
	const AuditRequest *request = work->request;
	size_t at = find_difference(point, point->builds, clean);
	const char *detail =
		describe_difference(work, point->benchmarks[at], &point->builds[at], &clean[at]);
	BuiltPoint again;

	if (!rebuild(work, point, (BuildRequest){.clean = true, .not_before = real_time()}, result,
		     &again, error))
		return false;
	if (find_difference(point, clean, again.rows) < point->count)
		return conclude(result, AUDIT_VARIES, point, detail);
	if (!point->builds[at].is_clean && !has_changed)
		return conclude(result, AUDIT_STALE, point, detail);
	/* Inputs that keep changing would otherwise restart the hunt for ever. */
	return conclude(result, request->inputs_changed ? AUDIT_VARIES : AUDIT_CHANGED, point,
			detail);
}

static bool audit_point(const Work *work, const AuditedPoint *point, AuditResult *result,
			GError **error)
{
	const AuditRequest *request = work->request;
	bool has_passed = result->outcome == AUDIT_PASSED, has_changed = false;
	BuiltPoint built;

	if (has_passed && !point->builds->is_clean && !request->inputs_changed &&
	    point->builds->built_at <= request->hunt_began_at &&
	    !check_on_cached_components(work, point, result, &has_changed, error))
		return false;

	const BuildRequest how = {.clean = true,
				  .not_before = has_passed && point->may_use_cache
							? request->hunt_began_at
							: real_time(),
				  .unvaried = request->unvaried,
				  .check_reproducible = has_passed};
	if (!rebuild(work, point, how, result, &built, error))
		return false;
	for (size_t i = 0; i < point->count; i++) {
		if (built.rows[i].outcome == BUILD_TIMED_OUT)
			return conclude(result, AUDIT_TIMED_OUT, point, built.rows[i].reason);
		built.rows[i].id = point->builds[i].id;
		result->builds[result->build_count++] = built.rows[i];
	}
	if (built.varies)
		return conclude(result, AUDIT_VARIES, point, NULL);
	return !has_passed || find_difference(point, point->builds, built.rows) == point->count ||
	       explain(work, point, built.rows, has_changed, result, error);
}

static void *work(const Work *work, GError **error)
{
	const AuditRequest *request = work->request;
	AuditResult *result = arena_array(work->arena, AuditResult, 1);
	size_t most = 0;

	result->outcome = request->builds_vary ? AUDIT_VARIES : AUDIT_PASSED;
	for (size_t i = 0; i < request->count; i++)
		most += request->points[i].count;
	result->builds = arena_array(work->arena, BuildRow, most);
	for (size_t i = 0; i < request->count; i++) {
		if (!audit_point(work, &request->points[i], result, error))
			return NULL;
		if (result->outcome != AUDIT_PASSED && result->outcome != AUDIT_VARIES)
			break;
	}
	return result;
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	const AuditRequest *request = attempt->request;
	const Job *job = engine_job(engine, attempt->config, error);
	HuntRow hunt = store_hunt(engine_store(engine), attempt->hunt);

	if (job && hunt_is_open(engine_store(engine), hunt.id)) {
		audit_act(engine, &hunt, job, result, request->has_culprits);
		step_succeed(engine, &hunt, true);
	}
	return job != NULL;
}

const WorkKind audit_work = {
	"audit",   RECORD(AuditRequest), RECORD(AuditResult), NULL, work, ingest,
	step_fail, .runs_commits = true};
