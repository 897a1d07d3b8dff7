/* Events that people are to be told of, and what they have been told before. */
#pragma once

#include "search/search.h"
#include "store/outbox.h"

/* An event for which no message has been composed yet: a row of the table "news". */
typedef struct {
	int64_t id;
	EventKind kind;
	int64_t job;
	int64_t config; /* the job's newest, unless the hunt was asked for with a job file of its
			   own */
	int64_t hunt;   /* or 0 */
	bool mails_authors;
	bool is_repeat;                              /* its first messages were not accepted */
	const char *event, *sha, *benchmark, *cause; /* as the table describes them */
	int64_t since, until;
	double due_at;
} NoticeRow;

/* Has the maintainers told, once for a hunt, that it cannot go on. An experiment's report says so.
 */
void store_notice_set_aside(Store *store, int64_t hunt, const char *cause);

/* Has the list told, once, of the commit from which a benchmark (NULL: a component) fails to build.
 */
void store_notice_broken_build(Store *store, int64_t job, const char *benchmark, const char *sha,
			       const char *cause);

/* The oldest of each job. */
NoticeRow *store_next_notices(Store *store, Arena *arena, size_t *count);
void store_notice_remove(Store *store, int64_t notice);
void store_notice_delay(Store *store, int64_t notice, const char *problem, double retry_at);

typedef struct {
	SearchStatus status;
	const char *first_bad;
} CulpritRow;

/* Of all of a hunt's findings that may be regressions. */
CulpritRow *store_hunt_culprits(Store *store, Arena *arena, int64_t hunt, size_t *count);

/* True if a message has told the recipient of this finding, or of one that says the same. */
bool store_was_told(Store *store, int64_t finding, Channel channel, const char *recipient);

/* True if the recipient has been sent a message of this event in this thread, which may be NULL. */
bool store_event_was_sent(Store *store, const char *event, const char *thread, Channel channel,
			  const char *recipient);

typedef struct {
	const char *message_id, *subject;
} ThreadStart;

/* A thread's first message that has not failed, or NULL. */
ThreadStart *store_thread_start(Store *store, Arena *arena, const char *thread, Channel channel);

/* How many messages of a thread were addressed to the recipient. */
int64_t store_thread_count(Store *store, const char *thread, Channel channel,
			   const char *recipient);

/* The job's messages to authors in the last 24 hours. */
int64_t store_author_messages_today(Store *store, int64_t job, Channel channel);

/* True if a finding of this culprit, or of a copy, is triaged invalid or wont_fix. */
bool store_culprit_is_excused(Store *store, const char *sha);

/* The earliest copy of a culprit that was rebased or cherry-picked; else the commit itself. */
const char *store_culprit_original(Store *store, Arena *arena, const char *sha);

/* True if the recipient has been told, by any job, of another copy of this culprit. */
bool store_copy_was_told(Store *store, const char *sha, Channel channel, const char *recipient);

/* Names what a hunt saw won back of a culprit and its copies. A rebase of the fix keeps the name.
 */
const char *store_recovery_event(Store *store, Arena *arena, int64_t hunt, const char *sha);

typedef struct {
	int64_t finding;
	const char *component, *sha, *subject; /* of the commit that helped; NULL if not known */
	double won_back; /* the share of the finding's cost, with what earlier commits won */
	bool closes;
} RecoveryRow;

/* What a hunt saw won back of a culprit's findings, in order. A finding may have several. */
RecoveryRow *store_recovered(Store *store, Arena *arena, int64_t hunt, const char *sha,
			     size_t *count);

typedef struct {
	int64_t progressed_at, behind;
	const char *problem;
} StallRow;

/* NULL if the job is not stalled. */
StallRow *store_stall(Store *store, Arena *arena, int64_t job);
