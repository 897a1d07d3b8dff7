/* Memory and small files. Running out of memory ends the agent. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Frees a pointer at the end of its scope. */
#define AUTO_FREE __attribute__((cleanup(base_free_variable)))
void base_free_variable(void *variable);

/* Returns its argument, unless that is NULL. */
void *base_need(void *allocated);

char *base_format(const char *format, ...) PRINTF_LIKE(1);

/* Makes room in an array for the item at index `count`. */
void *base_grow(void *items, size_t *capacity, size_t count, size_t item_size);

/* The first line of a file under /proc or /sys, or NULL. */
char *base_read_line(const char *path);

/* The number with which such a file starts. */
bool base_read_number(const char *path, long long *number);

/* False with errno set. */
bool base_write_all(int fd, const void *data, size_t size);

/* Calls `visit` for each entry of a folder under /proc that is named by a number. */
bool base_each_pid(const char *folder, void (*visit)(int pid, void *data), void *data);
