/* Puts a notice into the outbox, as mail or as an event for a webhook. */
#pragma once

#include "notify/notice.h"
#include "report/report.h"

typedef struct {
	const char *const *to; /* of the job's own addresses, ending with NULL */
	const Report *author;  /* the report whose author is written to as well, or NULL */
	const char *thread;    /* or NULL */
	const char *subject;   /* unless the thread has one */
	const char *text;
	const char *html;     /* or NULL */
	const char *manifest; /* or NULL */
	const char *remark;   /* a sentence for the signature, or NULL */
	const Report *about;  /* the findings that it concerns, or NULL */
} Draft;

/* The channel that the job's mail takes. */
Channel draft_channel(const Notice *notice);

/* The details of an event about a report's findings. */
json_t *draft_list_findings(const Report *report);

/*
 * These leave out whoever has been sent the event before, and queue nothing for nobody, as in
 * a job without that channel. An event uses the subject, the thread and `about`, and takes
 * `details`.
 */
bool draft_queue_mail(const Notice *notice, const Draft *draft, GError **error);
void draft_queue_event(const Notice *notice, const Draft *draft, json_t *details);
