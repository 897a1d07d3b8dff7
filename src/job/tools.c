#include "job/tools.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

/* Build systems run these without being told to. */
#define DEFAULT_TOOLS "cc c++ as ld"

static char *find_tool(const char *word)
{
	bool is_installed = g_str_has_prefix(word, "/usr/") || g_str_has_prefix(word, "/opt/");

	return *word && (is_installed || !strchr(word, '/')) ? g_find_program_in_path(word) : NULL;
}

/* Without the path, as cron's PATH and a user's reach one program by different links. */
static void add_tools(GString *stamp, const char *text)
{
	g_auto(GStrv) words = g_strsplit_set(text, " \t\n;&|<>(){}`'\"=:", -1);

	for (char **word = words; *word; word++) {
		g_autofree char *path = find_tool(*word);
		struct stat status;

		if (path && stat(path, &status) == 0)
			g_string_append_printf(stamp, "%s %jd %jd\n", *word,
					       (intmax_t)status.st_size, (intmax_t)status.st_mtime);
	}
}

char *tools_stamp(const Job *job, const JobBuild *build)
{
	GString *stamp = g_string_new(NULL);

	add_tools(stamp, DEFAULT_TOOLS);
	add_tools(stamp, build->command);
	for (char **setting = job->env; *setting; setting++)
		add_tools(stamp, *setting);
	for (char **setting = build->env; *setting; setting++)
		add_tools(stamp, *setting);
	return g_string_free(stamp, FALSE);
}
