/* Hands a composed message to an SMTP server or to sendmail. */
#pragma once

#include "sys/error.h"

typedef struct {
	const char *smtp;      /* an smtp:// or smtps:// URL, or NULL */
	const char *sendmail;  /* the program, if there is no URL */
	const char *sender;    /* a valid address, for the envelope */
	const char *ehlo_name; /* or NULL */
	const char *user, *password;
	const char *ca_file;
	/* TLS is optional with this, or on a loopback address without a user. */
	bool allow_plain_text;
} MailRoute;

typedef enum {
	SEND_DONE,
	SEND_LATER,   /* this recipient cannot be served now */
	SEND_REFUSED, /* for good */
	SEND_BLOCKED, /* nothing can be sent now: the server is down or busy */
	SEND_DENIED,  /* not until somebody mends the settings, the login or the server */
} SendOutcome;

/*
 * Sends to one recipient, because a server's answer for several cannot be told apart. `detail` is
 * set to one line that says why, unless the outcome is SEND_DONE.
 */
SendOutcome mail_send(const MailRoute *route, const char *recipient, const char *message,
		      char **detail);

/* Connects, starts TLS and logs in, or finds sendmail. Sends nothing. */
bool mail_check_route(const MailRoute *route, GError **error);
