#include "board/agents.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define NATIVE_AGENT "bisect-agent"

static bool holds_agents(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, NATIVE_AGENT, NULL);

	return access(path, X_OK) == 0;
}

/* Where AGENT_FOLDER is, if the installation as a whole has moved BINARY_FOLDER to `here`. */
static char *relocated_folder(const char *here)
{
	g_autofree char *binaries = g_canonicalize_filename(BINARY_FOLDER, "/");
	g_autofree char *agents = g_canonicalize_filename(AGENT_FOLDER, "/");
	g_auto(GStrv) from = g_strsplit(binaries, "/", -1), to = g_strsplit(agents, "/", -1);
	GString *path = g_string_new(here);
	size_t common = 0;

	while (from[common] && g_strcmp0(from[common], to[common]) == 0)
		common++;
	for (char **part = from + common; *part; part++)
		g_string_append(path, "/..");
	for (char **part = to + common; *part; part++)
		g_string_append_printf(path, "/%s", *part);
	return g_string_free(path, FALSE);
}

static char *agents_folder(void)
{
	const char *chosen = g_getenv("BISECT_AGENTS");

	if (chosen && *chosen)
		return g_canonicalize_filename(chosen, NULL);
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *here = g_path_get_dirname(program ? program : BINARY_FOLDER "/bisect");
	if (holds_agents(here))
		return g_steal_pointer(&here);
	g_autofree char *relocated = relocated_folder(here);
	return g_canonicalize_filename(holds_agents(relocated) ? relocated : AGENT_FOLDER, "/");
}

char *agents_find(const char *architecture, GError **error)
{
	g_autofree char *folder = agents_folder();
	struct utsname system;

	uname(&system);
	if (!architecture || g_str_equal(architecture, system.machine)) {
		if (holds_agents(folder))
			return g_build_filename(folder, NATIVE_AGENT, NULL);
		error_set(error,
			  "%s/" NATIVE_AGENT " is missing; install bisect again, or name the "
			  "agents' folder in BISECT_AGENTS",
			  folder);
		return NULL;
	}
	/* Triplets say "arm" where uname says "armv7l". */
	if (g_str_has_prefix(architecture, "armv"))
		architecture = "arm";
	g_autofree char *path = g_strdup_printf("%s/" NATIVE_AGENT "-%s", folder, architecture);
	if (!strchr(architecture, '/') && access(path, R_OK) == 0)
		return g_steal_pointer(&path);
	error_set(error,
		  "there is no agent for %s (%s); install a cross compiler for it and "
		  "configure with --with-agents=TRIPLET",
		  architecture, path);
	return NULL;
}
