#include "sys/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static int wake_fd = -1;

static void note_signal(int number)
{
	int saved = errno;

	caught = number;
	eventfd_write(wake_fd, 1);
	errno = saved;
}

void interrupt_catch(void)
{
	/* Without SA_RESTART, so that a wait for a lock ends too. */
	struct sigaction action = {.sa_handler = note_signal};

	if (wake_fd >= 0)
		close(wake_fd);
	wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	caught = 0;
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal(void)
{
	return caught;
}

int interrupt_fd(void)
{
	return wake_fd;
}

bool interrupt_check(GError **error)
{
	return !caught || error_set_code(error, ERROR_INTERRUPTED, "interrupted");
}
