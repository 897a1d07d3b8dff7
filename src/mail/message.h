/* Composes MIME messages. No text that it is given can add a header or a recipient. */
#pragma once

#include "mail/address.h"

#include <stdint.h>

/* The attachment that mail/extract.h looks for. */
#define MAIL_MANIFEST_NAME "bisect-manifest.json"

typedef struct {
	const char *from;      /* as mailbox_parse() reads it */
	const char *const *to; /* the same, NULL-terminated */
	const Mailbox *author; /* or NULL; with one, `to` get a copy */
	const char *subject;   /* any bytes; cut at 200 characters */
	int64_t date;          /* Unix time */
	const char *id;        /* without angle brackets */
	const char *thread;    /* the id of the message that this one answers, or NULL */
	const char *text;
	const char *signature; /* follows the text, or NULL */
	const char *html;      /* or NULL */
	const char *manifest;  /* JSON, or NULL */
	bool is_plain;         /* one part of text, for a list that takes nothing else */
	size_t size_limit;     /* or 0 */
} MailMessage;

/*
 * The message in 7-bit lines of at most 998 bytes that end in CRLF. Fails on a bad address. The
 * manifest is attached, and is in the text too. To meet the limit the HTML goes first, then the
 * attachment, then the end of the text.
 */
char *mail_compose(const MailMessage *message, GError **error);

/* A new unique Message-ID in the domain of a valid address. */
char *mail_new_id(const char *sender_address);
