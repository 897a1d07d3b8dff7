#include "build/log.h"

#include "build/first_error.h"
#include "sys/lock.h"
#include "sys/text.h"

#include <fcntl.h>
#include <unistd.h>

#define NOTE_MARK "[bisect] "

enum { KEPT_AT_EACH_END = 8 << 20, TAIL_LINES = 200, MAX_CAUSE = 300 };

char *build_file_name(StateFolder folder, const char *name, const char *commit, const char *key,
		      const char *suffix)
{
	return state_entry(NULL, folder, "%s/%.12s-%.12s.%s", name, commit, key, suffix);
}

bool build_log_open(BuildLog *log, const char *state, const char *name, GError **error)
{
	log->path = g_build_filename(state, name, NULL);

	g_autofree char *folder = g_path_get_dirname(log->path);
	log->lock = file_make_folder(folder, error) ? lock_take(log->path, error) : -1;
	return log->lock >= 0;
}

static void drop_middle(int fd)
{
	static const char gap[] = "\n" NOTE_MARK "the middle of this log was dropped\n";
	off_t size = lseek(fd, 0, SEEK_END);

	if (size <= (off_t)2 * KEPT_AT_EACH_END + (off_t)sizeof gap)
		return;

	g_autofree char *end = g_malloc(KEPT_AT_EACH_END);
	if (pread(fd, end, KEPT_AT_EACH_END, size - KEPT_AT_EACH_END) == KEPT_AT_EACH_END &&
	    ftruncate(fd, KEPT_AT_EACH_END) == 0 && lseek(fd, 0, SEEK_END) >= 0 &&
	    file_write_all(fd, gap, strlen(gap)))
		file_write_all(fd, end, KEPT_AT_EACH_END);
}

void build_log_close(BuildLog *log)
{
	if (log->lock >= 0)
		drop_middle(log->lock);
	fd_close(&log->lock);
	g_free(log->path);
}

bool build_log_empty(const BuildLog *log, GError **error)
{
	/* Even an empty file is flushed on some file systems once it has been truncated. */
	return lseek(log->lock, 0, SEEK_END) == 0 || ftruncate(log->lock, 0) == 0 ||
	       error_set_errno(error, "cannot write %s", log->path);
}

bool build_log_note(const BuildLog *log, GError **error, const char *format, ...)
{
	g_auto(Fd) fd = open(log->path, O_WRONLY | O_APPEND | O_CLOEXEC);
	g_autoptr(GString) line = g_string_new(NOTE_MARK);
	va_list arguments;

	va_start(arguments, format);
	g_string_append_vprintf(line, format, arguments);
	va_end(arguments);
	g_string_replace(line, "\n", "\n" NOTE_MARK, 0);
	g_string_append_c(line, '\n');
	return (fd >= 0 && file_write_all(fd, line->str, line->len)) ||
	       error_set_errno(error, "cannot write %s", log->path);
}

char *build_log_find_cause(const BuildLog *log)
{
	g_autofree char *cause = build_first_error(log->path, NOTE_MARK);
	g_autofree char *redacted = cause ? text_redact(g_strstrip(cause)) : NULL;

	return cause ? text_clean_line(redacted, MAX_CAUSE) : NULL;
}

/* Looks at the end of what the last command wrote, and at its first error. */
static bool tells_of(const BuildLog *log, const char *pattern)
{
	g_autofree char *tail = file_read_tail(log->path, TAIL_LINES);
	g_autofree char *cause = build_log_find_cause(log);
	const char *note = g_strrstr(tail, NOTE_MARK);
	g_autofree char *text =
		g_strjoin("\n", note ? note + strcspn(note, "\n") : tail, cause, NULL);

	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0);
}

bool build_log_tells_of_full_disk(const BuildLog *log)
{
	return tells_of(log, "No space left on device|Disk quota exceeded");
}

bool build_log_tells_of_kill(const BuildLog *log)
{
	return tells_of(log, "(^|[]:] )Killed( signal|$)|\\[Killed]|] Error 137$|SIGKILL: kill|"
			     ": Cannot allocate memory|: out of memory|memory exhausted");
}
