#include "web/files.h"

#include "web/page.h"

#include <fcntl.h>
#include <sys/stat.h>

static const char *const public_folders[] = {"reports", "logs", "artifacts", NULL};

/* Step by step, so that neither a name nor a link leads out. A FIFO must not block the open. */
static Fd open_public(const char *state, const char *path, struct stat *status)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);

	if (!names[0] || !g_strv_contains(public_folders, names[0]))
		return -1;

	/* The public folders themselves may be links to another disk. */
	g_autofree char *folder = g_build_filename(state, names[0], NULL);
	Fd fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	for (char **name = names + 1; *name && fd >= 0; name++) {
		g_auto(Fd) parent = fd;

		fd = **name == '.' ? -1
				   : openat(parent, *name,
					    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	}
	if (fd >= 0 && fstat(fd, status) == 0 && S_ISREG(status->st_mode) &&
	    fcntl(fd, F_SETFL, 0) == 0)
		return fd;
	fd_close(&fd);
	return -1;
}

bool files_have(const char *state, const char *path)
{
	struct stat status;
	g_auto(Fd) fd = path ? open_public(state, path, &status) : -1;

	return fd >= 0;
}

bool files_serve(const char *state, const char *path, Reply *reply, GError **error)
{
	struct stat status;

	reply->file = open_public(state, path, &status);
	if (reply->file < 0) {
		page_refuse(error, HTTP_NOT_FOUND,
			    "There is no such report, log or artifact. It may have been removed "
			    "to free the disk.");
		return false;
	}

	/* What a build wrote is shown as plain text or saved, never run as a page of this site. */
	bool is_text = g_str_has_suffix(path, ".log") || g_str_has_suffix(path, ".txt");
	g_autofree char *name = g_uri_escape_string(strrchr(path, '/') + 1, NULL, FALSE);
	reply->file_size = status.st_size;
	reply->type = is_text ? TYPE_TEXT : "application/octet-stream";
	reply->disposition =
		g_strdup_printf("%s; filename*=UTF-8''%s", is_text ? "inline" : "attachment", name);
	return true;
}
