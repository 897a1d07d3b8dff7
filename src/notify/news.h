/* Turns regressions, recoveries and stalls into messages in the outbox. */
#pragma once

#include "scheduler/work.h"

#define CHANNEL_MAIL "mail"
#define CHANNEL_FILE "file"
#define CHANNEL_WEBHOOK "webhook"

/* Fails only with the database: other trouble is stored with its news, for another try. */
bool news_compose(Engine *engine, GError **error);

/* One piece of news while it is composed. */
typedef struct {
	Store *store;
	const char *state;
	const char *kind;
	const Job *job;
	int64_t job_id, config;
	int64_t hunt;          /* or 0 */
	const char *hunt_kind; /* or NULL */
	const char *sha;       /* of a recovery's culprit */
} News;

/* Each stores the messages of one kind of news, or none if nobody needs to be told. */
bool news_tell_regressions(const News *news, GError **error);
bool news_tell_recovery(const News *news, GError **error);
bool news_tell_stall(const News *news, GError **error);
