/* Files and folders. Every error names its path. */
#pragma once

#include "sys/error.h"

#include <stdint.h>

/* Reads a whole file, or refuses one above `limit` bytes. The result ends in an extra NUL. */
char *file_read(const char *path, size_t limit, size_t *size, GError **error);

/* The same from a descriptor; `path` is for messages. */
char *file_read_from(int fd, const char *path, size_t limit, size_t *size, GError **error);

/* The last `lines` lines of a log, as clean text; "" if it cannot be read. */
char *file_read_tail(const char *path, unsigned lines);

/* Writes aside, syncs and renames: readers see all of it or none, even after a power failure. */
bool file_write_atomic(const char *path, const void *data, size_t size, GError **error);

/* Writes all of `data` to a descriptor; false with errno set otherwise. */
bool file_write_all(int fd, const void *data, size_t size);

bool file_rename(const char *from, const char *to, GError **error);
bool file_make_folder(const char *path, GError **error);

/* Removes a file or a tree, read-only folders too, following no link. A missing path is fine. */
bool file_remove_tree(const char *path, GError **error);

/* Copies a file or a tree, with modes, times and links, over what is at `to`. */
bool file_copy_tree(const char *from, const char *to, GError **error);

/* Touches `path` until its file system's clock has moved past the time that it had. */
void file_wait_for_later_time(const char *path);

/* The names in a folder, sorted. */
char **file_list(const char *folder, GError **error);

/* The paths of all files and links under a folder, relative to it and sorted. */
char **file_list_tree(const char *folder, GError **error);

/* The bytes that the files under `path` hold. */
uint64_t file_tree_size(const char *path);

/* SHA-256 of a file's content, in hexadecimal. */
char *file_checksum(const char *path, GError **error);

/* A descriptor that is closed at the end of its scope: g_auto(Fd) fd = open(...). */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)
