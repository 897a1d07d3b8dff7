#include "job/starter.h"

#include "job/value.h"

#define MAKE_INSTALL "make -j\"$(nproc)\" && make install"
#define CONFIGURE "./configure --prefix=\"$BISECT_PREFIX\""

/* The first whose file is in the repository wins. The last is also the default. */
static const struct {
	const char *file, *build;
} systems[] = {
	{"CMakeLists.txt",
	 "cmake -B ../build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=\"$BISECT_PREFIX\" "
	 "-DCMAKE_INSTALL_LIBDIR=lib && cmake --build ../build -j\"$(nproc)\" && "
	 "cmake --install ../build"},
	{"meson.build", "{ [ -e ../build/build.ninja ] || meson setup ../build --buildtype=release "
			"--prefix=\"$BISECT_PREFIX\" --libdir=lib; } && meson install -C ../build"},
	{"Cargo.toml", "CARGO_PROFILE_RELEASE_STRIP=false cargo install --path . --no-track "
		       "--root \"$BISECT_PREFIX\""},
	{"configure.ac",
	 "{ [ -e configure ] || autoreconf -i; } && " CONFIGURE " && " MAKE_INSTALL},
	{"configure", CONFIGURE " && " MAKE_INSTALL},
	{"Makefile", MAKE_INSTALL " PREFIX=\"$BISECT_PREFIX\" prefix=\"$BISECT_PREFIX\""},
};

static bool holds(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_path_is_absolute(folder) && g_file_test(path, G_FILE_TEST_EXISTS);
}

static const char *guess_build(const char *repo)
{
	size_t i = 0;

	while (i + 1 < G_N_ELEMENTS(systems) && !holds(repo, systems[i].file))
		i++;
	return systems[i].build;
}

static char *guess_name(const char *repo)
{
	g_autofree char *base = g_path_get_basename(repo);
	char *name = strchr(base, ':') ? strrchr(base, ':') + 1 : base;

	if (g_str_has_suffix(name, ".git"))
		name[strlen(name) - strlen(".git")] = '\0';
	g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._", '-');
	name += strspn(name, ".-");
	return g_strndup(*name ? name : "project", 100);
}

/* Relative where the two are close, so that they can be moved together. */
static char *spell_repo(const char *repo, const char *folder)
{
	g_autofree char *parent = g_path_get_dirname(folder);
	g_autofree char *repo_parent = g_path_get_dirname(repo);

	if (g_str_equal(repo, folder))
		return g_strdup(".");
	if (g_str_equal(repo, parent))
		return g_strdup("..");
	if (g_str_equal(repo_parent, folder))
		return g_strconcat(".", strrchr(repo, '/'), NULL);
	if (g_str_equal(repo_parent, parent))
		return g_strconcat("..", strrchr(repo, '/'), NULL);
	return g_strdup(repo);
}

static bool check(const char *what, const char *text, const char *(*checker)(const char *),
		  GError **error)
{
	if (!text)
		return true;
	if (!*text || !g_utf8_validate(text, -1, NULL))
		return error_set(error, "%s must be UTF-8 text, and not empty", what);
	return !checker || !checker(text) || error_set(error, "%s %s", what, checker(text));
}

char *starter_make(const Starter *starter, GError **error)
{
	if (!check("the repository", starter->repo, value_check_repo, error) ||
	    !check("the name", starter->name, value_check_name, error) ||
	    !check("the branch", starter->branch, value_check_word, error) ||
	    !check("the command", starter->run, NULL, error))
		return NULL;

	g_autofree char *project = guess_name(starter->repo);
	g_autofree char *repo = spell_repo(starter->repo, starter->folder);
	g_autofree char *program = g_strconcat("bin/", project, NULL);
	g_autoptr(json_t) component =
		json_pack("{s:s, s:s, s:s, s:s*, s:s}", "comment",
			  "build runs in a private checkout and installs into $BISECT_PREFIX.",
			  "name", project, "repo", repo, "branch", starter->branch, "build",
			  guess_build(starter->repo));
	g_autoptr(json_t) benchmark = json_pack(
		"{s:s, s:s, s:s, s:s, s:{s:s}}", "comment",
		"build runs in an empty folder. run starts in a copy of that, and should keep a "
		"processor busy for a second or more.",
		"name", project, "build", "cp -R \"$BISECT_PREFIX\"/. .", "run",
		starter->run ? starter->run : program, "run_env", "LD_LIBRARY_PATH", "lib");
	g_autoptr(json_t) job =
		json_pack("{s:s, s:[O], s:[O]}", "name", starter->name ? starter->name : project,
			  "components", component, "benchmarks", benchmark);
	char *text = json_dumps(job, JSON_INDENT(2));
	char *line = g_strconcat(text, "\n", NULL);

	free(text);
	return line;
}

char *starter_find_checkout(const char *folder)
{
	g_autofree char *parent = g_path_get_dirname(folder);

	if (holds(folder, ".git"))
		return g_strdup(folder);
	return g_str_equal(parent, folder) ? NULL : starter_find_checkout(parent);
}
