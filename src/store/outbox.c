#include "store/outbox.h"

const char *const channel_names[] = {"mail", "file", "webhook", "forge", NULL};
const char *const event_names[] = {"regression",   "recovery", "stall", "set_aside",
				   "broken_build", "digest",   "cause", NULL};

static RECORD_DEFINE(DeliveryTurn, FIELDS(DeliveryTurn, id, config, job, due_at),
		     FIELD_WORD(DeliveryTurn, channel, channel_names));
RECORD_DEFINE(Delivery,
	      FIELDS(Delivery, id, recipient, message_id, subject, body, tries, composed_at),
	      FIELD_WORD(Delivery, channel, channel_names));

int64_t store_message_add(Store *store, const OutboxMessage *message)
{
	return store_int(
		store,
		"INSERT INTO message (config, channel, thread, message_id, subject, body,"
		" event, composed_at, job, kind, notice, job_config)"
		" SELECT ?, ?, ?, ?, ?, ?, ?, unixepoch(), job.id, kind,"
		" json_object('hunt', hunt, 'sha', sha, 'benchmark', benchmark, 'cause', cause,"
		" 'since', since, 'until', until), job.config"
		" FROM news JOIN job ON job.id = job WHERE news.id = ? RETURNING id",
		sql_int(message->config), sql_text(channel_names[message->channel]),
		sql_text(message->thread), sql_text(message->message_id),
		sql_text(message->subject), sql_text(message->body), sql_text(message->event),
		sql_int(message->notice));
}

void store_message_add_recipient(Store *store, int64_t message, const char *recipient,
				 bool is_author)
{
	store_exec(store,
		   "INSERT INTO delivery (message, recipient, to_author) VALUES (?, ?, ?)"
		   " ON CONFLICT DO NOTHING",
		   sql_int(message), sql_text(recipient), sql_int(is_author));
}

void store_message_add_finding(Store *store, int64_t message, int64_t finding)
{
	store_exec(store, "INSERT INTO message_finding (finding, message) VALUES (?, ?)",
		   sql_int(finding), sql_int(message));
}

void store_post_add(Store *store, int64_t job, const char *recipient, const OutboxMessage *message)
{
	int64_t id = store_int(
		store,
		"INSERT INTO message (job, config, job_config, channel, kind, message_id, event,"
		" subject, body, composed_at) SELECT id, config, config, 'forge', 'review', ?2, ?2,"
		" ?3, ?4, unixepoch() FROM job WHERE id = ?1 RETURNING id",
		sql_int(job), sql_text(message->message_id), sql_text(message->subject),
		sql_text(message->body));
	store_message_add_recipient(store, id, recipient, false);
}

DeliveryTurn *store_next_deliveries(Store *store, Arena *arena, size_t *count)
{
	/* Beside min(), SQLite takes the other columns from the row that has it. */
	return store_records(
		store, arena, RECORD(DeliveryTurn), count,
		"SELECT min(delivery.id) AS id, job.name AS job, channel,"
		" coalesce(job.config, message.config) AS config,"
		" iif(tried_config = coalesce(job.config, message.config), retry_at, 0)"
		" AS due_at FROM delivery CROSS JOIN message ON message.id = message"
		" JOIN job ON job.id = message.job WHERE state = 'waiting'"
		" GROUP BY job.id, channel, recipient ORDER BY 1");
}

Delivery *store_delivery(Store *store, Arena *arena, int64_t delivery)
{
	return store_record(
		store, arena, RECORD(Delivery),
		"SELECT delivery.id, channel, recipient, message_id, subject, body, tries,"
		" composed_at FROM delivery JOIN message ON message.id = message"
		" WHERE delivery.id = ?",
		sql_int(delivery));
}

static void end_delivery(Store *store, int64_t delivery, const char *state, const char *problem)
{
	store_exec(store,
		   "UPDATE delivery SET state = ?, problem = ?, tries = tries + 1, retry_at = 0,"
		   " ended_at = unixepoch() WHERE id = ?",
		   sql_text(state), sql_text(problem), sql_int(delivery));
}

void store_delivery_sent(Store *store, int64_t delivery)
{
	end_delivery(store, delivery, "sent", NULL);
	/* A post takes the place of the one before, which must not be sent after it. */
	store_exec(store,
		   "UPDATE delivery SET is_dropped = 1 WHERE state = 'failed' AND id < ?1 AND"
		   " (recipient, 'forge', (SELECT job FROM message WHERE id = delivery.message)) ="
		   " (SELECT recipient, channel, job FROM delivery AS sent"
		   " JOIN message ON message.id = sent.message WHERE sent.id = ?1)"
		   " AND (SELECT channel FROM message WHERE id = delivery.message) = 'forge'",
		   sql_int(delivery));
	store_exec(store,
		   "UPDATE message SET body = NULL"
		   " WHERE id = (SELECT message FROM delivery WHERE id = ?) AND NOT EXISTS"
		   " (SELECT 1 FROM delivery WHERE message = message.id AND state != 'sent')",
		   sql_int(delivery));
}

void store_delivery_failed(Store *store, int64_t delivery, const char *problem)
{
	end_delivery(store, delivery, "failed", problem);
	store_exec(store,
		   "WITH thread AS (SELECT other.id, other.state, same.job = message.job AS is_own"
		   " FROM delivery CROSS JOIN message ON message.id = delivery.message"
		   " CROSS JOIN message AS same USING (thread, channel)"
		   " CROSS JOIN delivery AS other ON other.message = same.id"
		   " AND other.recipient = delivery.recipient WHERE delivery.id = ?)"
		   " UPDATE delivery SET state = 'failed', ended_at = unixepoch(),"
		   " problem = 'the report that it follows was not accepted'"
		   " WHERE id IN (SELECT id FROM thread WHERE state = 'waiting' AND is_own)"
		   " AND NOT EXISTS (SELECT 1 FROM thread WHERE state = 'sent')",
		   sql_int(delivery));
}

void store_delivery_delay(Store *store, int64_t delivery, const DeliveryDelay *delay)
{
	store_exec(store,
		   "UPDATE delivery SET tries = tries + (id = ?1), problem = ?2, tried_config = ?3,"
		   " retry_at = ?4, is_denied = ?6 WHERE state = 'waiting' AND (id = ?1 OR ?5 AND"
		   " (SELECT job, channel FROM message WHERE id = delivery.message) ="
		   " (SELECT job, channel FROM message"
		   " WHERE id = (SELECT message FROM delivery WHERE id = ?1)))",
		   sql_int(delivery), sql_text(delay->problem), sql_int(delay->config),
		   sql_real(delay->retry_at), sql_int(delay->blocks_others),
		   sql_int(delay->is_denied));
}
