#include "scheduler/wakeup.h"

#include "state/locks.h"
#include "state/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* With both ends open, a FIFO neither blocks, nor hangs up, nor raises SIGPIPE. */
enum { FIFO_FLAGS = O_RDWR | O_NONBLOCK | O_CLOEXEC };

Fd wakeup_listen(const char *state, GError **error)
{
	g_autofree char *path = state_entry(state, STATE_WORK, "wake");
	struct stat status;

	/* A copied state folder may have a plain file here, which would always be readable. */
	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode) && !file_remove_tree(path, error))
		return -1;
	Fd fifo = mkfifo(path, 0666) == 0 || errno == EEXIST ? open(path, FIFO_FLAGS) : -1;
	if (fifo < 0)
		error_set_errno(error, "cannot listen at %s", path);
	return fifo;
}

bool engine_notify(const char *state)
{
	g_autofree char *path = state_entry(state, STATE_WORK, "wake");
	g_auto(Fd) fifo = open(path, FIFO_FLAGS);

	/* A FIFO that is full will wake it anyway. */
	if (fifo >= 0)
		file_write_all(fifo, "", 1);
	return state_has_engine(state);
}
