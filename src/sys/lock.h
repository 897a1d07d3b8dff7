/* Locks on files. The kernel frees one when its last holder ends, however it ends. */
#pragma once

#include "sys/file.h"

/* Creates the file if need be and waits for its lock. Closing the result releases it. */
Fd lock_take(const char *path, GError **error);

/* The same, and others may hold it so too. */
Fd lock_share(const char *path, GError **error);

/* Does not wait: -1 without an error means that another process holds the lock. */
Fd lock_try(const char *path, GError **error);

bool lock_is_held(const char *path);
