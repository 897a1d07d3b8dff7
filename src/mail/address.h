/* Mail addresses. Those of commits are untrusted, so only a plain form is ever written to. */
#pragma once

#include "sys/error.h"

typedef struct {
	char *name; /* or NULL */
	char *address;
} Mailbox;

void mailbox_clear(Mailbox *mailbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mailbox, mailbox_clear)

/* Reads "a@example.org" or "Some Name <a@example.org>". */
bool mailbox_parse(Mailbox *mailbox, const char *text, GError **error);

/* True for one ASCII local@domain without quotes, comments, source routes or a leading dash. */
bool mail_address_is_valid(const char *address);

/* What follows the "@" of a valid address. */
const char *mail_address_domain(const char *address);

/*
 * True if a pattern covers the address, in any case. A pattern is an address, which also covers
 * its "+tag" forms, or a domain with or without "@", which also covers its subdomains.
 */
bool mail_address_matches(const char *address, const char *const *patterns);

/*
 * The patterns in a file of at most 16 MiB. They stand on lines of their own or between commas or
 * semicolons, with or without a name; "#" starts a comment.
 */
char **mail_address_read_patterns(const char *path, GError **error);
