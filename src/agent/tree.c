#include "agent/tree.h"

#include "agent/host.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

static struct dirent *next_entry(DIR *entries)
{
	struct dirent *entry;
	do
		entry = readdir(entries);
	while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
	return entry;
}

static void tree_each(const char *folder, void (*visit)(const char *path, void *data), void *data)
{
	DIR *entries = opendir(folder);
	if (!entries)
		host_fail_errno("cannot read %s", folder);
	for (struct dirent *entry; (entry = next_entry(entries));) {
		AUTO_FREE char *path = base_format("%s/%s", folder, entry->d_name);
		visit(path, data);
		host_pulse();
	}
	closedir(entries);
}

/* Goes by descriptors, since a benchmark may leave paths that are longer than PATH_MAX. */
static bool remove_at(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return true;
	if (errno != EISDIR)
		return false;
	fchmodat(parent, name, 0700, 0);
	int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *entries = fd < 0 ? NULL : fdopendir(fd);
	if (!entries)
		return false;
	for (struct dirent *entry; (entry = next_entry(entries));)
		remove_at(fd, entry->d_name);
	closedir(entries);
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_try_remove(const char *path)
{
	return remove_at(AT_FDCWD, path);
}

void tree_remove(const char *path)
{
	if (!tree_try_remove(path))
		host_fail_errno("cannot remove %s", path);
}

int tree_create(const char *path, mode_t mode, const char *link_target)
{
	int result;
	if (S_ISDIR(mode))
		result = mkdir(path, (mode & 0777) | 0700);
	else if (S_ISLNK(mode))
		result = symlink(link_target, path);
	else
		result = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (mode & 0777) | 0600);
	if (result < 0)
		host_fail_errno("cannot create %s", path);
	return S_ISDIR(mode) || S_ISLNK(mode) ? -1 : result;
}

void tree_close(int fd, const char *path, time_t modified)
{
	futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_sec = modified}});
	if (close(fd) < 0)
		host_fail_errno("cannot write %s", path);
}

static void copy_content(const char *from, int output, const char *to)
{
	int input = open(from, O_RDONLY | O_CLOEXEC);
	if (input < 0)
		host_fail_errno("cannot read %s", from);
	static char chunk[WIRE_CHUNK_SIZE];
	for (ssize_t size; (size = read(input, chunk, sizeof chunk)) != 0; host_pulse()) {
		if (size < 0)
			host_fail_errno("cannot read %s", from);
		if (!base_write_all(output, chunk, size))
			host_fail_errno("cannot write %s", to);
	}
	close(input);
}

static void copy_into(const char *from, void *folder)
{
	AUTO_FREE char *to = base_format("%s%s", (const char *)folder, strrchr(from, '/'));
	tree_copy(from, to);
}

void tree_copy(const char *from, const char *to)
{
	struct stat status;
	if (lstat(from, &status) < 0)
		host_fail_errno("cannot read %s", from);
	if (S_ISDIR(status.st_mode)) {
		tree_create(to, status.st_mode, NULL);
		tree_each(from, copy_into, (void *)to);
	} else if (S_ISLNK(status.st_mode)) {
		AUTO_FREE char *target = base_need(calloc(1, PATH_MAX));
		if (readlink(from, target, PATH_MAX - 1) < 0)
			host_fail_errno("cannot read %s", from);
		tree_create(to, status.st_mode, target);
	} else if (S_ISREG(status.st_mode)) {
		int fd = tree_create(to, status.st_mode, NULL);
		copy_content(from, fd, to);
		tree_close(fd, to, status.st_mtime);
	}
}

void tree_make_folders(const char *path)
{
	if (mkdir(path, 0700) == 0 || errno == EEXIST)
		return;
	const char *slash = strrchr(path, '/');
	if (errno == ENOENT && slash && slash > path) {
		AUTO_FREE char *parent = base_need(strndup(path, slash - path));
		tree_make_folders(parent);
		if (mkdir(path, 0700) == 0 || errno == EEXIST)
			return;
	}
	host_fail_errno("cannot create %s", path);
}

/* Entries are summed, so their order does not matter. */
static void add_to_stamp(const char *path, void *stamp)
{
	struct stat status;
	if (lstat(path, &status) < 0)
		return;
	uint64_t hash = status.st_mode;
	if (S_ISDIR(status.st_mode))
		tree_each(path, add_to_stamp, stamp);
	else
		hash ^= (uint64_t)status.st_size << 16 ^ (uint64_t)status.st_mtime << 30 ^
			status.st_mtim.tv_nsec;
	for (const char *at = strrchr(path, '/'); *at; at++)
		hash = (hash ^ (uint8_t)*at) * UINT64_C(0x100000001b3);
	*(uint64_t *)stamp += hash;
}

uint64_t tree_stamp(const char *path)
{
	uint64_t stamp = 0;
	add_to_stamp(path, &stamp);
	return stamp;
}

uint64_t tree_free_space(const char *folder)
{
	struct statvfs disk;
	if (!folder || statvfs(folder, &disk) < 0 || disk.f_blocks == 0)
		return WIRE_UNKNOWN; /* an initramfs has no size */
	if ((disk.f_flag & ST_RDONLY) || (disk.f_files > 0 && disk.f_ffree == 0))
		return 0;
	return (uint64_t)(geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
}
