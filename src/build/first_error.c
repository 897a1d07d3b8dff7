#include "build/first_error.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
	LONGEST_LINE = 4096, /* a longer one is read in pieces */
	/* Errors further apart are unrelated: the build went on, as after a probe. */
	MOST_LINES_BETWEEN = 200,
};

typedef struct {
	char *error;    /* the first of the latest run of errors */
	char *previous; /* the last line that is not blank */
	unsigned lines_since_error;
	bool is_settled;
	bool awaits_error; /* ninja has named the job that failed, and its output follows */
} Scan;

static void scan_clear(Scan *scan)
{
	g_free(scan->error);
	g_free(scan->previous);
	*scan = (Scan){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static void replace(char **text, const char *with)
{
	g_free(*text);
	*text = g_strdup(with);
}

static bool comes_before(const char *line, const char *word, const char *limit)
{
	const char *found = strstr(line, word);

	return found && found < limit;
}

static bool is_error(const char *line)
{
	const char *word = strcasestr(line, "error:");

	/* A warning may quote the word, or a line of source that holds it. */
	if (line[strspn(line, " 0123456789")] == '|')
		return false;
	if (word && word[strlen("error:")] != ':')
		return !comes_before(line, "warning:", word) && !comes_before(line, "note:", word);
	return strstr(line, "undefined reference") || strstr(line, "multiple definition of") ||
	       g_str_has_prefix(line, "error[E") || g_str_has_prefix(line, "CMake Error");
}

static void read_line(Scan *scan, const char *line)
{
	bool is_from_make = strstr(line, "make") && strstr(line, ": *** ");
	bool is_far = ++scan->lines_since_error > MOST_LINES_BETWEEN;

	if (g_str_has_suffix(line, "(ignored)")) {
		replace(&scan->error, NULL);
	} else if (is_from_make) {
		/* "*** [target] Error 1" follows a job's words; all else is make's own. */
		bool has_own_words = !strstr(line, "*** [") || !scan->previous;

		if (!scan->error || is_far)
			replace(&scan->error, has_own_words ? line : scan->previous);
		scan->is_settled = true;
	} else if (g_str_has_prefix(line, "FAILED: ") && !scan->awaits_error) {
		replace(&scan->error, line);
		scan->awaits_error = true;
	} else if (is_error(line)) {
		if (!scan->error || is_far || scan->awaits_error)
			replace(&scan->error, line);
		scan->lines_since_error = 0;
		scan->is_settled = scan->awaits_error;
	}
	replace(&scan->previous, line);
}

char *build_first_error(const char *log_path, const char *mark)
{
	FILE *log = fopen(log_path, "re");
	g_auto(Scan) scan = {0};
	char line[LONGEST_LINE];

	if (!log)
		return NULL;
	while (fgets(line, sizeof line, log)) {
		if (g_str_has_prefix(line, mark))
			scan_clear(&scan);
		else if (!scan.is_settled && *g_strchomp(line))
			read_line(&scan, line);
	}
	fclose(log);
	return g_strdup(scan.error ? scan.error : scan.previous);
}
