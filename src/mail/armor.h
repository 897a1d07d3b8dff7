/* A manifest as lines of text, which get through a list that strips attachments. */
#pragma once

#include "sys/error.h"

/*
 * A paragraph and a block of about `room` bytes at most, or NULL if no form of the manifest fits.
 * The largest files that it carries make way, and stay pinned by their checksums.
 */
char *armor_write(const char *manifest, size_t room);

/* A copy of untrusted text in which nothing passes for such a block. */
char *armor_defuse(const char *text);

/* Adds the manifest of each block, be it quoted, wrapped anew or on an archive's web page. */
bool armor_read(const char *text, GPtrArray *found, GError **error);
