/* Building a point for a hunt. */
#include "store/build.h"
#include "hunt/builders.h"
#include "hunt/retry.h"
#include "hunt/steps.h"
#include "state/gc.h"
#include "state/paths.h"
#include "store/observation.h"

typedef struct {
	int64_t point;
	const json_t *commits;
	const char *const *benchmarks;
	const char *reason;
	unsigned slot;
	bool fresh, clean, check_reproducible, kills_count; /* these five as in BuildRequest */
	double not_before;
	bool speculative;
	BuildFlags flags;
} BuildOrder;
static RECORD_DEFINE(BuildFlags, FIELDS(BuildFlags, cflags, ldflags, linker_script));
static RECORD_DEFINE(BuildOrder, FIELD_RECORD(BuildOrder, flags, BuildFlags),
		     FIELDS(BuildOrder, point, commits, benchmarks, reason, slot),
		     FIELDS(BuildOrder, fresh, clean, not_before, check_reproducible, kills_count,
			    speculative));

typedef struct {
	json_t *builds; /* a BuildRow under the name of each benchmark */
	bool component_failed;
} BuildAnswer;
static RECORD_DEFINE(BuildAnswer, FIELDS(BuildAnswer, builds, component_failed));

static bool must_be_clean(const Hunt *hunt, int64_t point)
{
	return hunt->kind->audit == AUDIT_ENDS &&
	       (point == hunt->row.good || point == hunt->row.bad);
}

static bool can_reuse(Engine *engine, const Hunt *hunt, const BuildRow *build)
{
	/*
	 * What broke an end may have been mended on this machine, and is worth another try. So is a
	 * time-out: no recipe covers the time limit, nor how busy the machine was.
	 */
	if (!build->payload)
		return build->id && build->outcome != BUILD_TIMED_OUT &&
		       !hunt->settings.doubts_failures &&
		       store_build_failures(engine_store(engine), build->id, 0) >= BUILD_TRIES &&
		       build->point != hunt->row.good && build->point != hunt->row.bad;

	if (!build->is_clean && must_be_clean(hunt, build->point))
		return false;

	/* A report needs the artifacts, which gc may have taken and left the payload. */
	const char *state = engine_state(engine);
	g_autofree char *payload = state_entry(NULL, STATE_PAYLOADS, "%s", build->identity);
	g_autofree char *folder = state_payload_files(state, build->identity);
	return gc_spare(state, payload) && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
	       (!build->artifacts || gc_spare(state, build->artifacts));
}

static bool reuse_builds(Engine *engine, const Hunt *hunt, const SearchStep *step)
{
	Store *store = engine_store(engine);
	bool reused = false;

	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		const JobBenchmark *benchmark = hunt_benchmark(hunt, i);
		int64_t id = hunt->benchmarks[i].id;

		if (!search_step_builds(step, i))
			continue;
		BuildRow build = store_build(
			store, engine_arena(engine),
			store_build_find(store, step->point, id, benchmark->build.recipe));
		if (!can_reuse(engine, hunt, &build))
			continue;
		store_observe(store, hunt->row.id,
			      (Observation){.build = build.id, .earlier = true}, step->reason);
		measure_share_pairs(engine, &hunt->row, hunt->job, benchmark, id);
		reused = true;
	}
	return reused;
}

static bool is_being_built(const Engine *engine, const Hunt *hunt, int64_t point)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (attempt->kind == &build_work && attempt->config == hunt->row.config &&
		    ((const BuildOrder *)attempt->request)->point == point)
			return true;
	return false;
}

static bool would_wait_for_sibling(Engine *engine, const Hunt *hunt, const json_t *commits)
{
	for (EACH_ATTEMPT(attempt, engine))
		if (attempt->kind == &build_work && builders_is_of_matrix(engine, hunt, attempt) &&
		    builders_would_wait(engine, hunt, commits,
					((const BuildOrder *)attempt->request)->commits))
			return true;
	return false;
}

/* Fills in the rest of the order. */
static StepResult start_build(Engine *engine, const Hunt *hunt, BuildOrder order)
{
	Store *store = engine_store(engine);
	g_autofree char *resource = builders_find_free(engine, hunt, &order.slot);

	if (!resource || step_must_wait(engine, hunt))
		return STEP_REFUSED;

	g_autoptr(json_t) commits = store_point_commits(store, order.point);
	if (would_wait_for_sibling(engine, hunt, commits))
		return STEP_REFUSED;

	g_autofree char *label = store_line_label(store, hunt->row.id, order.point);
	BuildTrust trust = builders_trust(store, &hunt->row, hunt->job);

	order.commits = commits;
	order.clean |= trust.clean_only;
	order.not_before = trust.not_before;
	order.kills_count = builders_kills_count(hunt);
	return step_start(engine, hunt, &build_work, resource, &order, "build %s", label);
}

StepResult step_take_build(Engine *engine, Hunt *hunt, const SearchStep *step)
{
	if (!hunt->row.fresh && reuse_builds(engine, hunt, step))
		return STEP_ANSWERED;
	if (!hunt->row.fresh && is_being_built(engine, hunt, step->point))
		return STEP_REFUSED;

	const char **names = arena_array(engine_arena(engine), const char *, hunt->benchmark_count);
	for (size_t i = 0, count = 0; i < hunt->benchmark_count; i++)
		if (search_step_builds(step, i))
			names[count++] = hunt->benchmarks[i].name;

	const BuildOrder order = {.point = step->point,
				  .benchmarks = names,
				  .reason = step->reason,
				  .fresh = hunt->row.fresh,
				  .clean = must_be_clean(hunt, step->point),
				  .check_reproducible = step->point == hunt->row.good,
				  .speculative = step->speculative};
	return start_build(engine, hunt, order);
}

