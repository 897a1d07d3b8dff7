/* The kinds of hunt. */
#pragma once

#include "hunt/hunt.h"

/* NULL with an error for a name that only the database knows. */
const HuntKind *hunt_kind_find(const char *name, GError **error);
