/* How the daemon follows a job: look, hunt what is new, move the baseline on. */
#include "hunt/boards.h"
#include "hunt/look.h"
#include "hunt/service.h"
#include "store/catalog.h"
#include "store/line.h"
#include "store/verdict.h"
#include "store/watch.h"
#include "sys/log.h"

enum {
	ANCHOR_LIFETIME = 10, /* comparisons, after which a quiet anchor moves up */
	LOOK_RETRY_SECONDS = 300,
};

static bool anchor_is_due(const Watch *watch, const Job *job)
{
	return job->watch.anchor && watch->anchor &&
	       watch->anchor_age - watch->anchor_checked >= job->watch.anchor;
}

static void drop_anchor(Watch *watch)
{
	watch->anchor = watch->baseline;
	watch->anchor_age = watch->anchor_checked = 0;
}

static void move_baseline(Store *store, Watch *watch, const Job *job, const HuntRow *hunt)
{
	g_autoptr(GArray) line = store_line_load(store, hunt->id, 0);
	int64_t commits = (int64_t)line->len - 1;

	watch->baseline = hunt->bad;
	watch->broken = 0;
	watch->behind = MAX(watch->behind - commits, 0);
	watch->anchor_age += commits;
	/* A hunt that began at the anchor has just made the comparison. */
	if (hunt->good == watch->anchor) {
		if (anchor_is_due(watch, job))
			watch->anchor_checked = watch->anchor_age;
		if (store_verdicts_real(store, hunt->id))
			drop_anchor(watch);
	}
}

static void finish_anchor(Store *store, Watch *watch, const Job *job, const HuntRow *hunt)
{
	g_autoptr(json_t) judged = store_hunt_benchmarks(store, hunt->id);

	watch->anchor_checked = watch->anchor_age;
	if (store_verdicts_real(store, hunt->id) || json_array_size(judged) == 0 ||
	    watch->anchor_age >= (int64_t)ANCHOR_LIFETIME * job->watch.anchor)
		drop_anchor(watch);
}

static bool has_commits_past(Store *store, const Watch *watch, const HuntRow *hunt)
{
	g_autoptr(GArray) line = store_line_load(store, hunt->id, 0);

	return watch->behind >= line->len;
}

static void act_on_hunt(Store *store, Watch *watch, const Job *job)
{
	HuntRow hunt = store_hunt(store, watch->hunt);

	if (hunt.state == HUNT_RUNNING || hunt.state == HUNT_BLOCKED)
		return;
	g_autoptr(json_t) judged = store_hunt_benchmarks(store, hunt.id);
	g_autofree char *problem = store_hunt_problem(store, hunt.id);
	if (hunt.kind == HUNT_ANCHOR)
		finish_anchor(store, watch, job, &hunt);
	else if (hunt.state != HUNT_FAILED)
		move_baseline(store, watch, job, &hunt);
	watch->hunt = 0;
	watch->requested |=
		hunt.state == HUNT_FAILED && hunt.kind == HUNT_WATCH
			? watch->broken == hunt.bad && has_commits_past(store, watch, &hunt)
			: watch->behind > 0 || anchor_is_due(watch, job);
	store_watch_save(store, watch);

	if (hunt.state == HUNT_CANCELLED && hunt.kind == HUNT_WATCH)
		store_watch_set_notice(store, watch->job,
				       "a hunt was cancelled, so its commits were not judged");
	if (hunt.state == HUNT_FAILED)
		store_watch_set_problem(store, watch->job, problem);
	else if (json_array_size(judged) == 0)
		store_watch_set_problem(store, watch->job, "no benchmark could be judged");
	else
		store_watch_progress(store, watch->job, 0);
}

static void start_look(Engine *engine, Watch *watch, const Job *job, const Attempt *order)
{
	Store *store = engine_store(engine);
	g_autofree char *summary = g_strdup_printf("look at %s", job->name);
	g_autoptr(json_t) request = json_pack(
		"{s:I, s:o*, s:o*, s:o*}", "job", (json_int_t)watch->job, "baseline",
		store_point_commits(store, watch->baseline), "broken",
		store_point_commits(store, watch->broken), "anchor",
		store_point_commits(store, anchor_is_due(watch, job) ? watch->anchor : 0));

	watch->requested = false;
	store_watch_save(store, watch);
	engine_start(engine, &look_work,
		     &(Attempt){.resource = order->resource,
				.config = order->config,
				.request = request,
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
	int64_t followed = (int64_t)GPOINTER_TO_SIZE(
		g_hash_table_lookup(service_of(engine)->followed, ID_TO_KEY(id)));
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
	return look_at_job(work->job, work->state, work->request, error);
}

/* Its newest stretch comes first, since what that finds is most likely still there. */
static void start_backfill(Store *store, NewHunt hunt, const json_t *line)
{
	g_autoptr(GArray) points = store_line_points(store, hunt.row.job, line);
	size_t stride = hunt.job->watch.every ? hunt.job->watch.every : points->len;

	hunt.row.kind = HUNT_BACKFILL;
	hunt.line = line;
	hunt.points = points;
	for (hunt.to = points->len - 1; hunt.to > 0; hunt.to = hunt.from) {
		hunt.from = hunt.to - MIN(hunt.to, stride);
		hunt_create(store, &hunt);
	}
}

static void act_on_look(Store *store, Watch *watch, NewHunt hunt, const json_t *result)
{
	bool is_anchor = json_get_flag(result, "from_anchor");
	const json_t *line = json_object_get(result, "line");
	g_autoptr(GArray) points = store_line_points(store, watch->job, line);
	int64_t start = g_array_index(points, int64_t, 0);

	if (!is_anchor && start != watch->baseline) {
		watch->baseline = start;
		watch->broken = 0;
		drop_anchor(watch);
	}
	if (json_get_flag(result, "anchor_lost"))
		drop_anchor(watch);
	watch->behind = json_get_integer(result, "behind");
	if (watch->behind == 0)
		watch->broken = 0;
	if (points->len < 2)
		return;
	hunt.row.kind = is_anchor ? HUNT_ANCHOR : HUNT_WATCH;
	hunt.line = line;
	hunt.points = points;
	hunt.to = points->len - 1;
	watch->hunt = hunt_create(store, &hunt);
	log_info("%s: hunt %" G_GINT64_FORMAT " begins, over %zu commit%s%s", hunt.job->name,
		 watch->hunt, hunt.to, hunt.to == 1 ? "" : "s",
		 is_anchor ? " since the anchor" : "");
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result, GError **error)
{
	Store *store = engine_store(engine);
	Watch watch = store_watch(store, json_get_integer(attempt->request, "job"));
	int64_t config = store_config(store, watch.job, json_object_get(result, "job"), false);
	const NewHunt hunt = {.row = {.job = watch.job, .config = config},
			      .job = engine_job(engine, config, error)};
	const char *notice = json_get_text(result, "notice");

	if (!hunt.job)
		return false;
	if (notice) {
		log_warning("%s: %s", hunt.job->name, notice);
		store_watch_set_notice(store, watch.job, notice);
	}
	if (json_object_get(result, "backfill"))
		start_backfill(store, hunt, json_object_get(result, "backfill"));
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
	Watch watch = store_watch(engine_store(engine), json_get_integer(attempt->request, "job"));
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

const WorkKind look_work = {"look", NULL, NULL, plan, work, ingest, fail};
