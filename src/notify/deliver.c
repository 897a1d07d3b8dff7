/* Empties the outbox: one delivery at a time for each job and channel. */
#include "notify/deliver.h"

#include "forge/forge.h"
#include "hunt/service.h"
#include "notify/channel.h"
#include "notify/notice.h"
#include "store/outbox.h"
#include "store/resend.h"
#include "sys/log.h"

#include <math.h>

enum { LONGEST_PAUSE = 30 * 60, GIVE_UP_DAYS = 30, PROMPT_RETRIES = 3 };

typedef struct {
	int outcome; /* a SendOutcome, by its number */
	const char *detail;
	double retry_at; /* before which the server wants no other try */
} DeliveryResult;
static RECORD_DEFINE(DeliveryResult, FIELDS(DeliveryResult, outcome, detail, retry_at));

static char *describe(const Delivery *delivery)
{
	const char *subject = delivery->subject;

	if (delivery->channel == CHANNEL_WEBHOOK)
		return g_strdup_printf("\"%s\" to the webhook", subject);
	return g_strdup_printf("\"%s\" to %s", subject, delivery->recipient);
}

static void start_if_due(Engine *engine, const DeliveryTurn *next)
{
	g_autofree char *resource =
		g_strdup_printf("outbox/%s/%s", channel_names[next->channel], next->job);

	if (engine_is_busy(engine, resource))
		return;
	if (next->due_at > engine_now(engine)) {
		engine_wake_at(engine, next->due_at);
		return;
	}

	const Delivery *delivery =
		store_delivery(engine_store(engine), engine_arena(engine), next->id);
	if (!delivery)
		return;

	g_autofree char *what = describe(delivery);
	g_autofree char *summary = g_strconcat("send ", what, NULL);
	engine_start(engine, &deliver_work,
		     &(Attempt){.resource = resource,
				.config = next->config,
				.request = delivery,
				.summary = summary});
}

static bool plan(Engine *engine, GError **error)
{
	store_resend_changed(engine_store(engine), service_is_daemon(engine));
	if (!digests_schedule(engine, error) || !notices_compose(engine, error))
		return false;

	size_t count;
	const DeliveryTurn *next =
		store_next_deliveries(engine_store(engine), engine_arena(engine), &count);
	for (size_t i = 0; i < count; i++)
		start_if_due(engine, &next[i]);
	return true;
}

static SendOutcome send_post(const Work *work, char **detail, double *retry_at)
{
	const Delivery *delivery = work->request;
	g_autoptr(json_t) body = json_loads(delivery->body, 0, NULL);
	g_autoptr(GError) error = NULL;
	ForgePost post;

	if (!record_from_json(RECORD(ForgePost), &post, body, work->arena, &error)) {
		*detail = g_strdup(error->message);
		return SEND_REFUSED;
	}

	ForgeReceipt receipt = forge_post(work->job, work->state, &post);
	*detail = receipt.detail;
	*retry_at = receipt.retry_at;
	return receipt.outcome;
}

static SendOutcome send_request(const Work *work, char **detail, double *retry_at)
{
	const Delivery *delivery = work->request;

	if (delivery->channel == CHANNEL_FORGE)
		return send_post(work, detail, retry_at);
	if (delivery->channel == CHANNEL_FILE)
		return deliver_file(work->state, delivery->message_id, delivery->body, detail);
	if (delivery->channel == CHANNEL_WEBHOOK)
		return deliver_webhook(work->job, delivery->message_id, delivery->subject,
				       delivery->body, detail);
	return deliver_mail(work->job, delivery->recipient, delivery->body, detail);
}

static void *work(const Work *work, GError **error G_GNUC_UNUSED)
{
	DeliveryResult *result = arena_array(work->arena, DeliveryResult, 1);
	char *detail = NULL;

	result->outcome = (int)send_request(work, &detail, &result->retry_at);
	result->detail = arena_keep(work->arena, detail);
	return result;
}

static void give_up(Engine *engine, const Delivery *delivery, const char *problem)
{
	g_autofree char *what = describe(delivery);

	log_warning("gave up sending %s: %s", what, problem);
	store_delivery_failed(engine_store(engine), delivery->id, problem);
}

static void try_later(Engine *engine, const Attempt *attempt, const char *problem,
		      SendOutcome outcome, double not_before)
{
	const Delivery *delivery = attempt->request;
	double now = engine_now(engine), tries = (double)delivery->tries;
	g_autofree char *what = describe(delivery);

	if (now - (double)delivery->composed_at > GIVE_UP_DAYS * 24 * 3600) {
		give_up(engine, delivery, problem);
		return;
	}
	log_warning("will try again to send %s: %s", what, problem);
	store_delivery_delay(
		engine_store(engine), delivery->id,
		&(DeliveryDelay){problem, attempt->config,
				 fmax(now + fmin(pow(2, tries + 1), LONGEST_PAUSE), not_before),
				 outcome == SEND_BLOCKED, outcome == SEND_DENIED});
}

static void note_sent(Engine *engine, const Delivery *delivery)
{
	g_autofree char *what = describe(delivery);

	if (delivery->channel == CHANNEL_FILE) {
		g_autofree char *path =
			deliver_file_path(engine_state(engine), delivery->message_id);

		log_info("dry run: %s is in %s", what, path);
	} else {
		log_info("sent %s", what);
	}
	store_delivery_sent(engine_store(engine), delivery->id);
}

static bool ingest(Engine *engine, const Attempt *attempt, const void *data,
		   GError **error G_GNUC_UNUSED)
{
	const DeliveryResult *result = data;

	if (result->outcome == SEND_DONE)
		note_sent(engine, attempt->request);
	else if (result->outcome == SEND_REFUSED)
		give_up(engine, attempt->request, result->detail);
	else
		try_later(engine, attempt, result->detail, (SendOutcome)result->outcome,
			  result->retry_at);
	return true;
}

/* The server may have the message. A second copy has the same id, which beats having none. */
static void fail(Engine *engine, const Attempt *attempt, const GError *why)
{
	const Delivery *delivery = attempt->request;

	if (delivery->channel == CHANNEL_FORGE)
		try_later(engine, attempt, why->message, SEND_LATER,
			  engine_now(engine) + FORGE_SETTLE_SECONDS);
	else if (error_is(why, ERROR_INTERRUPTED) && delivery->tries < PROMPT_RETRIES)
		store_delivery_delay(engine_store(engine), delivery->id,
				     &(DeliveryDelay){why->message, attempt->config});
	else
		try_later(engine, attempt, why->message, SEND_LATER, 0);
}

const WorkKind deliver_work = {
	"deliver", RECORD(Delivery), RECORD(DeliveryResult), plan, work, ingest, fail};
