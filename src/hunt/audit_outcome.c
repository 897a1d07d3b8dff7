/* What follows from an audit: trust, or void builds and a search that starts again without them. */
#include "hunt/audit.h"
#include "hunt/builders.h"
#include "store/ledger.h"
#include "store/observation.h"
#include "sys/log.h"

static void tell(Store *store, const HuntRow *hunt, const Job *job, const AuditResult *result)
{
	static const char *const texts[][2] = {
		[AUDIT_STALE] = {"an incremental build was stale",
				 "What rested on such builds is hunted again. This job now builds "
				 "from clean trees, until a component's command or variables "
				 "change; look for a missing dependency in its makefiles."},
		[AUDIT_CHANGED] =
			{"the same commit no longer builds the same",
			 "The build reads something that the job does not list under \"sources\". "
			 "All earlier builds are void, and the hunt began again."},
		[AUDIT_VARIES] =
			{"the build is not reproducible",
			 "A commit is named only if it shows on several new builds of both sides."},
		[AUDIT_TIMED_OUT] =
			{"a build from clean trees ran out of time",
			 "So the hunt's builds are unchecked, and no commit is named; raise "
			 "time_limits.build."},
	};
	g_autofree char *label = store_line_label(store, hunt->id, result->point);
	g_autofree char *text =
		g_strdup_printf("At %s, %s%s%s%s. %s", label, texts[result->outcome][0],
				result->detail ? " (" : "", result->detail ? result->detail : "",
				result->detail ? ")" : "", texts[result->outcome][1]);

	store_hunt_warn(store, hunt->id, text);
	if (!job->confinement.enabled)
		store_watch_set_notice(store, hunt->job, text);
	if (!hunt->attached)
		log_warning("%s: %s", job->name, text);
}

/* A build that differs takes the place of the old one, and has to be measured anew. */
static void take_builds(Engine *engine, const HuntRow *hunt, const AuditResult *result,
			BuildTrust *trust)
{
	Store *store = engine_store(engine);
	bool was_incremental = false;

	for (size_t i = 0; i < result->build_count; i++) {
		BuildRow build = result->builds[i];
		BuildRow old = store_build(store, engine_arena(engine), build.id);
		unsigned audits = store_audits(store, hunt->id, old.id);

		was_incremental |= !old.is_clean;
		if (g_strcmp0(build.identity, old.identity) != 0) {
			store_void_build(store, old.id);
			store_forget_void(store, hunt->id);
			build.point = old.point;
			build.benchmark = old.benchmark;
			build.recipe = old.recipe;
			build.id = store_build_add(store, &build);
			/* As if another hunt's, since the audit has counted it. */
			store_observe(store, hunt->id,
				      (Observation){.build = build.id, .earlier = true},
				      "build again from clean trees");
		}
		if (build.warning)
			store_hunt_warn(store, hunt->id, build.warning);
		store_audits_set(store, hunt->id, build.id, audits + 1);
	}
	trust->passed += was_incremental && result->outcome == AUDIT_PASSED;
}

static void recheck_passed_commits(Engine *engine, const HuntRow *finder, const Job *job)
{
	Store *store = engine_store(engine);
	int64_t baseline = store_watch(store, finder->job).baseline;
	const NewHunt hunt = {
		.row = {.job = finder->job, .config = finder->config, .kind = "recheck"},
		.job = job,
		.line = store_unaudited_line(store, engine_arena(engine), finder->job, baseline)};

	if (hunt.line.count < 2)
		return;

	int64_t id = hunt_create(store, &hunt);
	store_ledger_open(store, id, hunt.row.kind);
	log_info("%s: hunt %" G_GINT64_FORMAT " goes over the last %zu commits again", job->name,
		 id, hunt.line.count - 1);
}

static void void_builds(Engine *engine, const HuntRow *hunt, const Job *job, bool clean_ones_too)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) hunts = store_open_hunts(store, hunt->job);

	/* A stranger's build can differ at will, which says nothing of the job's other builds. */
	if (job->confinement.enabled) {
		store_void_own_builds(store, hunt->id);
		store_forget_void(store, hunt->id);
		return;
	}
	/* Before they are void, which marks a stretch as taken care of. */
	recheck_passed_commits(engine, hunt, job);
	store_void_builds(store, hunt->job, clean_ones_too);
	for (unsigned i = 0; i < hunts->len; i++) {
		store_forget_void(store, g_array_index(hunts, int64_t, i));
		hunt_restart_soon(engine, g_array_index(hunts, int64_t, i));
	}
}

/* True if another hunt's audit has voided one of the builds meanwhile. */
static bool is_overtaken(Engine *engine, const HuntRow *hunt, const AuditResult *result)
{
	Store *store = engine_store(engine);

	for (size_t i = 0; i < result->build_count; i++) {
		BuildRow old = store_build(store, engine_arena(engine), result->builds[i].id);

		if (store_build_observed(store, hunt->id, old.point, old.benchmark) != old.id)
			return true;
	}
	return false;
}

void audit_act(Engine *engine, const HuntRow *hunt, const Job *job, const AuditResult *result,
	       bool had_culprits)
{
	Store *store = engine_store(engine);
	HuntSettings settings = store_hunt_settings(store, engine_arena(engine), hunt->id);
	BuildTrust trust = builders_trust(store, hunt, job);

	hunt_restart_soon(engine, hunt->id);
	store_audit_spent(store, hunt->id, result->points_built);
	if (is_overtaken(engine, hunt, result))
		return;
	if (result->point)
		tell(store, hunt, job, result);
	switch (result->outcome) {
	case AUDIT_PASSED:
		take_builds(engine, hunt, result, &trust);
		break;
	case AUDIT_STALE:
		trust.clean_only = true;
		void_builds(engine, hunt, job, false);
		break;
	case AUDIT_CHANGED:
		settings.inputs_changed = true;
		settings.began_at = trust.not_before = engine_now(engine);
		void_builds(engine, hunt, job, true);
		break;
	case AUDIT_VARIES:
		settings.builds_vary = true;
		settings.audit_rounds += had_culprits;
		take_builds(engine, hunt, result, &trust);
		break;
	case AUDIT_TIMED_OUT:
		settings.audit_timed_out = true;
		break;
	}
	store_hunt_set_settings(store, hunt->id, &settings);
	store_trust_save(store, &trust);
}
