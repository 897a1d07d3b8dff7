/* Keeps the reviews in step with the labels on a job's forge. */
#include "forge/forge.h"
#include "hunt/service.h"
#include "job/confine.h"
#include "review/answer.h"
#include "review/work.h"
#include "sys/log.h"

typedef struct {
	int64_t job;
} PollRequest;
static RECORD_DEFINE(PollRequest, FIELD(PollRequest, job));

typedef struct {
	PullRequests labelled;
	const char *refusal; /* why none of them can be tried, or NULL */
} PollResult;
static RECORD_DEFINE(PollResult, FIELD_RECORD(PollResult, labelled, PullRequests),
		     FIELD(PollResult, refusal));

static void start_if_due(Engine *engine, int64_t id, int64_t config)
{
	const Job *job = engine_job(engine, config, NULL);

	if (!job || !job->reviews.enabled)
		return;

	g_autofree char *resource = g_strdup_printf("forge/%" G_GINT64_FORMAT, id);
	double due = store_review_poll_at(engine_store(engine), id), now = engine_now(engine);
	if (engine_is_busy(engine, resource) || (due > 0 && service_of(engine)->once))
		return;
	/* Further ahead than that, the clock has been set back. */
	if (due > now && due <= now + job->reviews.poll) {
		engine_wake_at(engine, due);
		return;
	}

	g_autofree char *summary = g_strdup_printf("look at the pull requests of %s", job->name);
	engine_start(engine, &review_poll_work,
		     &(Attempt){.resource = resource,
				.config = config,
				.request = &(PollRequest){id},
				.summary = summary});
}

static bool plan(Engine *engine, GError **error G_GNUC_UNUSED)
{
	GHashTableIter jobs;
	void *id, *config;

	if (!service_is_daemon(engine))
		return true;
	g_hash_table_iter_init(&jobs, service_of(engine)->followed);
	while (g_hash_table_iter_next(&jobs, &id, &config))
		start_if_due(engine, KEY_TO_ID(id), KEY_TO_ID(config));
	return true;
}

static void *work(const Work *work, GError **error)
{
	const PullRequests *labelled =
		forge_list_labelled(work->job, work->state, work->arena, error);
	PollResult *result = arena_array(work->arena, PollResult, 1);
	g_autoptr(GError) refusal = NULL;

	if (!labelled)
		return NULL;
	result->labelled = *labelled;
	if (!job_check_confinement(work->job, &refusal))
		result->refusal = arena_text(work->arena, refusal->message);
	return result;
}

static const PullRequest *find_pull(const PullRequests *labelled, int64_t number)
{
	for (size_t i = 0; i < labelled->count; i++)
		if (labelled->pulls[i].number == number)
			return &labelled->pulls[i];
	return NULL;
}

/* NULL while it stands. An approval outlasts the forge's records of it. */
static const char *why_outdated(const Review *review, const PullRequest *pull)
{
	if (!pull)
		return "The label was removed, or the pull request closed";
	if (!g_str_equal(pull->head, review->head))
		return "A later push replaced this commit";
	if (!pull->doubt && review->state == REVIEW_UNAPPROVED)
		return "Approved";
	return pull->label_event > review->label_event ? "The label was set again" : NULL;
}

static void follow_labels(Engine *engine, const Job *job, int64_t id, const PullRequests *labelled)
{
	Store *store = engine_store(engine);
	g_autofree char *project = forge_project_url(&job->reviews);
	g_autoptr(GHashTable) standing = g_hash_table_new(NULL, NULL);
	size_t count;
	Review *open = store_open_reviews(store, engine_arena(engine), &count);

	for (size_t i = 0; i < count; i++) {
		const PullRequest *pull = find_pull(labelled, open[i].number);
		const char *why = why_outdated(&open[i], pull);

		if (open[i].job != id || !g_str_equal(open[i].project, project))
			continue;
		if (why)
			review_drop(engine, job, &open[i], why);
		else
			g_hash_table_add(standing, ID_TO_KEY(pull->number));
	}
	for (size_t i = 0; i < labelled->count; i++) {
		const PullRequest *pull = &labelled->pulls[i];
		Review review = {.job = id,
				 .project = project,
				 .number = pull->number,
				 .head = pull->head,
				 .label_event = pull->label_event};

		if (g_hash_table_add(standing, ID_TO_KEY(pull->number)) &&
		    !store_review_is_taken(store, &review))
			review_begin(engine, &review, pull->doubt);
	}
}

/* `problem` is taken over, and may be NULL. */
static void note_poll(Engine *engine, const Job *job, int64_t id, char *problem)
{
	Store *store = engine_store(engine);
	g_autofree char *before = store_review_problem(store, id);

	/* `daemon --once` ends with each problem that is left. */
	if (problem && !service_of(engine)->once && g_strcmp0(before, problem) != 0)
		log_warning("%s", problem);
	store_review_polled(store, id, engine_now(engine) + job->reviews.poll, problem);
	g_free(problem);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *message, GError **error)
{
	const PollRequest *request = attempt->request;
	const PollResult *result = message;
	const Job *job = engine_job(engine, attempt->config, error);

	if (!job)
		return false;
	follow_labels(engine, job, request->job, &result->labelled);
	note_poll(engine, job, request->job,
		  result->refusal ? g_strdup_printf("the pull requests of %s are refused: %s",
						    job->name, result->refusal)
				  : NULL);
	return true;
}

static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	const PollRequest *request = attempt->request;
	const Job *job = engine_job(engine, attempt->config, NULL);

	if (job && !error_is(why, ERROR_INTERRUPTED))
		note_poll(engine, job, request->job,
			  g_strdup_printf("cannot %s: %s", attempt->summary, why->message));
}

const WorkKind review_poll_work = {
	"review_poll", RECORD(PollRequest), RECORD(PollResult), plan, work, ingest, fail};
