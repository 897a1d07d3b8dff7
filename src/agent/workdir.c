#include "agent/workdir.h"

#include "agent/cache.h"
#include "agent/host.h"
#include "agent/machine.h"
#include "agent/tree.h"
#include "wire/names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define SHARED_LOCK "/tmp/bisect-board.lock"

enum { LOCK_TICK_US = 200000, TICKS_BEFORE_NOTICE = 10 };

static char *work_folder;
static char *run_folder; /* set once the lock is held */

static char *with_node_name(const char *pattern)
{
	const char *mark = strstr(pattern, "%n");
	if (!mark)
		return base_need(strdup(pattern));
	AUTO_FREE char *rest = with_node_name(mark + 2);
	return base_format("%.*s%s%s", (int)(mark - pattern), pattern, machine_node(), rest);
}

static void open_work_folder(const char *pattern)
{
	AUTO_FREE char *path = with_node_name(pattern);
	tree_make_folders(path);
	struct stat link, folder;
	work_folder = realpath(path, NULL);
	if (!work_folder || lstat(path, &link) < 0 || stat(path, &folder) < 0)
		host_fail_errno("cannot use %s", path);
	if (folder.st_uid != geteuid() || (link.st_uid != geteuid() && link.st_uid != 0))
		host_fail(FAULT_LASTING,
			  "%s belongs to another user; set \"work_dir\" to a folder of your own",
			  path);
	struct statvfs disk;
	if (statvfs(path, &disk) == 0 && (disk.f_flag & ST_NOEXEC))
		host_fail(FAULT_LASTING, "%s is mounted noexec; set \"work_dir\" to another folder",
			  path);
}

/* Any user may lock what another created, but in /tmp may not open it with O_CREAT. */
static int open_lock(const char *path)
{
	int flags = O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK;
	mode_t mask = umask(0);
	int fd = open(path, flags | O_RDWR | O_CREAT | O_EXCL, 0666);
	umask(mask);
	if (fd >= 0 || errno != EEXIST)
		return fd;
	fd = open(path, flags | O_RDWR);
	return fd >= 0 ? fd : open(path, flags | O_RDONLY);
}

static void interrupt_wait(int number)
{
	(void)number;
}

/*
 * Blocks in the kernel, which hands the lock on at once, and wakes to keep the host informed.
 * The header that declares flock() is hidden by our own sys/file.h.
 */
static void hold_lock(const char *path, uint64_t queue_ms)
{
	int fd = open_lock(path);
	if (fd < 0)
		host_fail_errno("cannot open the lock %s", path);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);
	struct timeval tick = {.tv_usec = LOCK_TICK_US};
	setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
	uint64_t start = host_now();
	for (unsigned ticks = 1; syscall(SYS_flock, fd, LOCK_EX) < 0; ticks++) {
		if (errno != EINTR)
			host_fail_errno("cannot lock %s", path);
		if (ticks == TICKS_BEFORE_NOTICE)
			host_send(&(WireMessage){WIRE_NOTICE, .notice = {WIRE_LOCK_IS_HELD, path}});
		host_wait(0);
		if (queue_ms && host_now() - start > queue_ms * NANOSECONDS_PER_MS)
			host_fail(FAULT_TRANSIENT,
				  "another run still holds %s after \"queue_timeout\"", path);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
	futimens(fd, NULL); /* or a cleaner of /tmp might remove it while it is held */
}

static void hold_locks(const WireSetup *setup)
{
	const char *private_folder = getenv("BISECT_BOARD_DIR");
	bool is_private = private_folder && strcmp(private_folder, work_folder) == 0;
	if (*setup->lock) {
		AUTO_FREE char *path = with_node_name(setup->lock);
		hold_lock(path, setup->queue_ms);
	} else if (!is_private && (access(SHARED_LOCK, F_OK) == 0 || access("/tmp", W_OK) == 0)) {
		hold_lock(SHARED_LOCK, setup->queue_ms);
	}
	/* Boards with different locks may still have been given one folder. */
	AUTO_FREE char *folder_lock = base_format("%s/bisect-folder.lock", work_folder);
	hold_lock(folder_lock, setup->queue_ms);
}

void workdir_open(const char *folder, const WireSetup *setup)
{
	if (setup->use >= WIRE_USE_FOLDER)
		open_work_folder(folder);
	if (setup->use >= WIRE_USE_LOCK) {
		hold_locks(setup);
		run_folder = base_format("%s/bisect-run", work_folder);
		tree_remove(run_folder);
		tree_make_folders(run_folder);
		cache_open(work_folder, setup->cache_limit);
	}
}

void workdir_close(void)
{
	if (!run_folder)
		return;
	tree_try_remove(run_folder);
	cache_close();
}

const char *workdir_path(void)
{
	return work_folder;
}

const char *workdir_run_folder(void)
{
	if (!run_folder)
		host_fail(FAULT_LASTING, "a run needs the board's lock");
	return run_folder;
}

static char *path_in_run(const char *name)
{
	if (!wire_path_stays_inside(name))
		host_fail(FAULT_LASTING, "the path %s leads out of the payload", name);
	return base_format("%s/%s", workdir_run_folder(), name);
}

void workdir_serve_place(const WirePlace *place)
{
	AUTO_FREE char *source = *place->source == '/' ? base_format("%s/.", place->source)
						       : cache_content_path(place->source);
	if (*place->name) {
		AUTO_FREE char *link = path_in_run(place->name);
		if (access(link, F_OK) == 0)
			host_fail(FAULT_LASTING,
				  "the input %s has the name of another input or of a file in the "
				  "payload; rename one",
				  place->name);
		tree_create(link, S_IFLNK, source);
	} else {
		tree_remove(workdir_run_folder());
		tree_copy(source, workdir_run_folder());
	}
	host_send_done(true);
}

void workdir_serve_fetch(const char *name)
{
	AUTO_FREE char *path = path_in_run(name);
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode)) {
		host_send_done(false);
		return;
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		host_fail_errno("cannot read %s", path);
	static char chunk[WIRE_CHUNK_SIZE];
	for (ssize_t size; (size = read(fd, chunk, sizeof chunk)) != 0;) {
		if (size < 0)
			host_fail_errno("cannot read %s", path);
		host_send(&(WireMessage){WIRE_DATA, .data = {chunk, size}});
	}
	close(fd);
	host_send_done(true);
}

void workdir_serve_delete(const char *name)
{
	AUTO_FREE char *path = path_in_run(name);
	host_send_done(unlink(path) == 0);
}
