#include "sys/archive.h"

#include "sys/file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)

static bool add_file(Archive *archive, const char *path, const char *name)
{
	g_autoptr(ArchiveEntry) entry = archive_entry_new();
	g_auto(Fd) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	char chunk[1 << 16];
	ssize_t count;

	/* Archives are published, so a link must not bring in a file from elsewhere. */
	if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return true;
	archive_entry_set_pathname(entry, name);
	archive_entry_set_mode(entry, S_IFREG | (status.st_mode & S_IXUSR ? 0755 : 0644));
	archive_entry_set_size(entry, status.st_size);
	archive_entry_set_mtime(entry, status.st_mtime, 0);
	if (archive_write_header(archive, entry) < ARCHIVE_WARN)
		return false;
	while ((count = read(fd, chunk, sizeof chunk)) > 0)
		if (archive_write_data(archive, chunk, count) < 0)
			return false;
	return count == 0;
}

static bool write_archive(int fd, const char *top, const char *folder, const char *const *names)
{
	g_autoptr(Archive) archive = archive_write_new();
	bool ok = archive_write_add_filter_gzip(archive) >= ARCHIVE_WARN &&
		  archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
		  archive_write_open_fd(archive, fd) == ARCHIVE_OK;

	for (; ok && *names; names++) {
		g_autofree char *path = g_build_filename(folder, *names, NULL);
		g_autofree char *name = g_build_filename(top, *names, NULL);

		ok = add_file(archive, path, name);
	}
	return ok && archive_write_close(archive) == ARCHIVE_OK && fsync(fd) == 0;
}

bool archive_pack(const char *path, const char *top, const char *folder, const char *const *names,
		  GError **error)
{
	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	return (fd >= 0 && write_archive(fd, top, folder, names)) ||
	       error_set_errno(error, "cannot write %s", path);
}
