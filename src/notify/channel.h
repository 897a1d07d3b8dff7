/* Delivers a message of the outbox in the way that its job says. */
#pragma once

#include "job/job.h"
#include "mail/send.h"

/* As mail_send(). */
SendOutcome deliver_mail(const Job *job, const char *recipient, const char *message, char **detail);

/* For a dry run: writes the message with that Message-ID into the state folder. */
SendOutcome deliver_file(const char *state, const char *id, const char *message, char **detail);
char *deliver_file_path(const char *state, const char *id);

/* As webhook_send(). A chat service gets the summary, and the link that is in the event. */
SendOutcome deliver_webhook(const Job *job, const char *id, const char *summary, const char *event,
			    char **detail);

/*
 * For a job with mail: checks its addresses, its opt-out file, its password and its server, and
 * sends nothing. `summary` is one line on what was found to work.
 */
bool deliver_check_mail(const Job *job, char **summary, GError **error);

/* For a job with a webhook: reads its URL and its key, and posts nothing. */
bool deliver_check_webhook(const Job *job, GError **error);
