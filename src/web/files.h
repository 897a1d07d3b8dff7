/* Downloads: the reports, logs and artifacts of the state folder, and nothing else in it. */
#pragma once

#include "web/reply.h"

/* `path` is relative to the state folder and untrusted. No link is followed. */
bool files_serve(const char *state, const char *path, Reply *reply, GError **error);

/* Whether files_serve() would find it. NULL is not there. */
bool files_have(const char *state, const char *path);
