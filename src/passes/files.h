/* The scripts that are compiled in, and the writing of scratch files. */
#pragma once

#include "sys/error.h"

const char *files_embedded(const char *name);

/* Text that starts with "#!" is made executable. */
bool files_write(const char *folder, const char *name, const char *text, GError **error);
