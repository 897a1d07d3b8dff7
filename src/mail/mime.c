#include "mail/mime.h"

#include <signal.h>
#include <stdbool.h>

void mime_init(void)
{
	static bool started;
	struct sigaction on_pipe;

	if (started)
		return;
	started = true;
	/* GMime starts GPGME, which ignores SIGPIPE for the whole process and its children. */
	sigaction(SIGPIPE, NULL, &on_pipe);
	g_mime_init();
	sigaction(SIGPIPE, &on_pipe, NULL);
}
