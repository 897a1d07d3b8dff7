/* Each thread's own connection to the database. */
#pragma once

#include "store/db.h"

/*
 * Borrowed until the thread's next call. It is opened anew when the database appears, or is
 * replaced by a restored one.
 */
Store *reader_store(const char *state, GError **error);
