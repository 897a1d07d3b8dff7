#include "sys/sandbox.h"

#include "sys/process.h"

#include <stdlib.h>
#include <string.h>

/* bubblewrap takes 9,000 arguments. */
enum { MOST_WORDS = 8900, CHECK_SECONDS = 60 };

struct Sandbox {
	const SandboxPaths *paths;
	GPtrArray *words, *shown;
};

/* Not all of /etc, where services keep their secrets. /sys tells the agent about the processor. */
static const char *const system_paths[] = {
	"/usr",
	"/bin",
	"/sbin",
	"/lib",
	"/lib32",
	"/lib64",
	"/libx32",
	"/etc/alternatives",
	"/etc/ld.so.cache",
	"/etc/ld.so.conf",
	"/etc/ld.so.conf.d",
	"/etc/localtime",
	"/etc/os-release",
	"/etc/passwd",
	"/etc/group",
	"/sys",
};

static void add(GPtrArray *words, const char *const *more)
{
	for (; *more; more++)
		g_ptr_array_add(words, g_strdup(*more));
}

/* What follows `folder` in a path that is that folder or lies in it; else NULL. */
static const char *within(const char *folder, const char *path)
{
	size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);

	return strncmp(path, folder, length) == 0 && strchr("/", path[length]) ? path + length
									       : NULL;
}

/* Through links, a hidden file may appear under another name than its own. */
static void cover_hidden(Sandbox *sandbox, const char *path)
{
	g_autofree char *shown = realpath(path, NULL);

	for (char **hidden = sandbox->paths->hidden; shown && *hidden; hidden++) {
		g_autofree char *real = realpath(*hidden, NULL);
		const char *rest = real ? within(shown, real) : NULL;
		g_autofree char *target = rest ? g_strconcat(path, rest, NULL) : NULL;

		if (target && g_file_test(real, G_FILE_TEST_IS_DIR))
			add(sandbox->words, ARGUMENTS("--tmpfs", target));
		else if (target)
			add(sandbox->words, ARGUMENTS("--ro-bind", "/dev/null", target));
	}
}

static void show(Sandbox *sandbox, const char *path)
{
	for (unsigned i = 0; i < sandbox->shown->len; i++)
		if (within(sandbox->shown->pdata[i], path))
			return;
	g_ptr_array_add(sandbox->shown, g_strdup(path));
	sandbox_mount(sandbox, path, path, false);
	cover_hidden(sandbox, path);
}

void sandbox_mount(Sandbox *sandbox, const char *folder, const char *target, bool is_writable)
{
	add(sandbox->words, ARGUMENTS(is_writable ? "--bind" : "--ro-bind", folder, target));
}

Sandbox *sandbox_new(const SandboxPaths *paths)
{
	Sandbox *sandbox = g_new(Sandbox, 1);

	*sandbox = (Sandbox){paths, g_ptr_array_new_with_free_func(g_free),
			     g_ptr_array_new_with_free_func(g_free)};
	add(sandbox->words, ARGUMENTS("bwrap", "--unshare-all", "--unshare-user", "--cap-drop",
				      "ALL", "--new-session", "--die-with-parent", "--proc",
				      "/proc", "--dev", "/dev", "--tmpfs", "/tmp"));
	for (size_t i = 0; i < G_N_ELEMENTS(system_paths); i++) {
		const char *path = system_paths[i];
		g_autofree char *link = g_file_read_link(path, NULL);

		if (link) {
			add(sandbox->words, ARGUMENTS("--symlink", link, path));
			g_ptr_array_add(sandbox->shown, g_strdup(path));
		} else if (g_file_test(path, G_FILE_TEST_EXISTS)) {
			show(sandbox, path);
		}
	}
	for (char **path = paths->readable; *path; path++)
		show(sandbox, *path);
	if (paths->folder)
		sandbox_mount(sandbox, paths->folder, paths->target, false);
	return sandbox;
}

void sandbox_free(Sandbox *sandbox)
{
	if (!sandbox)
		return;
	g_ptr_array_unref(sandbox->words);
	g_ptr_array_unref(sandbox->shown);
	g_free(sandbox);
}

char **sandbox_command(const Sandbox *sandbox, const char *folder, const char *const *argv,
		       GError **error)
{
	if (sandbox->words->len > MOST_WORDS) {
		error_set(error, "there are too many sources to show each to a confined command; "
				 "list their folder under \"readable\" in \"reviews\"");
		return NULL;
	}

	GPtrArray *words = g_ptr_array_new();
	for (unsigned i = 0; i < sandbox->words->len; i++)
		add(words, ARGUMENTS(sandbox->words->pdata[i]));
	add(words, ARGUMENTS("--chdir", folder, "--"));
	add(words, argv);
	g_ptr_array_add(words, NULL);
	return (char **)g_ptr_array_free(words, FALSE);
}

char **sandbox_environment(void)
{
	g_auto(GStrv) names = g_listenv();
	g_autoptr(GStrvBuilder) changes = g_strv_builder_new();

	for (char **name = names; *name; name++)
		if (!g_strv_contains(ARGUMENTS("PATH", "LANG", "TZ"), *name) &&
		    !g_str_has_prefix(*name, "LC_"))
			g_strv_builder_add(changes, *name);
	g_strv_builder_add(changes, "HOME=/tmp");
	return g_strv_builder_end(changes);
}

bool sandbox_check(const SandboxPaths *paths, GError **error)
{
	g_autoptr(Sandbox) sandbox = sandbox_new(paths);
	g_auto(GStrv) argv = sandbox_command(sandbox, "/", ARGUMENTS("true"), error);
	g_auto(GStrv) environment = sandbox_environment();
	const Command command = {.argv = (const char *const *)argv,
				 .env = (const char *const *)environment,
				 .time_limit = CHECK_SECONDS};
	g_autofree char *output = argv ? command_capture(&command, error) : NULL;

	return output || error_prefix(error, "bubblewrap does not work here");
}
