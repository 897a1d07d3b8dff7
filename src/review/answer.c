#include "review/answer.h"

#include "forge/forge.h"
#include "review/comment.h"
#include "store/hunt.h"
#include "store/outbox.h"
#include "sys/log.h"
#include "sys/text.h"

static void post(Engine *engine, const Review *review, const char *subject, ForgePost content)
{
	content.project = review->project;
	content.number = review->number;

	g_autoptr(json_t) json = record_to_json(RECORD(ForgePost), &content);
	g_autofree char *body = json_to_text(json);
	g_autofree char *id = text_unique_id();
	/* Apart, so that a locked discussion holds up no status. */
	g_autofree char *recipient =
		content.marker ? g_strdup_printf("pull request %" G_GINT64_FORMAT, review->number)
			       : g_strdup_printf("commit %.12s", review->head);

	store_post_add(engine_store(engine), review->job, recipient,
		       &(OutboxMessage){.message_id = id, .subject = subject, .body = body});
}

static char *link_to_hunt(const Job *job, const Review *review)
{
	g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, review->hunt);

	return job->dashboard_url && review->hunt
		       ? g_build_path("/", job->dashboard_url, "hunt", number, NULL)
		       : NULL;
}

static void set_status(Engine *engine, const Review *review, CheckState state, const char *text,
		       const char *link)
{
	post(engine, review, text,
	     (ForgePost){.text = text, .commit = review->head, .link = link, .state = state});
}

void review_begin(Engine *engine, Review *review, const char *doubt)
{
	review->state = doubt ? REVIEW_UNAPPROVED : REVIEW_WAITING;
	store_review_add(engine_store(engine), review);
	if (doubt)
		set_status(engine, review, CHECK_STATE_WAITING, doubt, NULL);
}

void review_start(Engine *engine, const Job *job, Review *review, int64_t hunt)
{
	review->state = REVIEW_RUNNING;
	review->hunt = hunt;
	store_review_save(engine_store(engine), review);
	log_info("%s: hunt %" G_GINT64_FORMAT " tries pull request %" G_GINT64_FORMAT " at %.12s",
		 job->name, hunt, review->number, review->head);

	g_autofree char *link = link_to_hunt(job, review);
	set_status(engine, review, CHECK_STATE_RUNNING, "Measuring", link);
}

/* Only a new comment notifies people, so the last one is edited unless the verdict has changed. */
static void conclude(Engine *engine, const Job *job, Review *review, const Comment *comment)
{
	Store *store = engine_store(engine);
	const Review *last = store_review_last_answered(store, engine_arena(engine), review);
	g_autofree char *link = link_to_hunt(job, review);
	g_autofree char *text = comment_text(comment, job->name, review->head, link);

	review->state = REVIEW_ANSWERED;
	review->verdict = comment->verdict;
	review->marker = last && g_strcmp0(last->verdict, review->verdict) == 0
				 ? last->marker
				 : arena_keep(engine_arena(engine), text_unique_id());
	store_review_save(store, review);
	set_status(engine, review, comment->state, comment->summary, link);
	post(engine, review, comment->summary, (ForgePost){.text = text, .marker = review->marker});
}

void review_fail(Engine *engine, const Job *job, Review *review, const char *problem)
{
	g_auto(Comment) comment = comment_of_trouble(problem);

	log_warning("%s: cannot try pull request %" G_GINT64_FORMAT ": %s", job->name,
		    review->number, problem);
	conclude(engine, job, review, &comment);
}

void review_answer(Engine *engine, const Job *job, Review *review)
{
	const ReportQuery query = {.hunt = review->hunt};
	g_autoptr(GError) error = NULL;
	g_autoptr(Reports) reports =
		reports_load(engine_store(engine), engine_state(engine), &query, &error);

	if (reports) {
		g_auto(Comment) comment = comment_of_reports(reports, job->reviews.component);

		conclude(engine, job, review, &comment);
	} else if (error_is(error, ERROR_FAILED)) {
		review_fail(engine, job, review, error->message);
	} else {
		engine_wait_until(engine, engine_now(engine) + 1);
	}
}

void review_drop(Engine *engine, const Job *job, Review *review, const char *why)
{
	Store *store = engine_store(engine);

	if (job && review->state == REVIEW_RUNNING)
		set_status(engine, review, CHECK_STATE_CANCELLED, why, NULL);
	if (review->hunt)
		store_hunt_enter(store, review->hunt, HUNT_CANCELLED, why);
	review->state = REVIEW_DROPPED;
	store_review_save(store, review);
}
