/* An event as the body that a chat service's incoming webhook takes. */
#pragma once

#include "job/job.h"

/* `line` is untrusted: it is shown as it is, and calls nobody. `url` is a link, or NULL. */
char *chat_body(WebhookFormat format, const char *line, const char *url);
