#include "scheduler/presence.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

char *presence_of_engine(const char *state)
{
	return g_build_filename(state, "work", "engine.lock", NULL);
}

char *presence_of_daemon(const char *state)
{
	return g_build_filename(state, "work", "daemon.lock", NULL);
}

char *presence_of_waiter(const char *state, int64_t hunt)
{
	return g_strdup_printf("%s/work/hunt-%" G_GINT64_FORMAT ".lock", state, hunt);
}

bool presence_prepare(const char *state, GError **error)
{
	g_autofree char *folder = g_build_filename(state, "work", NULL);

	return file_make_folder(folder, error);
}

static bool take_path_and_test(char *path)
{
	bool held = lock_is_held(path);

	g_free(path);
	return held;
}

bool presence_has_engine(const char *state)
{
	return take_path_and_test(presence_of_engine(state));
}

bool presence_has_daemon(const char *state)
{
	return take_path_and_test(presence_of_daemon(state));
}

bool presence_has_waiter(const char *state, int64_t hunt)
{
	return take_path_and_test(presence_of_waiter(state, hunt));
}

bool presence_has_worker(const char *state)
{
	g_autofree char *folder = g_build_filename(state, "work", NULL);
	g_auto(GStrv) names = file_list(folder, NULL);

	for (char **name = names; name && *name; name++)
		if (g_ascii_isdigit(**name) && g_str_has_suffix(*name, ".lock") &&
		    take_path_and_test(g_build_filename(folder, *name, NULL)))
			return true;
	return false;
}

static char *bell_path(const char *state)
{
	return g_build_filename(state, "work", "wake", NULL);
}

/* With both ends open, a FIFO neither blocks, nor hangs up, nor raises SIGPIPE. */
enum { BELL_FLAGS = O_RDWR | O_NONBLOCK | O_CLOEXEC };

Fd presence_listen(const char *state, GError **error)
{
	g_autofree char *path = bell_path(state);
	struct stat status;

	/* A copied state folder may have a plain file here, which would always be readable. */
	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode) && !file_remove_tree(path, error))
		return -1;
	Fd bell = mkfifo(path, 0666) == 0 || errno == EEXIST ? open(path, BELL_FLAGS) : -1;
	if (bell < 0)
		error_set_errno(error, "cannot listen at %s", path);
	return bell;
}

bool engine_notify(const char *state)
{
	g_autofree char *path = bell_path(state);
	g_auto(Fd) bell = open(path, BELL_FLAGS);

	/* A FIFO that is full has rung already. */
	if (bell >= 0)
		file_write_all(bell, "", 1);
	return presence_has_engine(state);
}
