/* Empties the outbox: one delivery at a time for each job and channel. */
#include "notify/deliver.h"

#include "notify/channel.h"
#include "notify/news.h"
#include "store/outbox.h"
#include "sys/log.h"

#include <math.h>

enum { LONGEST_PAUSE = 30 * 60, GIVE_UP_DAYS = 30, PROMPT_RETRIES = 3 };

static char *describe(const json_t *delivery)
{
	const char *subject = json_get_text(delivery, "subject");

	if (g_str_equal(json_get_text(delivery, "channel"), CHANNEL_WEBHOOK))
		return g_strdup_printf("\"%s\" to the webhook", subject);
	return g_strdup_printf("\"%s\" to %s", subject, json_get_text(delivery, "recipient"));
}

static void start_if_due(Engine *engine, const json_t *next)
{
	g_autofree char *resource = g_strdup_printf("outbox/%s/%s", json_get_text(next, "channel"),
						    json_get_text(next, "job"));
	double due_at = json_get_number(next, "due_at");

	if (engine_is_busy(engine, resource))
		return;
	if (due_at > engine_now(engine)) {
		engine_wake_at(engine, due_at);
		return;
	}

	g_autoptr(json_t) delivery =
		store_delivery(engine_store(engine), json_get_integer(next, "id"));
	if (!delivery)
		return;

	g_autofree char *what = describe(delivery);
	g_autofree char *summary = g_strconcat("send ", what, NULL);
	engine_start(engine, &deliver_work,
		     &(Attempt){.resource = resource,
				.config = json_get_integer(next, "config"),
				.request = delivery,
				.summary = summary});
}

static bool plan(Engine *engine, GError **error)
{
	if (!news_compose(engine, error))
		return false;

	g_autoptr(json_t) next = store_next_deliveries(engine_store(engine));
	for (size_t i = 0; i < json_array_size(next); i++)
		start_if_due(engine, json_array_get(next, i));
	return true;
}

static SendOutcome send_request(const Work *work, char **detail)
{
	const char *channel = json_get_text(work->request, "channel");
	const char *id = json_get_text(work->request, "message_id");
	const char *body = json_get_text(work->request, "body");

	if (g_str_equal(channel, CHANNEL_FILE))
		return deliver_file(work->state, id, body, detail);
	if (g_str_equal(channel, CHANNEL_WEBHOOK))
		return deliver_webhook(work->job, id, body, detail);
	return deliver_mail(work->job, json_get_text(work->request, "recipient"), body, detail);
}

static void *work(const Work *work, GError **error G_GNUC_UNUSED)
{
	g_autofree char *detail = NULL;
	SendOutcome outcome = send_request(work, &detail);

	return json_pack("{s:i, s:o}", "outcome", outcome, "detail", json_text(detail));
}

static void give_up(Engine *engine, const json_t *delivery, const char *problem)
{
	g_autofree char *what = describe(delivery);

	log_warning("gave up sending %s: %s", what, problem);
	store_delivery_failed(engine_store(engine), json_get_integer(delivery, "id"), problem);
}

static void try_later(Engine *engine, const Attempt *attempt, const char *problem,
		      bool blocks_others)
{
	const json_t *delivery = attempt->request;
	double now = engine_now(engine), tries = json_get_number(delivery, "tries");
	g_autofree char *what = describe(delivery);

	if (now - json_get_number(delivery, "composed_at") > GIVE_UP_DAYS * 24 * 3600) {
		give_up(engine, delivery, problem);
		return;
	}
	log_warning("will try again to send %s: %s", what, problem);
	store_delivery_delay(engine_store(engine), json_get_integer(delivery, "id"),
			     &(DeliveryDelay){problem, attempt->config,
					      now + fmin(pow(2, tries + 1), LONGEST_PAUSE),
					      blocks_others});
}

static void note_sent(Engine *engine, const json_t *delivery)
{
	g_autofree char *what = describe(delivery);

	if (g_str_equal(json_get_text(delivery, "channel"), CHANNEL_FILE)) {
		g_autofree char *path = deliver_file_path(engine_state(engine),
							  json_get_text(delivery, "message_id"));

		log_info("dry run: %s is in %s", what, path);
	} else {
		log_info("sent %s", what);
	}
	store_delivery_sent(engine_store(engine), json_get_integer(delivery, "id"));
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *result,
		   GError **error G_GNUC_UNUSED)
{
	SendOutcome outcome = (SendOutcome)json_get_integer(result, "outcome");
	const char *detail = json_get_text(result, "detail");

	if (outcome == SEND_DONE)
		note_sent(engine, attempt->request);
	else if (outcome == SEND_REFUSED)
		give_up(engine, attempt->request, detail);
	else
		try_later(engine, attempt, detail, outcome == SEND_BLOCKED);
	return true;
}

/* The server may have the message. A second copy has the same id, which beats having none. */
static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	if (error_is(why, ERROR_INTERRUPTED) &&
	    json_get_integer(attempt->request, "tries") < PROMPT_RETRIES)
		store_delivery_delay(engine_store(engine), json_get_integer(attempt->request, "id"),
				     &(DeliveryDelay){why->message, attempt->config});
	else
		try_later(engine, attempt, why->message, false);
}

const WorkKind deliver_work = {"deliver", NULL, NULL, plan, work, ingest, fail};
