/* How the daemon follows a job: look, hunt what is new or owed, move the baseline on. */
#include "hunt/boards.h"
#include "hunt/follow/baseline.h"
#include "hunt/follow/ledger.h"
#include "hunt/follow/look.h"
#include "hunt/follow/ranges.h"
#include "hunt/kinds.h"
#include "store/recovery.h"
#include "sys/log.h"

enum { LOOK_RETRY_SECONDS = 300, CLOCK_SLACK_SECONDS = 2 };

static void act_on_hunt(Engine *engine, Watch *watch, const Job *job)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, watch->hunt);
	const HuntKind *kind = hunt_kind_find(hunt.kind, NULL);
	bool is_of_ledger = !kind || !kind->advance;

	if (hunt.state == HUNT_RUNNING || hunt.state == HUNT_BLOCKED)
		return;
	g_autofree char *problem = store_hunt_problem(store, hunt.id);
	if (!is_of_ledger)
		kind->advance(engine, watch, job, &hunt);
	watch->hunt = 0;
	watch->has_more |= ledger_next(engine, watch) || (is_of_ledger && watch->behind > 0);
	store_watch_save(store, watch);

	const char *blocker = ledger_blocker(engine, watch, job);
	if (hunt.state == HUNT_FAILED)
		store_watch_set_problem(store, watch->job, problem);
	else if (blocker || (!is_of_ledger && !store_hunt_has_benchmarks(store, hunt.id)))
		store_watch_set_problem(store, watch->job,
					blocker ? blocker : "no benchmark could be judged");
	else
		store_watch_progress(store, watch->job, 0);
}

static const json_t *commits_at(Engine *engine, int64_t point)
{
	return arena_keep_json(engine_arena(engine),
			       store_point_commits(engine_store(engine), point));
}

/* A job that is renamed, as by an edit to its matrix, skips no commits. */
static int64_t starting_point(Store *store, const Watch *watch, const Job *job)
{
	if (watch->baseline || job->watch.backfill)
		return watch->baseline;
	return store_watch_sibling_baseline(store, watch->job);
}

static void start_look(Engine *engine, Watch *watch, const Job *job, Attempt order, bool is_regular)
{
	Store *store = engine_store(engine);
	g_autofree char *summary = g_strdup_printf("look at %s", job->name);
	const Stretch *due = ledger_next(engine, watch);
	int64_t baseline = starting_point(store, watch, job);
	LookRequest request = {
		.job = watch->job,
		.baseline = commits_at(engine, baseline),
		.baseline_at = store_point_date(store, baseline),
		.broken = commits_at(engine, watch->broken),
		.retries_broken =
			due && stretch_is_ahead(due, watch) && !stretch_needs_locating(due),
		.anchor = commits_at(engine, anchor_is_due(watch, job) ? watch->anchor : 0),
		.culprits = store_open_culprits(store, engine_arena(engine), watch->job),
		.submitted = store_submitted_culprits(store, engine_arena(engine), watch->job),
		.cited = store_culprits_and_fixes(store, engine_arena(engine), watch->job),
		.is_regular = is_regular};

	if (due && !request.retries_broken) {
		request.stretch = due->id;
		request.good = commits_at(engine, due->good);
		request.good_at = store_point_date(store, due->good);
		request.bad = commits_at(engine, due->bad);
	}
	watch->requested = watch->has_more = false;
	store_watch_save(store, watch);
	order.request = &request;
	order.summary = summary;
	engine_start(engine, &look_work, &order);
}

static void check_for_stall(Engine *engine, const Job *job, int64_t id)
{
	Store *store = engine_store(engine);
	Watch watch = store_watch(store, id);
	double deadline = watch.progressed_at + job->watch.stall;

	/* A job with nothing to do is not stalled, however long ago it was looked at. */
	if (!job->watch.stall || watch.stalled_at || !(watch.has_problem || watch.hunt))
		return;
	if (engine_now(engine) < deadline) {
		engine_wake_at(engine, deadline);
		return;
	}
	if (!watch.has_problem) {
		g_autofree char *problem = store_hunt_problem(store, watch.hunt);

		store_watch_set_problem(
			store, id, problem ? problem : "no build or run of its hunt has finished");
	}
	log_warning("%s has made no progress for too long", job->name);
	watch.stalled_at = engine_now(engine);
	store_watch_save(store, &watch);
}

/* A job that cannot be read is that job's problem. */
static bool note_unreadable(Store *store, Watch *watch, GError *why, GError **error)
{
	if (!error_is(why, ERROR_FAILED)) {
		g_propagate_error(error, g_error_copy(why));
		return false;
	}
	watch->requested = watch->has_more = false;
	store_watch_save(store, watch);
	store_watch_set_problem(store, watch->job, why->message);
	return true;
}

