/* How the daemon follows a job: look, hunt what is new, move the baseline on. */
#include "hunt/baseline.h"
#include "hunt/boards.h"
#include "hunt/kinds.h"
#include "hunt/look.h"
#include "sys/log.h"

enum { LOOK_RETRY_SECONDS = 300 };

static void act_on_hunt(Store *store, Watch *watch, const Job *job)
{
	HuntRow hunt = store_hunt(store, watch->hunt);
	const HuntKind *kind = hunt_kind_find(hunt.kind, NULL);

	if (hunt.state == HUNT_RUNNING || hunt.state == HUNT_BLOCKED)
		return;
	g_autofree char *problem = store_hunt_problem(store, hunt.id);
	if (kind && kind->advance)
		kind->advance(store, watch, job, &hunt);
	watch->hunt = 0;
	store_watch_save(store, watch);

	if (hunt.state == HUNT_FAILED)
		store_watch_set_problem(store, watch->job, problem);
	else if (!store_hunt_has_benchmarks(store, hunt.id))
		store_watch_set_problem(store, watch->job, "no benchmark could be judged");
	else
		store_watch_progress(store, watch->job, 0);
}

static void start_look(Engine *engine, Watch *watch, const Job *job, const Attempt *order)
{
	Store *store = engine_store(engine);
	g_autofree char *summary = g_strdup_printf("look at %s", job->name);
	g_autoptr(json_t) baseline = store_point_commits(store, watch->baseline);
	g_autoptr(json_t) broken = store_point_commits(store, watch->broken);
	g_autoptr(json_t) anchor =
		store_point_commits(store, anchor_is_due(watch, job) ? watch->anchor : 0);

	watch->requested = false;
	store_watch_save(store, watch);
	engine_start(engine, &look_work,
		     &(Attempt){.resource = order->resource,
				.config = order->config,
				.request = &(LookRequest){watch->job, baseline, broken, anchor},
				.summary = summary});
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

static bool follow(Engine *engine, int64_t id, GError **error)
{
	int64_t followed =
		KEY_TO_ID(g_hash_table_lookup(service_of(engine)->followed, ID_TO_KEY(id)));
	bool polls = followed && !service_of(engine)->once;
	Watch watch = store_watch(engine_store(engine), id);
	g_autofree char *resource = g_strdup_printf("look/%" G_GINT64_FORMAT, id);

	if (!followed && !watch.hunt && !watch.requested)
		return true;
	int64_t config = followed ? followed : store_job_config(engine_store(engine), id);
	const Job *job = engine_job(engine, config, error);
	if (!job)
		return false;
	/* Someone's trial copy of the job file must not change where the daemon's mail goes. */
	store_job_set_config(engine_store(engine), id, config);
	if (watch.hunt) {
		act_on_hunt(engine_store(engine), &watch, job);
		watch = store_watch(engine_store(engine), id);
	}
	if (!watch.hunt && !engine_is_busy(engine, resource)) {
		if (watch.requested || (polls && watch.look_at <= engine_now(engine)))
			start_look(engine, &watch, job,
				   &(Attempt){.resource = resource, .config = config});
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

static bool plan(Engine *engine, GError **error)
{
	if (!service_is_daemon(engine))
		return true;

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

/* Its newest stretch comes first, since what that finds is most likely still there. */
static void start_backfill(Store *store, NewHunt hunt, Line line)
{
	size_t stride = hunt.job->watch.every ? hunt.job->watch.every : line.count;

	store_line_points(store, hunt.row.job, line);
	hunt.row.kind = "backfill";
	for (size_t to = line.count - 1, from; to > 0; to = from) {
		from = to - MIN(to, stride);
		hunt.line = (Line){line.points + from, to - from + 1};
		hunt_create(store, &hunt);
	}
}

static void act_on_look(Store *store, Watch *watch, NewHunt hunt, const LookResult *result)
{
	size_t commits = result->line.count - 1;

	store_line_points(store, watch->job, result->line);
	if (!result->from_anchor && result->line.points->id != watch->baseline) {
		watch->baseline = result->line.points->id;
		watch->broken = 0;
		anchor_drop(watch);
	}
	if (result->anchor_lost)
		anchor_drop(watch);
	watch->behind = result->behind;
	if (watch->behind == 0)
		watch->broken = 0;
	if (commits == 0)
		return;
	hunt.row.kind = result->from_anchor ? "anchor" : "watch";
	hunt.line = result->line;
	watch->hunt = hunt_create(store, &hunt);
	log_info("%s: hunt %" G_GINT64_FORMAT " begins, over %zu commit%s%s", hunt.job->name,
		 watch->hunt, commits, commits == 1 ? "" : "s",
		 result->from_anchor ? " since the anchor" : "");
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const LookRequest *request = attempt->request;
	const LookResult *result = message;
	Watch watch = store_watch(store, request->job);
	int64_t config = store_config(store, watch.job, result->job, false);
	const NewHunt hunt = {.row = {.job = watch.job, .config = config},
			      .job = engine_job(engine, config, error)};

	if (!hunt.job)
		return false;
	if (result->notice) {
		log_warning("%s: %s", hunt.job->name, result->notice);
		store_watch_set_notice(store, watch.job, result->notice);
	}
	if (result->backfill.count)
		start_backfill(store, hunt, result->backfill);
	act_on_look(store, &watch, hunt, result);
	watch.looked_at = engine_now(engine);
	watch.look_at = engine_now(engine) + hunt.job->watch.poll;
	store_watch_save(store, &watch);
	if (watch.behind == 0 || !watch.has_problem)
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
