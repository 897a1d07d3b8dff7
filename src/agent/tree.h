/* Whole trees of files. No link is followed. Trouble ends the agent, unless said otherwise. */
#pragma once

#include "agent/base.h"

#include <sys/stat.h>

/* False, with errno set, if something is left. A missing path is fine. */
bool tree_try_remove(const char *path);
void tree_remove(const char *path);

/* Keeps modes and times, but lets the owner write. `to` must not exist. */
void tree_copy(const char *from, const char *to);

void tree_make_folders(const char *path);

/* Creates a regular file for writing, or a folder or a link and then returns -1. */
int tree_create(const char *path, mode_t mode, const char *link_target);

/* Dates and closes such a file. */
void tree_close(int fd, const char *path, time_t modified);

/* A number that changes when a file of the tree is added, removed or written to. */
uint64_t tree_stamp(const char *path);

/* Bytes that may still be written; 0 if no file can be created. */
uint64_t tree_free_space(const char *folder);