/* Nothing is concluded from a failure with flags, so that is not worth another clean build. */
static bool has_failed_for_good(Store *store, const Hunt *hunt, const BuildRow *build,
				const BuildFlags *flags)
{
	int64_t older = hunt->settings.older_builds;

	return build->id > older &&
	       (build->outcome == BUILD_TIMED_OUT || !build_flags_are_plain(flags) ||
		store_build_failures(store, build->id, older) >= BUILD_TRIES);
}

StepResult step_need_clean_build(Engine *engine, Hunt *hunt, int64_t point, BuildFlags flags,
				 const char *reason, int64_t *build)
{
	Store *store = engine_store(engine);
	g_autofree char *recipe = build_flags_recipe(&flags, hunt_benchmark(hunt, 0)->build.recipe);
	BuildRow known = store_build(store, engine_arena(engine),
				     store_build_find(store, point, hunt->benchmarks->id, recipe));
	const char *const names[] = {hunt->benchmarks->name, NULL};

	if (known.payload ? !known.is_clean || !can_reuse(engine, hunt, &known)
			  : !has_failed_for_good(store, hunt, &known, &flags))
		return start_build(engine, hunt,
				   (BuildOrder){point, .benchmarks = names, .reason = reason,
						.clean = true, .flags = flags});
	/* Runs count only for payloads that the hunt knows, and gc spares those. */
	if (known.payload && !store_build_is_known(store, hunt->row.id, known.payload))
		store_observe(store, hunt->row.id,
			      (Observation){.build = known.id, .earlier = true}, reason);
	*build = known.id;
	return STEP_ANSWERED;
}

bool step_read_build(const Hunt *hunt, const void *request, SearchStep *step)
{
	const BuildOrder *order = request;
	size_t position;

	step->point = order->point;
	step->speculative = order->speculative;
	for (const char *const *name = order->benchmarks; *name; name++)
		if (hunt_find_benchmark(hunt, *name, &position))
			search_step_add_build(step, position);
	return true;
}

static void *work(const Work *work, GError **error)
{
	const BuildOrder *order = work->request;
	const BuildRequest request = {.slot = order->slot,
				      .benchmarks = order->benchmarks,
				      .fresh = order->fresh,
				      .clean = order->clean,
				      .not_before = order->not_before,
				      .check_reproducible = order->check_reproducible,
				      .kills_count = order->kills_count,
				      .flags = order->flags};
	BuildAnswer *answer = arena_array(work->arena, BuildAnswer, 1);
	BuiltPoint built;

	if (!builders_run(work, order->commits, request, &built, error))
		return NULL;
	answer->builds = arena_keep_json(work->arena, json_object());
	answer->component_failed = built.component_failed;
	for (size_t i = 0; order->benchmarks[i]; i++)
		json_object_set_new(answer->builds, order->benchmarks[i],
				    record_to_json(RECORD(BuildRow), &built.rows[i]));
	return answer;
}

/* Whether an audit has withdrawn the trust under which the build began. */
static bool is_overtaken(const BuildOrder *order, BuildTrust trust)
{
	return (trust.clean_only && !order->clean) ||
	       (trust.not_before > 0 && order->not_before != trust.not_before);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const BuildOrder *order = attempt->request;
	const BuildAnswer *answer = message;
	const Job *job = engine_job(engine, attempt->config, error);
	HuntRow hunt = store_hunt(store, attempt->hunt);
	bool is_open = hunt_is_open(store, hunt.id), all_built = true;
	size_t count;
	const HuntBenchmark *benchmarks =
		store_hunt_benchmarks(store, engine_arena(engine), hunt.id, &count);

	if (!job)
		return false;
	if (is_overtaken(order, builders_trust(store, &hunt, job)))
		return true;
	for (size_t i = 0; i < count; i++) {
		const JobBenchmark *benchmark = job_find_benchmark(job, benchmarks[i].name);
		const json_t *built = json_object_get(answer->builds, benchmarks[i].name);
		BuildRow build;

		/* Without its components, the point has none of the other benchmarks either. */
		if (!built && answer->component_failed &&
		    !store_build_observed(store, hunt.id, order->point, benchmarks[i].id))
			built = json_object_iter_value(json_object_iter(answer->builds));
		if (!built)
			continue;
		if (!record_from_json(RECORD(BuildRow), &build, built, engine_arena(engine), error))
			return false;
		build.point = order->point;
		build.benchmark = benchmarks[i].id;
		build.recipe =
			arena_keep(engine_arena(engine),
				   build_flags_recipe(&order->flags, benchmark->build.recipe));
		build.id = store_build_add(store, &build);
		all_built &= build.outcome == BUILD_OK;
		if (!is_open)
			continue;
		store_observe(store, hunt.id, (Observation){.build = build.id}, order->reason);
		measure_share_pairs(engine, &hunt, job, benchmark, build.benchmark);
		if (build.warning)
			store_hunt_warn(store, hunt.id, build.warning);
	}
	step_succeed(engine, &hunt, all_built);
	return true;
}

const WorkKind build_work = {"build", RECORD(BuildOrder), RECORD(BuildAnswer), NULL, work,
			     ingest,  step_fail,          .runs_commits = true};
