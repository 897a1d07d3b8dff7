/* Posts a JSON event to a job's webhook. */
#pragma once

#include "mail/send.h"

typedef struct {
	const char *url;
	const char *secret; /* or NULL: the request is not signed */
	const char *ca_file;
} WebhookRoute;

/* `id` stays the same over retries, so that a receiver can drop a repeat. See mail_send(). */
SendOutcome webhook_send(const WebhookRoute *route, const char *id, const char *event,
			 char **detail);
