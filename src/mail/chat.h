/* An event as the body that a chat service's incoming webhook takes. */
#pragma once

#include "job/job.h"

/* `summary` is untrusted: it is shown as it is, and calls nobody. `url` is a link, or NULL. */
char *chat_body(WebhookFormat format, const char *job, const char *summary, const char *url);

/* The same line for the "text" of a JSON event, which a receiver may take for Slack's markup. */
char *chat_text(const char *job, const char *summary);
