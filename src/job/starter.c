#include "job/starter.h"

#include "job/value.h"
#include "sys/file.h"

#define MAKE "make -j\"$(nproc)\""
/* A makefile may set any variable for flags, and seldom fails to use $(CC). */
#define MAKE_WITH_FLAGS                                                                            \
	MAKE " ${BISECT_CFLAGS:+"                                                                  \
	     "CC=\"${CC:-cc} $BISECT_CFLAGS $BISECT_LDFLAGS\" "                                    \
	     "CXX=\"${CXX:-c++} $BISECT_CFLAGS $BISECT_LDFLAGS\"}"
/* Not CFLAGS, which would take the place of configure's -O2. */
#define PASS_FLAGS "CPPFLAGS=\"$CPPFLAGS $BISECT_CFLAGS\" LDFLAGS=\"$LDFLAGS $BISECT_LDFLAGS\" "
#define CONFIGURE PASS_FLAGS "./configure --prefix=\"$BISECT_PREFIX\" && " MAKE " && make install"
#define CMAKE(options)                                                                             \
	"CFLAGS=\"$CFLAGS $BISECT_CFLAGS\" CXXFLAGS=\"$CXXFLAGS $BISECT_CFLAGS\" "                 \
	"LDFLAGS=\"$LDFLAGS $BISECT_LDFLAGS\" "                                                    \
	"cmake -B ../build -DCMAKE_BUILD_TYPE=Release " options                                    \
	" && cmake --build ../build -j\"$(nproc)\""
#define MESON                                                                                      \
	"{ [ -e ../build/build.ninja ] || " PASS_FLAGS "meson setup ../build --buildtype=release " \
	"--prefix=\"$BISECT_PREFIX\" --libdir=lib; }"
#define COPY_PROGRAMS(where)                                                                       \
	" && mkdir -p \"$BISECT_PREFIX/bin\" && find " where                                       \
	" -xtype f -executable -exec cp {} \"$BISECT_PREFIX/bin\" \\;"

typedef struct {
	const char *name;
	const char *files[4];
	const char *build;
	/* For a project in whose files `install_rule` is not found. */
	const char *install_rule, *build_and_copy;
	const char *program; /* its first group is the name of a program that is built */
} BuildSystem;

/* The first whose file is in the repository wins. The last is also the default. */
static const BuildSystem systems[] = {
	{"CMake",
	 {"CMakeLists.txt"},
	 CMAKE("-DCMAKE_INSTALL_PREFIX=\"$BISECT_PREFIX\" "
	       "-DCMAKE_INSTALL_LIBDIR=lib") " && cmake --install ../build",
	 "(?i)^\\s*install\\s*\\(",
	 CMAKE("-DCMAKE_SKIP_RPATH=ON") COPY_PROGRAMS("../build -name CMakeFiles -prune -o"),
	 "(?i)^\\s*add_executable\\s*\\(\\s*([\\w.+-]+)"},
	{"Meson",
	 {"meson.build"},
	 MESON " && meson install -C ../build",
	 "\\binstall\\s*:\\s*(?!\\s|false)",
	 MESON " && meson compile -C ../build" COPY_PROGRAMS("../build -name 'meson-*' -prune -o"),
	 "\\bexecutable\\s*\\(\\s*'([\\w.+-]+)'"},
	/* cargo install would ignore Cargo.lock, and refuses a workspace. */
	{"Cargo",
	 {"Cargo.toml"},
	 "CARGO_PROFILE_RELEASE_STRIP=false cargo build --release --workspace "
	 "--target-dir ../build" COPY_PROGRAMS("../build/release -maxdepth 1"),
	 .program =
		 "(?s)^\\[(?:\\[bin\\]|package(?!.*^\\[\\[bin))\\].*?^name\\s*=\\s*\"([\\w-]+)\""},
	{"Autotools", {"configure.ac"}, "{ [ -e configure ] || autoreconf -i; } && " CONFIGURE},
	{"configure", {"configure"}, CONFIGURE},
	{"Make",
	 {"GNUmakefile", "makefile", "Makefile"},
	 MAKE_WITH_FLAGS " && make install PREFIX=\"$BISECT_PREFIX\" prefix=\"$BISECT_PREFIX\"",
	 "^([^\\s#:=][^#:=\\n]* )?install( [^#:=\\n]*)?:(?!=)",
	 MAKE_WITH_FLAGS COPY_PROGRAMS(". -name .git -prune -o")},
};

static bool holds(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);

	return g_path_is_absolute(folder) && g_file_test(path, G_FILE_TEST_EXISTS);
}

static const BuildSystem *find_system(const char *repo)
{
	for (size_t i = 0; i < G_N_ELEMENTS(systems); i++)
		for (const char *const *file = systems[i].files; *file; file++)
			if (holds(repo, *file))
				return &systems[i];
	return NULL;
}

const char *starter_build_system(const char *repo)
{
	const BuildSystem *system = find_system(repo);

	return system ? system->name : NULL;
}

/* The first group of the first match in the system's files, down to `depth` folders. */
static char *search(const BuildSystem *system, const char *pattern, const char *folder, int depth)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_auto(GStrv) names = depth > 0 ? file_list(folder, NULL) : NULL;
	char *found = NULL;

	for (const char *const *file = system->files; *file && !found; file++) {
		g_autofree char *path = g_build_filename(folder, *file, NULL), *text = NULL;
		g_autoptr(GMatchInfo) match = NULL;

		if (g_file_get_contents(path, &text, NULL, NULL) &&
		    g_regex_match(regex, text, 0, &match))
			found = g_match_info_fetch(match, g_regex_get_capture_count(regex));
	}
	for (char **name = names; name && *name && !found; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (**name != '.' && g_file_test(path, G_FILE_TEST_IS_DIR))
			found = search(system, pattern, path, depth - 1);
	}
	return found;
}

static bool lacks_install_rule(const BuildSystem *system, const char *repo)
{
	/* Only the top makefile's rules can be asked for. */
	int depth = system && system->program ? 2 : 0;
	g_autofree char *rule = system && system->install_rule
					? search(system, system->install_rule, repo, depth)
					: g_strdup("");
	return !rule;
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
	const BuildSystem *system = find_system(starter->repo);
	bool copies = lacks_install_rule(system, starter->repo);
	g_autofree char *built = system && system->program
					 ? search(system, system->program, starter->repo, 2)
					 : NULL;
	g_autofree char *program = g_strconcat("bin/", built ? built : project, NULL);

	if (!system)
		system = &systems[G_N_ELEMENTS(systems) - 1];
	g_autoptr(json_t) component = json_pack(
		"{s:s, s:s, s:s, s:s*, s:s}", "comment",
		"build runs in a private checkout and installs into $BISECT_PREFIX. "
		"$BISECT_CFLAGS and $BISECT_LDFLAGS are empty, except in experiments on a culprit.",
		"name", project, "repo", repo, "branch", starter->branch, "build",
		copies ? system->build_and_copy : system->build);
	g_autoptr(json_t) benchmark = json_pack(
		"{s:s, s:s, s:s, s:s, s:{s:s}}", "comment",
		"build runs in an empty folder. run starts in a copy of that, and must find all of "
		"its code there, with symbols. It must do the same work every time: a fixed input "
		"and number of rounds, not a fixed time (or else give the key work). It must exit "
		"with 0, read no terminal, and should keep a processor busy for a second or more.",
		"name", project, "build", "cp -R \"$BISECT_PREFIX\"/. .", "run",
		starter->run ? starter->run : program, "run_env", "LD_LIBRARY_PATH",
		copies ? "bin" : "lib");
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
