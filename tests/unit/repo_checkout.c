#include "repo/checkout.h"
#include "support/repository.h"
#include "support/unit.h"

static void switch_to(Mirror *mirror, const char *folder, const char *revision)
{
	g_autoptr(GError) error = NULL;

	checkout_switch(mirror, scratch_path(folder), repository_id(mirror, revision), true,
			&error);
	assert_no_error(error);
}

/* Compares with git's own checkout, and asks git for its opinion. */
static void assert_same_as_git(const char *repository, const char *folder, const char *revision)
{
	g_autofree char *script = g_strdup_printf(
		"git switch -q --detach %s; diff -r --no-dereference -x .git . ../%s\n"
		"cd ../%s; test -z \"$(git --no-optional-locks status --porcelain)\"\n"
		"test $(git rev-parse HEAD) = $(git rev-parse %s)",
		revision, folder, folder, revision);

	repository_script(repository, script);
}

TEST(every_switch_gives_the_files_that_git_gives)
{
	static const char *const route[] = {"a", "b", "c", "d", "a", "c",
					    "b", "d", "b", "a", "d", "c"};

	repository_script(
		"kinds",
		"mkdir -p deep/er x.d; echo 1 >deep/er/file; echo 1 >x; echo 1 >'[a]*'; echo 1 "
		">'!not'\n"
		"echo 1 >x.d/y; echo 1 >x-; commit a\n"
		"rm x; mkdir x; echo 2 >x/inner; chmod +x deep/er/file; echo 2 >'[a]*'; commit b\n"
		"rm -r x deep; ln -s x.d x; echo 3 >deep; echo 3 >'!not'; echo 3 >'#a b'; commit "
		"c\n"
		"rm x deep; mkdir deep; ln -s ../x- deep/er; git mv x.d X.d; echo 4 >x-; commit d");
	g_autoptr(Mirror) mirror = repository_mirror("kinds");

	for (size_t i = 0; i < G_N_ELEMENTS(route); i++) {
		switch_to(mirror, "kinds-out", route[i]);
		assert_same_as_git("kinds", "kinds-out", route[i]);
	}
}

/* Names that sort around "/", as files, links and folders in turn. */
static void append_random_change(GString *script, GRand *random)
{
	static const char *const names[] = {"a", "a-", "a.b", "a0"};
	static const char *const makers[] = {"echo %d >$p", "echo %d >$p; chmod +x $p",
					     "ln -s %d $p", ": %d"};
	g_autoptr(GString) maker = g_string_new(makers[g_rand_int_range(random, 0, 4)]);
	g_autofree char *number = g_strdup_printf("%u", g_rand_int(random));

	g_string_append(script, "p=.\n");
	for (int depth = g_rand_int_range(random, 1, 4); depth > 0; depth--)
		g_string_append_printf(script, "[ -d $p ] || { rm -f $p; mkdir $p; }; p=$p/%s\n",
				       names[g_rand_int_range(random, 0, G_N_ELEMENTS(names))]);
	g_string_replace(maker, "%d", number, 0);
	g_string_append_printf(script, "rm -rf $p; %s\n", maker->str);
}

TEST(random_switches_give_the_files_that_git_gives)
{
	enum { COMMITS = 60, SWITCHES = 100, SEED = 1 };
	g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
	g_autoptr(GString) script = g_string_new(NULL);
	int at = COMMITS / 2;

	for (int i = 0; i < COMMITS; i++) {
		append_random_change(script, random);
		g_string_append_printf(script, "commit c%d\n", i);
	}
	g_string_append(script, "git clean -qfd");
	repository_script("random", script->str);

	g_autoptr(Mirror) mirror = repository_mirror("random");
	for (int i = 0; i < SWITCHES; i++) {
		at = (at + COMMITS + g_rand_int_range(random, -3, 5)) % COMMITS;

		g_autofree char *revision = g_strdup_printf("c%d", at);
		switch_to(mirror, "random-out", revision);
		assert_same_as_git("random", "random-out", revision);
	}
}

