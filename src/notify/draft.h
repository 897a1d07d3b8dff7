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
} Draft;

/* The channel that the job's mail takes. */
Channel draft_channel(const Notice *notice);

char *draft_thread(const Report *report);

/* Gives the message's id, or 0 with an error. */
int64_t draft_queue(const Notice *notice, const Draft *draft, GError **error);

/* `details` is an object, which is taken. Gives the message's id. */
int64_t draft_queue_event(const Notice *notice, const char *thread, const char *summary,
			  json_t *details);
