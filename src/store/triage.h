/* What people have decided about findings. */
#pragma once

#include "store/db.h"

/*
 * Sets the state of a finding, and of those by which its job found the same before. A NULL note
 * keeps the old one while the state stays the same.
 */
void store_triage(Store *store, int64_t finding, const char *triage, const char *note,
		  const char *user);
