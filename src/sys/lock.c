#include "sys/lock.h"

#include "sys/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/*
 * Open file description locks pass to a forked child, as flock()'s do, and can also be tested
 * without being taken: a look by "bisect status" must not turn away a daemon that is starting.
 */
static Fd open_and_lock(const char *path, short type, int command, GError **error)
{
	struct flock whole = {.l_type = type};
	Fd fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

	if (fd < 0) {
		error_set_errno(error, "cannot open the lock %s", path);
		return -1;
	}
	while (fcntl(fd, command, &whole) != 0) {
		if (errno == EINTR && interrupt_check(error))
			continue;
		if (errno != EINTR && errno != EAGAIN && errno != EACCES)
			error_set_errno(error, "cannot lock %s", path);
		close(fd);
		return -1;
	}
	return fd;
}

Fd lock_take(const char *path, GError **error)
{
	return interrupt_check(error) ? open_and_lock(path, F_WRLCK, F_OFD_SETLKW, error) : -1;
}

Fd lock_share(const char *path, GError **error)
{
	return interrupt_check(error) ? open_and_lock(path, F_RDLCK, F_OFD_SETLKW, error) : -1;
}

Fd lock_try(const char *path, GError **error)
{
	return open_and_lock(path, F_WRLCK, F_OFD_SETLK, error);
}

bool lock_is_held(const char *path)
{
	struct flock whole = {.l_type = F_WRLCK};
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

	return fd >= 0 && fcntl(fd, F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}
