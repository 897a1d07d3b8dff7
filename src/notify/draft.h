/* Puts a notice into the outbox, as mail or as an event for a webhook. */
#pragma once

#include "notify/notice.h"
#include "report/report.h"

typedef struct {
	const char *const *to; /* of the job's own addresses, ending with NULL */
	const Report *author;  /* the report whose author is written to as well, or NULL */
	const char *thread;    /* from draft_thread(), or NULL */
	const char *subject;   /* unless the thread has one */
	const char *text;
	const char *html;     /* or NULL */
	const char *manifest; /* or NULL */
	const char *remark;   /* a sentence for the signature, or NULL */
	const Report *about;  /* the regression that a link leads to, or NULL */
} Draft;

/* The channel that the job's mail takes. */
Channel draft_channel(const Notice *notice);

/* The same for all copies of a culprit. */
char *draft_thread(const Notice *notice, const Report *report);

/* Both of these leave out whoever has been sent the event before, and queue nothing for nobody. */
bool draft_queue(const Notice *notice, const Draft *draft, GError **error);

/* Of the draft it takes the subject, the thread and `about`. `details` is taken. */
void draft_queue_event(const Notice *notice, const Draft *draft, json_t *details);

/* As mail and as an event, as far as the job has them. */
bool draft_queue_both(const Notice *notice, const Draft *draft, json_t *details, GError **error);
