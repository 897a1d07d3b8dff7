/* Archives for people to download. */
#pragma once

#include "sys/error.h"

/* Writes a .tar.gz whose one folder, `top`, holds the regular files of `folder` that are named. */
bool archive_pack(const char *path, const char *top, const char *folder, const char *const *names,
		  GError **error);
