/*
 * Times src/repo against git on generated repositories of LLVM's size, for tests/bench/scale.
 * Usage: repo FOLDER [DIVISOR]. The folder is kept, so that a second call generates nothing.
 */
#include "repo/checkout.h"
#include "repo/history.h"
#include "sys/file.h"
#include "sys/process.h"

#include <stdio.h>
#include <unistd.h>

enum { COMMITS = 500000, RANGE = 5000, FILES = 150000, FILES_A_FOLDER = 12, FOLDERS_A_FOLDER = 25 };
enum { CHANGES = 60, FILES_A_CHANGE = 4, STEP = 5, ROUNDS = 11 };

#define GIT(folder, ...) ((const char *const[]){"git", "-C", folder, __VA_ARGS__, NULL})

static GError *error;

static void require(bool ok)
{
	if (ok)
		return;
	fprintf(stderr, "%s\n", error ? error->message : "a result is wrong");
	exit(2);
}

static void run(const char *const *argv, GBytes *input)
{
	g_autofree char *output = command_capture(&(Command){.argv = argv, .input = input}, &error);

	require(output != NULL);
}

static void add_commit(GString *stream, unsigned number)
{
	g_string_append_printf(stream,
			       "commit refs/heads/main\ncommitter A <a@example.org> %u +0000\n"
			       "data <<END\nChange %u\nEND\n",
			       1000000000 + number * 60, number);
}

static void add_file(GString *stream, unsigned file, unsigned version)
{
	unsigned folder = file / FILES_A_FOLDER, parent = folder / FOLDERS_A_FOLDER;

	g_string_append_printf(stream, "M 644 inline d%u/d%u/d%u/f%u.c\ndata <<END\n%u %u\nEND\n",
			       parent / FOLDERS_A_FOLDER, parent, folder, file, file, version);
}

static void write_long_history(GString *stream, unsigned divisor)
{
	for (unsigned i = 0; i < COMMITS / divisor; i++)
		add_commit(stream, i);
}

static void write_wide_history(GString *stream, unsigned divisor)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned files = FILES / divisor;

	add_commit(stream, 0);
	for (unsigned file = 0; file < files; file++)
		add_file(stream, file, 0);
	for (unsigned i = 1; i <= CHANGES; i++) {
		add_commit(stream, i);
		for (int j = 0; j < FILES_A_CHANGE; j++)
			add_file(stream, g_rand_int(random) % files, i);
	}
}

static Mirror *generate(const char *name, void (*write_history)(GString *, unsigned),
			unsigned divisor)
{
	g_autofree char *path = g_canonicalize_filename(name, NULL);

	if (access(path, F_OK) != 0) {
		GString *stream = g_string_new(NULL);

		write_history(stream, divisor);

		g_autoptr(GBytes) input = g_string_free_to_bytes(stream);
		run(GIT(".", "init", "-b", "main", "new"), NULL);
		run(GIT("new", "fast-import"), input);
		require(file_rename("new", path, &error));
	}

	Mirror *mirror = mirror_open("state", path, &error);
	require(mirror && mirror_fetch(mirror, &error));
	return mirror;
}

static char *commit_before_tip(Mirror *mirror, unsigned count)
{
	g_autofree char *revision = g_strdup_printf("main~%u", count);
	char *id = mirror_resolve(mirror, revision, &error);

	require(id != NULL);
	return id;
}

/* As a worker does it: with a mirror that has nothing cached. */
static Mirror *reopen(const char *name)
{
	g_autofree char *path = g_canonicalize_filename(name, NULL);
	Mirror *mirror = mirror_open_existing("state", path, &error);

	require(mirror != NULL);
	return mirror;
}

static int compare_seconds(const void *one, const void *other)
{
	double first = *(const double *)one, second = *(const double *)other;

	return (first > second) - (first < second);
}

static void print_medians(const char *what, double *ours, double *gits)
{
	qsort(ours, ROUNDS, sizeof *ours, compare_seconds);
	qsort(gits, ROUNDS, sizeof *gits, compare_seconds);
	printf("[\"%s\", %f, %f]\n", what, ours[ROUNDS / 2], gits[ROUNDS / 2]);
}

static double time_git(const char *const *argv)
{
	g_autoptr(GTimer) timer = g_timer_new();
	int status = -1;

	require(g_spawn_sync(NULL, (char **)argv, NULL,
			     G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
				     G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
			     NULL, NULL, NULL, NULL, &status, &error) &&
		status == 0);
	return g_timer_elapsed(timer, NULL);
}

static void time_listing(unsigned divisor)
{
	g_autoptr(Mirror) generated = generate("long", write_long_history, divisor);
	g_autofree char *bad = commit_before_tip(generated, 0);
	g_autofree char *good = commit_before_tip(generated, RANGE / divisor);
	g_autofree char *what =
		g_strdup_printf("listing %u of %u commits", RANGE / divisor, COMMITS / divisor);
	double ours[ROUNDS], gits[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		g_autoptr(GTimer) timer = g_timer_new();
		g_autoptr(Mirror) mirror = reopen("long");
		g_autoptr(GArray) line = history_list(mirror, good, bad, &error);

		ours[i] = g_timer_elapsed(timer, NULL);
		require(line && line->len == RANGE / divisor + 1);
		gits[i] = time_git(GIT("long", "rev-list", "--first-parent", bad, "--not", good));
	}
	print_medians(what, ours, gits);
}

static void time_switching(unsigned divisor)
{
	g_autoptr(Mirror) generated = generate("wide", write_wide_history, divisor);
	g_autofree char *what = g_strdup_printf("switching %u files", FILES / divisor);
	double ours[ROUNDS + 1], gits[ROUNDS + 1];

	/* The first round makes the checkouts, and does not count. */
	for (unsigned i = 0; i <= ROUNDS; i++) {
		g_autofree char *commit = commit_before_tip(generated, i * STEP);
		g_autoptr(GTimer) timer = g_timer_new();
		g_autoptr(Mirror) mirror = reopen("wide");

		require(checkout_switch(mirror, "checkout", commit, true, &error));
		ours[i] = g_timer_elapsed(timer, NULL);
		gits[i] = time_git(GIT("wide", "checkout", "--quiet", "--force", commit));
	}
	print_medians(what, ours + 1, gits + 1);
}

int main(int argc, char **argv)
{
	guint64 divisor = 1;

	if (argc < 2 || argc > 3 ||
	    (argc == 3 && !g_ascii_string_to_unsigned(argv[2], 10, 1, RANGE, &divisor, NULL))) {
		fprintf(stderr, "usage: %s FOLDER [DIVISOR]\n", argv[0]);
		return 2;
	}
	require(file_make_folder(argv[1], &error) &&
		(chdir(argv[1]) == 0 || error_set_errno(&error, "cannot enter %s", argv[1])));
	time_listing(divisor);
	time_switching(divisor);
	return 0;
}
