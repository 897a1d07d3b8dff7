#include "cli/output.h"

#include "sys/file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_special(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Opening /dev/stdout anew would empty the file behind it, and write over what is printed. */
static bool leads_to(const char *path, FILE *stream)
{
	struct stat named, held;

	return is_special(path) && stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
	       fstat(fileno(stream), &held) == 0 && named.st_dev == held.st_dev &&
	       named.st_ino == held.st_ino;
}

bool output_is_standard(const char *path)
{
	return g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout") || leads_to(path, stdout);
}

bool output_leaves_json_alone(const Cli *cli, const char *path, GError **error)
{
	return !cli->json || !path || !output_is_standard(path) ||
	       error_set(error,
			 "--json needs standard output for itself; name a file for the rest");
}

bool output_write(const char *path, OutputWriter *write, void *data, GError **error)
{
	if (output_is_standard(path))
		return write(stdout, data, error);
	if (leads_to(path, stderr))
		return write(stderr, data, error);

	bool in_place = is_special(path);
	g_autofree char *aside =
		in_place ? g_strdup(path) : g_strdup_printf("%s.%d.part", path, (int)getpid());
	FILE *out = fopen(aside, "we");
	if (!out)
		return error_set_errno(error, "cannot write %s", path);

	bool written = write(out, data, error);
	bool lost = ferror(out) || fflush(out) != 0 || (!in_place && fsync(fileno(out)) != 0);
	if ((fclose(out) != 0 || lost) && written)
		written = error_set_errno(error, "cannot write %s", path);
	if (in_place || (written && file_rename(aside, path, error)))
		return written;
	unlink(aside);
	return false;
}

static bool put_text(FILE *out, void *text, GError **error G_GNUC_UNUSED)
{
	fputs(text, out);
	return true;
}

bool output_write_text(const char *path, const char *text, GError **error)
{
	return output_write(path, put_text, (void *)text, error);
}

bool output_check(const char *path, GError **error)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (!*path)
		return error_set(error, "the name of the file to write is empty");
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		errno = EISDIR;
	else if (output_is_standard(path) || access(is_special(path) ? path : folder, W_OK) == 0)
		return true;
	return error_set_errno(error, "cannot write %s", path);
}
