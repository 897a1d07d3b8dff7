/* Messages, from when they are composed until each recipient has them. */
#pragma once

#include "store/db.h"

typedef enum {
	CHANNEL_MAIL,
	CHANNEL_FILE, /* mail of a dry run */
	CHANNEL_WEBHOOK,
	CHANNEL_FORGE
} Channel;
typedef enum {
	EVENT_REGRESSION,
	EVENT_RECOVERY,
	EVENT_STALL,
	EVENT_SET_ASIDE,
	EVENT_BROKEN_BUILD,
	EVENT_DIGEST,
	EVENT_CAUSE
} EventKind;

extern const char *const channel_names[], *const event_names[];

/* Texts are as in sql/010-notices.sql. */
typedef struct {
	int64_t notice, config;
	Channel channel;
	const char *event, *thread, *message_id, *subject, *body;
} OutboxMessage;

int64_t store_message_add(Store *store, const OutboxMessage *message);
void store_message_add_recipient(Store *store, int64_t message, const char *recipient,
				 bool is_author);
void store_message_add_finding(Store *store, int64_t message, int64_t finding);

/* A message for the job's forge, with only an id, a subject and a body. */
void store_post_add(Store *store, int64_t job, const char *recipient, const OutboxMessage *message);

typedef struct {
	int64_t id, config;
	const char *job;
	Channel channel;
	double due_at;
} DeliveryTurn;

/* For each recipient of each job the oldest that waits, so that no follow-up overtakes its report.
 */
DeliveryTurn *store_next_deliveries(Store *store, Arena *arena, size_t *count);

/* A message on its way to one recipient. It is also the request of the worker that sends it. */
typedef struct {
	int64_t id;
	Channel channel;
	const char *recipient, *message_id, *subject, *body;
	int64_t tries, composed_at;
} Delivery;
RECORD_DECLARE(Delivery);

Delivery *store_delivery(Store *store, Arena *arena, int64_t delivery);

void store_delivery_sent(Store *store, int64_t delivery);

/* If the recipient has nothing of the thread yet, its follow-ups fail with it. */
void store_delivery_failed(Store *store, int64_t delivery, const char *problem);

typedef struct {
	const char *problem;
	int64_t config; /* with which it was tried */
	double retry_at;
	bool blocks_others; /* all else of its job and channel would meet the same problem */
	bool is_denied;     /* waiting alone will not cure it */
} DeliveryDelay;

void store_delivery_delay(Store *store, int64_t delivery, const DeliveryDelay *delay);
