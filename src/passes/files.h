/* The scripts that are compiled in, and scratch files. */
#pragma once

#include "sys/error.h"

const char *files_embedded(const char *name);

char *files_read(const char *path, GError **error);

/* A preprocessed source, without its line markers and blank lines. */
char *files_read_source(const char *path, GError **error);

/* Text that starts with "#!" is made executable. */
bool files_write(const char *folder, const char *name, const char *text, GError **error);
