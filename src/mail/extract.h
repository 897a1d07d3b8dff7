/* Takes the manifests out of a message that a mail client has saved. */
#pragma once

#include "sys/error.h"

/*
 * Each manifest that is attached, then each that is in a text, as a vector of at least one. Reads
 * .eml, Maildir, mbox (a whole thread too) and .emlx files with any line ends, in UTF-8 or UTF-16,
 * also after a list or a forward has wrapped or re-encoded the message. Refuses more than 256 MiB
 * or 20 levels of nesting. The error says what the file is instead, and how to save the message.
 *
 * For a file that may be a message or a bare manifest: call this unless its text starts with "{".
 */
char **mail_extract_manifests(const char *bytes, size_t size, GError **error);