TEST(a_switch_keeps_times_and_undoes_edits)
{
	repository_script("times", "for f in same edited removed changed; do echo 1 >$f; done\n"
				   "commit a; echo 2 >changed; commit b");
	g_autoptr(Mirror) mirror = repository_mirror("times");

	switch_to(mirror, "times-out", "a");
	scratch_shell(
		"cd times-out; stat -c %y same >../time; echo 9 >edited; rm removed; touch object");
	switch_to(mirror, "times-out", "b");
	scratch_shell("cd times-out; stat -c %y same | cmp - ../time && rm object");
	assert_same_as_git("times", "times-out", "b");
}

TEST(a_checkout_that_a_build_damaged_is_repaired)
{
	static const char *const damages[] = {
		"rm -rf .git",           "echo junk >.git/index",
		"touch .git/index.lock", "echo 9 >kept; git commit -q -a -m local",
		"git rm -q kept",
	};

	repository_script("damage", "echo 1 >kept; commit a; echo 2 >added; commit b");
	g_autoptr(Mirror) mirror = repository_mirror("damage");

	for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
		switch_to(mirror, "damage-out", "a");
		repository_script("damage-out", damages[i]);
		switch_to(mirror, "damage-out", "b");
		assert_same_as_git("damage", "damage-out", "b");
	}
}

TEST(cleaning_removes_ignored_files_and_follows_no_link)
{
	repository_script("clean", "mkdir src; echo '*.o' >.gitignore; touch src/a.c; commit a");
	g_autoptr(Mirror) mirror = repository_mirror("clean");
	const char *folder = scratch_path("clean-out");

	switch_to(mirror, "clean-out", "a");
	assert_true(checkout_is_clean(folder));
	scratch_shell("cd clean-out; touch src/a.o; ln -s ../clean link; mkdir -p empty/er");
	assert_false(checkout_is_clean(folder));
	assert_true(checkout_clean(folder, NULL));
	assert_same_as_git("clean", "clean-out", "a");
}

TEST(submodules_come_move_and_go)
{
	repository_script("inner", "echo inner >file; commit i");
	repository_script("library", "git -c protocol.file.allow=always submodule -q add ../inner\n"
				     "echo 1 >value; commit l1; echo 2 >value; commit l2");
	repository_script(
		"super",
		"commit none; git -c protocol.file.allow=always submodule -q add ../library lib\n"
		"commit new; git -C lib switch -q --detach l1; commit old\n"
		"git update-index --cacheinfo 160000,$(printf %040d 1),lib\n"
		"git commit -q -m lost; git tag lost; git clone -q --bare . ../super.git\n"
		"git -C ../super.git remote remove origin");
	g_autoptr(Mirror) mirror = repository_mirror("super.git");
	g_autoptr(GError) error = NULL;

	switch_to(mirror, "super-out", "new");
	assert_file("super-out/lib/value", "2\n");
	assert_file("super-out/lib/inner/file", "inner\n");
	switch_to(mirror, "super-out", "old");
	assert_file("super-out/lib/value", "1\n");
	switch_to(mirror, "super-out", "none");
	scratch_shell("test ! -e super-out/lib");

	assert_false(checkout_switch(mirror, scratch_path("super-out"),
				     repository_id(mirror, "lost"), true, &error));
	assert_true(error_is(error, ERROR_FAILED));
	assert_contains(error->message, "submodule lib");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_switch_gives_the_files_that_git_gives),
		cmocka_unit_test(random_switches_give_the_files_that_git_gives),
		cmocka_unit_test(a_switch_keeps_times_and_undoes_edits),
		cmocka_unit_test(a_checkout_that_a_build_damaged_is_repaired),
		cmocka_unit_test(cleaning_removes_ignored_files_and_follows_no_link),
		cmocka_unit_test(submodules_come_move_and_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
