#include "agent/base.h"

#include "agent/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void base_free_variable(void *variable)
{
	free(*(void **)variable);
}

void *base_need(void *allocated)
{
	if (!allocated)
		host_fail(FAULT_TRANSIENT, OUT_OF_MEMORY);
	return allocated;
}

char *base_format(const char *format, ...)
{
	va_list arguments;
	char *text;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return base_need(length < 0 ? NULL : text);
}

void *base_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
	if (count < *capacity)
		return items;
	*capacity = 2 * count + 8;
	return base_need(realloc(items, *capacity * item_size));
}

char *base_read_line(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	char line[4096];
	ssize_t size = read(fd, line, sizeof line - 1);
	close(fd);
	if (size <= 0)
		return NULL;
	line[size] = '\0';
	return base_need(strndup(line, strcspn(line, "\n")));
}

bool base_read_number(const char *path, long long *number)
{
	AUTO_FREE char *line = base_read_line(path);
	if (!line)
		return false;
	char *end;
	*number = strtoll(line, &end, 10);
	return end != line;
}

bool base_write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size > 0;) {
		ssize_t written = write(fd, at, size);
		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return false;
		at += written;
		size -= written;
	}
	return true;
}

bool base_each_pid(const char *folder, void (*visit)(int pid, void *data), void *data)
{
	DIR *entries = opendir(folder);
	if (!entries)
		return false;
	for (struct dirent *entry; (entry = readdir(entries));) {
		int pid = (int)strtol(entry->d_name, NULL, 10);
		if (pid > 0)
			visit(pid, data);
	}
	closedir(entries);
	return true;
}
