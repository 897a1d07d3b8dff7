/* Events that people are to be told of, and what they have been told before. */
#pragma once

#include "store/db.h"

/*
 * The oldest of each job: [{"id", "kind", "job", "hunt", "hunt_kind", "sha", "config", "due_at"}].
 * `config` is the job's newest, unless the hunt was asked for with a job file of its own.
 */
json_t *store_next_news(Store *store);
void store_news_remove(Store *store, int64_t news);
void store_news_delay(Store *store, int64_t news, const char *problem, double retry_at);

/* [{"status", "first_bad"}] for all of a hunt's findings that may be regressions. */
json_t *store_hunt_culprits(Store *store, int64_t hunt);

/* True if a message has told the recipient of this finding, or of one that says the same. */
bool store_was_told(Store *store, int64_t finding, const char *channel, const char *recipient);

/* {"message_id", "subject"} of a thread's first message, or NULL. */
json_t *store_thread_start(Store *store, const char *thread, const char *channel);

/* How many messages of a thread were addressed to the recipient. */
int64_t store_thread_count(Store *store, const char *thread, const char *channel,
			   const char *recipient);

/* The job's messages to authors in the last 24 hours. */
int64_t store_author_messages_today(Store *store, int64_t job, const char *channel);

/* True if a finding of this culprit is triaged as invalid or as not to be fixed. */
bool store_culprit_is_excused(Store *store, const char *sha);

/*
 * The findings of a culprit from which a hunt saw a recovery: [{"id", "component", "sha",
 * "subject"}], the last three of the commit that brought it, or null if that is not known.
 */
json_t *store_recovered(Store *store, int64_t hunt, const char *sha);

/* {"progressed_at", "problem", "behind"}, or NULL if the job is not stalled. */
json_t *store_stall(Store *store, int64_t job);
