/* Copies of the database. Neither function migrates it. */
#pragma once

#include "sys/error.h"

/* One self-contained file, of one moment, while others write. It replaces `path` whole or not at
 * all. */
bool store_backup(const char *state, const char *path, GError **error);

/*
 * Makes a backup the state folder's database, which nobody may be using. The one that was there,
 * damaged or not, is kept as `*replaced`; that is NULL if there was none.
 */
bool store_restore(const char *state, const char *path, char **replaced, GError **error);
