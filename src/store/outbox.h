/* Messages, from when they are composed until each recipient has them. */
#pragma once

#include "store/db.h"

/*
 * For `bisect status` and the dashboard; its cost does not grow with what has been sent:
 *
 *   {"waiting": 1, "failed": 0, "sent": 12, "messages": [{"job", "channel", "recipient", "subject",
 *    "state", "tries", "problem", "retry_at", "composed_at"}]}
 *
 * `failed` counts the last week and `sent` the last day. `messages` has up to `limit` of those
 * that are "waiting", then of those that "failed". One that could not be composed yet is waiting,
 * with a null channel, recipient and time. All text is untrusted.
 */
json_t *store_outbox(Store *store, unsigned limit);

/* Texts are as in sql/004-outbox.sql. */
typedef struct {
	int64_t job, config;
	const char *channel, *kind, *thread;
	const char *message_id, *subject, *body;
} OutboxMessage;

int64_t store_message_add(Store *store, const OutboxMessage *message);
void store_message_add_recipient(Store *store, int64_t message, const char *recipient,
				 bool is_author);
void store_message_add_finding(Store *store, int64_t message, int64_t finding);

/*
 * For each recipient of each job, the oldest delivery that waits, so that a follow-up never
 * overtakes its report: [{"id", "job", "config", "channel", "recipient", "due_at"}].
 */
json_t *store_next_deliveries(Store *store);

/* {"id", "channel", "recipient", "message_id", "subject", "body", "tries", "composed_at"} */
json_t *store_delivery(Store *store, int64_t delivery);

void store_delivery_sent(Store *store, int64_t delivery);
void store_delivery_failed(Store *store, int64_t delivery, const char *problem);

typedef struct {
	const char *problem;
	int64_t config; /* with which it was tried */
	double retry_at;
	bool blocks_others; /* all else of its job and channel would meet the same problem */
} DeliveryDelay;

void store_delivery_delay(Store *store, int64_t delivery, const DeliveryDelay *delay);
