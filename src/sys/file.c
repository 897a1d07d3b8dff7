#include "sys/file.h"

#include "sys/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 16 };

void fd_close(Fd *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

static ssize_t read_chunk(int fd, void *chunk)
{
	return fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_SIZE));
}

char *file_read_from(int fd, const char *path, size_t limit, size_t *size, GError **error)
{
	g_autoptr(GString) content = g_string_new(NULL);
	struct stat status;
	bool too_large = fd >= 0 && fstat(fd, &status) == 0 && (uint64_t)status.st_size > limit;
	char chunk[CHUNK_SIZE];

	for (ssize_t count; !too_large && (count = read_chunk(fd, chunk)) != 0;) {
		if (count < 0) {
			error_set_errno(error, "cannot read %s", path);
			return NULL;
		}
		g_string_append_len(content, chunk, count);
		too_large = content->len > limit;
	}
	if (too_large) {
		g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);

		error_set(error, "%s is larger than the limit of %s", path, most);
		return NULL;
	}
	if (size)
		*size = content->len;
	return g_string_free(g_steal_pointer(&content), FALSE);
}

char *file_read(const char *path, size_t limit, size_t *size, GError **error)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

	return file_read_from(fd, path, limit, size, error);
}

char *file_read_tail(const char *path, unsigned lines)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
	char tail[CHUNK_SIZE + 1];

	if (lseek(fd, -CHUNK_SIZE, SEEK_END) < 0)
		lseek(fd, 0, SEEK_SET);
	ssize_t end = read_chunk(fd, tail);
	if (end <= 0)
		return g_strdup("");
	while (end > 0 && tail[end - 1] == '\n')
		end--;
	tail[end] = '\0';

	ssize_t start = end;
	for (; start > 0 && (tail[start - 1] != '\n' || lines-- > 1); start--)
		if (!tail[start - 1])
			tail[start - 1] = ' ';
	return text_clean(tail + start);
}

bool file_write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size > 0;) {
		ssize_t count = TEMP_FAILURE_RETRY(write(fd, at, size));

		if (count < 0)
			return false;
		at += count;
		size -= count;
	}
	return true;
}

bool file_write_atomic(const char *path, const void *data, size_t size, GError **error)
{
	g_autofree char *aside = g_strconcat(path, ".XXXXXX", NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_auto(Fd) fd = g_mkstemp_full(aside, O_WRONLY | O_CLOEXEC, 0666);

	if (fd < 0)
		return error_set_errno(error, "cannot write %s", path);
	if (!file_write_all(fd, data, size) || fsync(fd) != 0 || rename(aside, path) != 0) {
		error_set_errno(error, "cannot write %s", path);
		unlink(aside);
		return false;
	}
	g_auto(Fd) folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	fsync(folder_fd);
	return true;
}

bool file_rename(const char *from, const char *to, GError **error)
{
	return rename(from, to) == 0 || error_set_errno(error, "cannot rename %s to %s", from, to);
}

bool file_make_folder(const char *path, GError **error)
{
	return g_mkdir_with_parents(path, 0777) == 0 ||
	       error_set_errno(error, "cannot make the folder %s", path);
}

char *file_checksum(const char *path, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
	guchar chunk[CHUNK_SIZE];

	for (ssize_t count; (count = read_chunk(fd, chunk)) != 0;) {
		if (count < 0) {
			error_set_errno(error, "cannot read %s", path);
			return NULL;
		}
		g_checksum_update(sum, chunk, count);
	}
	return g_strdup(g_checksum_get_string(sum));
}

void file_wait_for_later_time(const char *path)
{
	/* Enough for a file system that counts whole seconds. */
	enum { TICK_MICROSECONDS = 1000, MAX_TICKS = 2500 };
	struct stat before, now;

	if (lstat(path, &before) != 0)
		return;
	for (int tick = 0; tick < MAX_TICKS; tick++) {
		if (utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW) != 0 ||
		    lstat(path, &now) != 0 || now.st_mtim.tv_sec != before.st_mtim.tv_sec ||
		    now.st_mtim.tv_nsec != before.st_mtim.tv_nsec)
			return;
		g_usleep(TICK_MICROSECONDS);
	}
}