static bool follow(Engine *engine, int64_t id, GError **error)
{
	Store *store = engine_store(engine);
	int64_t followed =
		KEY_TO_ID(g_hash_table_lookup(service_of(engine)->followed, ID_TO_KEY(id)));
	bool polls = followed && !service_of(engine)->once;
	Watch watch = store_watch(store, id);
	g_autofree char *resource = g_strdup_printf("look/%" G_GINT64_FORMAT, id);
	g_autoptr(GError) why = NULL;

	if (!followed && !watch.hunt && !watch.requested && !watch.has_more)
		return true;
	int64_t config = followed ? followed : store_job_config(store, id);
	const Job *job = engine_job(engine, config, &why);
	if (!job)
		return note_unreadable(store, &watch, why, error);
	/* Someone's trial copy of the job file must not change where the daemon's mail goes. */
	store_job_set_config(store, id, config);
	if (watch.hunt) {
		act_on_hunt(engine, &watch, job);
		watch = store_watch(store, id);
	}
	if (!watch.hunt && !engine_is_busy(engine, resource)) {
		bool is_regular = watch.requested || (polls && watch.look_at <= engine_now(engine));

		if (is_regular || watch.has_more)
			start_look(engine, &watch, job,
				   (Attempt){.resource = resource, .config = config}, is_regular);
		else if (polls)
			engine_wake_at(engine, watch.look_at);
	}
	/* What a look is about to mend is no stall. */
	if (followed && !engine_is_busy(engine, resource))
		check_for_stall(engine, job, id);
	if (polls)
		boards_probe(engine, job, config, 0);
	return true;
}

/* Within a run the time since boot shows it; between runs, a look that is dated in the future. */
static void notice_clock_set_back(Engine *engine)
{
	Service *service = service_of(engine);
	double now = engine_now(engine);
	double offset = (double)(g_get_real_time() - g_get_monotonic_time()) / G_USEC_PER_SEC;

	if (offset < service->clock_offset - CLOCK_SLACK_SECONDS ||
	    store_watch_last_look(engine_store(engine)) > now + CLOCK_SLACK_SECONDS) {
		log_info("the clock was set back, so all that waited is due now");
		store_forget_deadlines(engine_store(engine), now);
		engine_wait_until(engine, now);
	}
	service->clock_offset = offset;
}

static bool plan(Engine *engine, GError **error)
{
	if (!service_is_daemon(engine))
		return true;
	notice_clock_set_back(engine);
	ledger_settle(engine);

	g_autoptr(GArray) jobs = store_watched_jobs(engine_store(engine));
	for (unsigned i = 0; i < jobs->len; i++)
		if (!follow(engine, g_array_index(jobs, int64_t, i), error))
			return false;
	return true;
}

static void *work(const Work *work, GError **error)
{
	return look_at_job(work->job, work->state, work->request, work->arena, error);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const LookRequest *request = attempt->request;
	const LookResult *result = message;
	Watch watch = store_watch(store, request->job);
	int64_t config = store_config(store, watch.job, result->job, false);
	const Job *job = engine_job(engine, config, error);

	if (!job)
		return false;
	if (result->notice) {
		log_warning("%s: %s", job->name, result->notice);
		store_watch_set_notice(store, watch.job, result->notice);
	}
	if (result->dropped)
		store_commits_dropped(store, watch.job, result->dropped);
	ranges_begin(engine, &watch, &(NewHunt){{.job = watch.job, .config = config}, job}, request,
		     result);
	if (request->is_regular)
		ledger_reconsider(engine, &watch, config);
	watch.has_more |= !watch.hunt && ledger_next(engine, &watch);
	watch.looked_at = engine_now(engine);
	watch.look_at = engine_now(engine) + job->watch.poll;
	store_watch_save(store, &watch);
	if (!watch.has_problem ||
	    (watch.behind == 0 && !watch.hunt && !ledger_blocker(engine, &watch, job)))
		store_watch_progress(store, watch.job, 0);
	return true;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	const LookRequest *request = attempt->request;
	Watch watch = store_watch(engine_store(engine), request->job);
	const Job *job = engine_job(engine, attempt->config, NULL);

	if (error_is(why, ERROR_INTERRUPTED)) {
		watch.requested = true;
	} else {
		g_autofree char *before = store_watch_problem(engine_store(engine), watch.job);

		/* `daemon --once` ends with each problem that is left. */
		if (!service_of(engine)->once && g_strcmp0(before, why->message) != 0)
			log_warning("cannot %s: %s", attempt->summary, why->message);
		store_watch_set_problem(engine_store(engine), watch.job, why->message);
		watch.broken = 0;
		watch.look_at = engine_now(engine) +
				MIN(job ? job->watch.poll : G_MAXINT, LOOK_RETRY_SECONDS);
	}
	store_watch_save(engine_store(engine), &watch);
}

const WorkKind look_work = {"look", RECORD(LookRequest), RECORD(LookResult), plan, work, ingest,
			    fail};
