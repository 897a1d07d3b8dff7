/* Whether two payloads can behave differently. */
#pragma once

#include "sys/error.h"

/*
 * SHA-256, in hexadecimal, of a folder: the names of its files and folders, their permissions and
 * the targets of links; what ELF files of any architecture load, without build ids, .comment,
 * debug sections and symbol tables; and other files byte for byte. Times and owners do not count.
 */
char *payload_identity(const char *folder, GError **error);

/* Whether it is that of a folder with nothing in it. */
bool payload_identity_is_empty(const char *identity);

/*
 * Where two payloads differ, as phrases such as "regex: section .rodata differs" and "log.txt:
 * only in the second build", at most 10 and then a count of the rest. Empty exactly when their
 * identities are equal. Free with g_strfreev().
 */
char **payload_differences(const char *first, const char *second, GError **error);
