/* Turns events, such as regressions and stalls, into messages in the outbox. */
#pragma once

#include "scheduler/work.h"
#include "store/notice.h"

/* Fails only with the database: other trouble is stored with its notice, for another try. */
bool notices_compose(Engine *engine, GError **error);

/* Adds a notice for each followed job whose digest is due. */
bool digests_schedule(Engine *engine, GError **error);

/* An event while its messages are composed. */
typedef struct {
	Store *store;
	Arena *arena;
	const char *state;
	const Job *job;
	const NoticeRow *row;
} Notice;

/* Each stores the messages for one kind of event, or none if nobody needs to be told. */
bool notify_regressions(const Notice *notice, GError **error);
bool notify_recovery(const Notice *notice, GError **error);
bool notify_cause(const Notice *notice, GError **error);
bool notify_stall(const Notice *notice, GError **error);
bool notify_set_aside(const Notice *notice, GError **error);
bool notify_broken_build(const Notice *notice, GError **error);
bool notify_digest(const Notice *notice, GError **error);
