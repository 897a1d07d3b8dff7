/* Takes an approved commit to a try, and the try's end to an answer. */
#include "forge/forge.h"
#include "hunt/try.h"
#include "job/confine.h"
#include "repo/submodule_changes.h"
#include "review/answer.h"
#include "review/work.h"
#include "store/catalog.h"
#include "sys/log.h"

#include <math.h>

/* Of a fetch or a hunt, in a row. Their pauses double, and add up to about half an hour. */
enum { MOST_FAULTS = 11 };

typedef struct {
	int64_t review;
	const char *head;
	const char *const *secrets; /* the files of all the daemon's jobs */
} ReviewRequest;
static RECORD_DEFINE(ReviewRequest, FIELDS(ReviewRequest, review, head, secrets));

typedef struct {
	const json_t *job; /* from job_for_review() */
	Line line;
} ReviewResult;
static RECORD_DEFINE(ReviewResult, FIELD(ReviewResult, job), FIELD_LINE(ReviewResult, line));

static char **list_secret_files(Engine *engine)
{
	g_autoptr(GList) configs = g_hash_table_get_values(service_of(engine)->followed);
	GPtrArray *paths = g_ptr_array_new();

	for (const GList *config = configs; config; config = config->next) {
		const Job *job = engine_job(engine, KEY_TO_ID(config->data), NULL);

		if (job)
			job_list_secret_files(job, paths);
	}
	g_ptr_array_add(paths, NULL);
	return (char **)g_ptr_array_free(paths, FALSE);
}

static void fetch_if_due(Engine *engine, const Review *review, int64_t config)
{
	g_autofree char *resource = g_strdup_printf("review/%" G_GINT64_FORMAT, review->job);

	if (engine_is_busy(engine, resource))
		return;
	if (review->retry_at > engine_now(engine)) {
		engine_wake_at(engine, review->retry_at);
		return;
	}

	g_auto(GStrv) secrets = list_secret_files(engine);
	g_autofree char *summary =
		g_strdup_printf("fetch pull request %" G_GINT64_FORMAT, review->number);
	const ReviewRequest request = {review->id, review->head, (const char *const *)secrets};
	engine_start(engine, &review_work,
		     &(Attempt){.resource = resource,
				.config = config,
				.request = &request,
				.summary = summary});
}

static void answer_if_ended(Engine *engine, const Job *job, Review *review)
{
	Store *store = engine_store(engine);
	HuntRow hunt = store_hunt(store, review->hunt);
	HuntState state = hunt.state;

	/* A stranger's build can feign a full disk, and would then keep a builder for good. */
	if (state == HUNT_RUNNING && hunt.faults >= MOST_FAULTS) {
		g_autofree char *problem = store_hunt_problem(store, review->hunt);

		store_hunt_enter(store, hunt.id, HUNT_CANCELLED, problem);
		state = HUNT_CANCELLED;
	}
	if (state == HUNT_DONE) {
		review_answer(engine, job, review);
	} else if (state != HUNT_RUNNING && state != HUNT_CONCLUDED) {
		g_autofree char *problem = store_hunt_problem(store, review->hunt);

		review_fail(engine, job, review, problem ? problem : "its hunt was cancelled");
	}
}

static void advance(Engine *engine, Review *review)
{
	int64_t config = KEY_TO_ID(
		g_hash_table_lookup(service_of(engine)->followed, ID_TO_KEY(review->job)));
	const Job *job = engine_job(
		engine, config ? config : store_job_config(engine_store(engine), review->job),
		NULL);

	if (!job)
		return;

	g_autofree char *project = job->reviews.enabled ? forge_project_url(&job->reviews) : NULL;
	if (g_strcmp0(project, review->project) != 0)
		review_drop(engine, NULL, review, "The job no longer reviews this project");
	else if (review->state == REVIEW_RUNNING)
		answer_if_ended(engine, job, review);
	else if (review->state == REVIEW_WAITING && config)
		fetch_if_due(engine, review, config);
}

static bool plan(Engine *engine, GError **error G_GNUC_UNUSED)
{
	size_t count;

	if (!service_is_daemon(engine))
		return true;

	Review *reviews = store_open_reviews(engine_store(engine), engine_arena(engine), &count);
	for (size_t i = 0; i < count; i++)
		advance(engine, &reviews[i]);
	return true;
}

/* A checkout fetches submodules from wherever a commit says, unconfined and with our keys. */
static bool check_submodules(const Repos *repos, const char *head, Line line, GError **error)
{
	const JobComponent *component =
		job_find_component(repos->job, repos->job->reviews.component);

	return !repos->job->confinement.enabled || !component->submodules ||
	       submodules_check_unchanged(repos->mirrors[component - repos->job->components],
					  json_get_text(line.points[0].commits, component->name),
					  head, error) ||
	       error_prefix(error, "a stranger's submodules are not fetched");
}

static void *work(const Work *work, GError **error)
{
	const ReviewRequest *request = work->request;
	ReviewResult *result = arena_array(work->arena, ReviewResult, 1);
	json_t *snapshot = job_for_review(work->job, work->state, request->secrets, error);
	const TryChange change = {work->job->reviews.component, request->head};

	if (!snapshot)
		return NULL;
	result->job = arena_keep_json(work->arena, snapshot);

	g_autoptr(Job) job = job_from_json(snapshot, error);
	g_autoptr(Repos) repos = job ? repos_open(job, work->state, work->arena, error) : NULL;
	return repos && repos_fetch(repos, error) &&
			       try_prepare(repos, NULL, &change, 1, &result->line, error) &&
			       check_submodules(repos, request->head, result->line, error)
		       ? result
		       : NULL;
}

/* NULL if it was dropped meanwhile. */
static Review *find_waiting(Engine *engine, const Attempt *attempt)
{
	const ReviewRequest *request = attempt->request;
	Review *review = store_review(engine_store(engine), engine_arena(engine), request->review);

	return review && review->state == REVIEW_WAITING ? review : NULL;
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	Store *store = engine_store(engine);
	const ReviewResult *result = message;
	Review *review = find_waiting(engine, attempt);

	if (!review)
		return true;

	const HuntRow row = {.job = review->job,
			     .config = store_config(store, review->job, result->job, false),
			     .kind = "try"};
	const Job *job = engine_job(engine, row.config, error);
	if (job)
		review_start(engine, job, review, try_create(store, row, job, result->line));
	return job != NULL;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	Review *review = find_waiting(engine, attempt);
	const Job *job = engine_job(engine, attempt->config, NULL);

	if (!review || !job || error_is(why, ERROR_INTERRUPTED))
		return;
	if (!error_is(why, ERROR_TRANSIENT) || ++review->faults >= MOST_FAULTS) {
		review_fail(engine, job, review, why->message);
		return;
	}
	log_warning("cannot %s: %s; it will be tried again", attempt->summary, why->message);
	review->retry_at = engine_now(engine) + exp2(review->faults);
	store_review_save(engine_store(engine), review);
}

const WorkKind review_work = {
	"review", RECORD(ReviewRequest), RECORD(ReviewResult), plan, work, ingest, fail};
