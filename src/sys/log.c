#include "sys/log.h"

#include "sys/text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static LogLevel threshold = LOG_LEVEL_INFO;
static bool progress_shown;

void log_set_level(LogLevel level)
{
	threshold = level;
}

/* The variable is inherited by redirected children too, so systemd says to compare the inode. */
static bool writes_to_journal(void)
{
	const char *stream = g_getenv("JOURNAL_STREAM");
	struct stat status;

	if (!stream || fstat(STDERR_FILENO, &status) != 0)
		return false;
	g_autofree char *ours =
		g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	return g_str_equal(stream, ours);
}

void log_at(LogLevel level, const char *format, ...)
{
	static const char *const labels[] = {"bisect: ", "bisect: warning: ", "", ""};
	static const char *const priorities[] = {"<3>", "<4>", "<6>", "<7>"};
	va_list arguments;

	if (level > threshold)
		return;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	g_autofree char *redacted = text_redact(message);
	g_autofree char *clean = text_clean(redacted);
	log_progress(NULL);
	if (!writes_to_journal()) {
		fprintf(stderr, "%s%s\n", labels[level], g_strchomp(clean));
		return;
	}
	g_auto(GStrv) lines = g_strsplit(g_strchomp(clean), "\n", -1);
	for (char **line = lines; *line; line++)
		fprintf(stderr, "%s%s\n", priorities[level], *line);
}

bool log_shows_progress(void)
{
	return threshold >= LOG_LEVEL_INFO && isatty(STDERR_FILENO) &&
	       g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void log_progress_forget(void)
{
	progress_shown = false;
}

void log_progress(const char *line)
{
	struct winsize window = {0};

	if (progress_shown)
		fputs(CLEAR_LINE, stderr);
	progress_shown = line && log_shows_progress();
	if (!progress_shown)
		return;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	g_autofree char *cut = text_clean_line(line, window.ws_col > 10 ? window.ws_col - 1 : 79);
	fputs(cut, stderr);
}
