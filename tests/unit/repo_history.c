/* Mirrors, revisions, ranges and what is shown of a commit. */
#include "repo/commit.h"
#include "repo/fix.h"
#include "repo/history.h"
#include "repo/series.h"
#include "support/repository.h"
#include "support/unit.h"

/* a - b - c - merge - d, with s1 - s2 from a to the merge; "apart" shares nothing. */
#define BRANCHES                                                                                   \
	"commit a; git branch side; commit b; commit c; git switch -q side; commit s1; commit "    \
	"s2\n"                                                                                     \
	"git switch -q --orphan lone; commit apart; git switch -q main\n"                          \
	"git merge -q --no-ff -m merge side; git tag merge; commit d"

static void assert_line(Mirror *mirror, const GArray *line, const char *expected)
{
	g_auto(GStrv) names = g_strsplit(expected, " ", -1);

	assert_int_equal(line->len, g_strv_length(names));
	for (guint i = 0; i < line->len; i++) {
		const HistoryEntry *entry = &g_array_index(line, HistoryEntry, i);

		assert_string_equal(entry->id, repository_id(mirror, names[i]));
		assert_int_equal(entry->is_merge, g_str_equal(names[i], "merge"));
	}
}

static void assert_range(Mirror *mirror, const char *good, const char *bad, const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) line = history_list(mirror, repository_id(mirror, good),
					      repository_id(mirror, bad), &error);

	if (line)
		assert_line(mirror, line, expected);
	else
		assert_contains(error->message, expected);
}

static void assert_fetch_fails(const char *url, const char *cause)
{
	g_autoptr(Mirror) mirror = mirror_open(scratch_path("state"), url, NULL);
	g_autoptr(GError) error = NULL;

	assert_false(mirror_fetch(mirror, &error));
	assert_contains(error->message, cause);
}

TEST(ranges_follow_first_parents_and_bad_ones_are_explained)
{
	repository_script("ranges", BRANCHES);
	g_autoptr(Mirror) mirror = repository_mirror("ranges");

	assert_range(mirror, "a", "d", "a b c merge d");
	assert_range(mirror, "s1", "d", "s1 s2 merge d");
	assert_range(mirror, "b", "b", "b");
	assert_range(mirror, "d", "b", "the range is reversed");
	assert_range(mirror, "apart", "d", "are unrelated");
	assert_range(mirror, "s2", "c", "they fork at");

	g_autoptr(GPtrArray) merged = history_list_merged(mirror, repository_id(mirror, "merge"),
							  repository_id(mirror, "c"), NULL);
	assert_int_equal(merged->len, 1);
	assert_line(mirror, merged->pdata[0], "a s1 s2");

	g_autofree char *root = history_step_back(mirror, repository_id(mirror, "d"), 99, NULL);
	assert_string_equal(root, repository_id(mirror, "a"));
}

TEST(revisions_are_spelled_as_git_spells_them)
{
	static const char *const spellings[][2] = {
		{"HEAD", "d"},    {"@~2", "c"},       {"main^^2", "s2"}, {":/s1", "s1"},
		{"release", "b"}, {"side@{1}", "s1"}, {"d^{/b}", "b"},
	};
	static const char *const mistakes[][2] = {
		{"nothing", "has no commit, branch or tag"},
		{"a..d", "is a range"},
		{"--all", "has no commit"},
		{"d^{tree}", "has no commit"},
	};

	repository_script("spelling", BRANCHES "; git tag -a -m release release b");
	g_autoptr(Mirror) mirror = repository_mirror("spelling");
	g_autofree char *abbreviated = g_strndup(repository_id(mirror, "c"), 8);

	assert_string_equal(repository_id(mirror, abbreviated), repository_id(mirror, "c"));
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		assert_string_equal(repository_id(mirror, spellings[i][0]),
				    repository_id(mirror, spellings[i][1]));
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
		g_autoptr(GError) error = NULL;

		assert_null(mirror_resolve(mirror, mistakes[i][0], &error));
		assert_contains(error->message, mistakes[i][1]);
	}
}

TEST(a_remote_is_read_as_a_fresh_clone_would_read_it)
{
	repository_script("remote", BRANCHES "; git bundle create -q ../remote.bundle --all");
	g_autoptr(Mirror) mirror = repository_mirror("remote.bundle");

	assert_string_equal(repository_id(mirror, "HEAD~2"), repository_id(mirror, "c"));
	assert_string_equal(repository_id(mirror, "origin/side"), repository_id(mirror, "s2"));
}

TEST(a_force_push_is_followed_and_loses_no_commit)
{
	repository_script("forced", "commit a; git commit -q --allow-empty -m dropped");
	g_autoptr(Mirror) mirror = repository_mirror("forced");
	const char *dropped = repository_id(mirror, "main");

	repository_script("forced", "git reset -q --hard a; commit b");
	assert_true(mirror_fetch(mirror, NULL));
	scratch_shell("git -C state/mirrors/forced-*.git gc -q --prune=now");

	g_autoptr(Mirror) again = repository_mirror("forced");
	assert_string_equal(repository_id(again, "main"), repository_id(again, "b"));

	g_autofree char *fork = history_fork_point(again, dropped, repository_id(again, "b"), NULL);
	assert_string_equal(fork, repository_id(again, "a"));
}

TEST(the_original_is_not_touched)
{
	repository_script("untouched",
			  "commit a; git switch -q --detach; git commit -q --allow-empty "
			  "-m loose; echo x >dirty; find . -printf '%p %T@\\n' >../before");
	g_autoptr(Mirror) mirror = repository_mirror("untouched");

	assert_true(mirror_has_commit(mirror, repository_id(mirror, "HEAD")));
	repository_script("untouched", "find . -printf '%p %T@\\n' | cmp - ../before");
}

TEST(a_fetch_that_was_killed_does_not_block_the_next)
{
	repository_script("killed", "commit a");
	g_autoptr(Mirror) mirror = repository_mirror("killed");

	repository_script("killed", "commit b; cd ../state/mirrors/killed-*.git\n"
				    "touch bisect-updating refs/heads/main.lock");
	assert_true(mirror_fetch(mirror, NULL));
}

TEST(repositories_that_cannot_serve_are_refused)
{
	repository_script("whole",
			  "echo a >a; commit a; commit b; git config uploadpack.allowFilter true\n"
			  "git clone -q --depth 1 file://$PWD ../shallow\n"
			  "git clone -q --filter=blob:none -n file://$PWD ../partial\n"
			  "git init -q --object-format=sha256 ../long; mkdir inside");
	assert_fetch_fails(scratch_path("shallow"), "fetch --unshallow");
	assert_fetch_fails(scratch_path("partial"), "partial clone");
	assert_fetch_fails(scratch_path("long"), "SHA-256");
	assert_fetch_fails(scratch_path("whole/inside"), "not the top of one");
	assert_fetch_fails(scratch_path("missing"), "there is no repository");
}

TEST(authors_are_decoded_and_mapped_by_the_newest_mailmap)
{
	repository_script(
		"authors",
		"git -c i18n.commitEncoding=ISO-8859-1 commit -q --allow-empty "
		"-m \"$(printf 'caf\\351 \\033[2J')\"; git tag old\n"
		"printf '\\357\\273\\277New Name <new@example.org> <author@example.org>\\r\\n' "
		">.mailmap; commit new");
	g_autoptr(Mirror) mirror = repository_mirror("authors");

	repository_id(mirror, "new");
	g_autoptr(CommitDetails) details =
		commit_describe(mirror, repository_id(mirror, "old"), NULL);
	assert_string_equal(details->author_name, "New Name");
	assert_string_equal(details->author_email, "new@example.org");
	assert_contains(details->subject, "café");
	assert_null(strchr(details->subject, '\033'));
}

TEST(a_commit_is_shown_up_to_a_limit)
{
	repository_script("shown", "commit a; printf '\\0\\1' >binary; seq 100000 >long; commit b");
	g_autoptr(Mirror) mirror = repository_mirror("shown");
	g_autofree char *text =
		commit_show(mirror, repository_id(mirror, "b"), COMMIT_TEXT_LINES, NULL);
	g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);

	assert_contains(text, "Author: Test Author <author@example.org>");
	assert_contains(text, "Binary files /dev/null and b/binary differ");
	assert_contains(text, "\n+1\n+2\n");
	assert_int_equal(g_strv_length(lines), COMMIT_TEXT_LINES + 1);
	assert_contains(lines[COMMIT_TEXT_LINES], "cut at 1000 lines");
}

TEST(a_fix_gives_one_commit_however_it_comes)
{
	static const char *const patches[] = {"mail.patch", "windows.patch"};

	repository_script("fixes",
			  "echo 1 >a; commit early; echo 2 >a; commit base; touch b; commit other\n"
			  "echo 3 >a; commit fix; git format-patch -1 --stdout >../mail.patch\n"
			  "{ printf '\\357\\273\\277'; git diff HEAD^ | sed 's/$/\\r/'; } "
			  ">../windows.patch");
	g_autoptr(Mirror) mirror = repository_mirror("fixes");
	const char *base = repository_id(mirror, "base"), *fix = repository_id(mirror, "fix");
	g_autofree char *picked = fix_apply_commit(mirror, base, fix, NULL);
	g_autofree char *text = commit_show(mirror, picked, COMMIT_TEXT_LINES, NULL);
	g_autoptr(GError) error = NULL;

	assert_contains(text, "\n-2\n+3\n");
	for (size_t i = 0; i < G_N_ELEMENTS(patches); i++) {
		g_autofree char *id =
			fix_apply_patch(mirror, base, scratch_path(patches[i]), &error);

		assert_no_error(error);
		assert_string_equal(id, picked);
	}
	assert_null(fix_apply_commit(mirror, repository_id(mirror, "early"), fix, &error));
	assert_contains(error->message, "they conflict in a");
}

/* The id of the last step, or the error. */
static char *apply_file(Mirror *mirror, const char *name, unsigned steps_expected)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GBytes) patch = series_read_patch(scratch_path(name), NULL);
	g_autoptr(GArray) steps =
		series_of_patch(mirror, repository_id(mirror, "base"), patch, "title", &error);

	assert_int_equal(steps ? steps->len : 0, steps_expected);
	return g_strdup(steps ? g_array_index(steps, SeriesStep, steps->len - 1).id
			      : error->message);
}

TEST(a_series_is_read_as_its_author_meant_it_or_refused)
{
	static const struct {
		const char *file, *same_as, *refusal;
		unsigned steps;
	} cases[] = {
		{"interdiff", "series", .steps = 2},
		{"blank-lines", "series", .steps = 2},
		{"no-prefix", "new-file", .steps = 1},
		{"reply", "first", .steps = 1},
		{"thread", .refusal = "a reply to \"one\" holds a diff"},
		{"joined", .refusal = "do not each start with"},
		{"titled", .refusal = "do not each start with"},
	};

	repository_script(
		"mails",
		"echo 1 >a; commit base; echo old >b; commit v1; git reset -q --hard base\n"
		"echo 2 >a; commit one; mkdir src; echo new >src/c; commit two\n"
		"mails() { git format-patch --stdout \"$@\"; }\n"
		"mails base >../series; mails --cover-letter --interdiff=v1 base >../interdiff\n"
		"git diff one >../new-file; git diff --no-prefix one >../no-prefix\n"
		"mails -1 one >../first; cd ..\n"
		"sed 's/^Subject:/& Re:/' first >reply; cat first reply >thread\n"
		"printf '\\n\\n' | cat - series >blank-lines; grep -v '^From ' series >joined\n"
		"printf 'Try these\\n\\n' | cat - series >titled");
	g_autoptr(Mirror) mirror = repository_mirror("mails");

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *got = apply_file(mirror, cases[i].file, cases[i].steps);
		g_autofree char *id = cases[i].same_as
					      ? apply_file(mirror, cases[i].same_as, cases[i].steps)
					      : NULL;

		assert_contains(got, id ? id : cases[i].refusal);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ranges_follow_first_parents_and_bad_ones_are_explained),
		cmocka_unit_test(revisions_are_spelled_as_git_spells_them),
		cmocka_unit_test(a_remote_is_read_as_a_fresh_clone_would_read_it),
		cmocka_unit_test(a_force_push_is_followed_and_loses_no_commit),
		cmocka_unit_test(the_original_is_not_touched),
		cmocka_unit_test(a_fetch_that_was_killed_does_not_block_the_next),
		cmocka_unit_test(repositories_that_cannot_serve_are_refused),
		cmocka_unit_test(authors_are_decoded_and_mapped_by_the_newest_mailmap),
		cmocka_unit_test(a_commit_is_shown_up_to_a_limit),
		cmocka_unit_test(a_fix_gives_one_commit_however_it_comes),
		cmocka_unit_test(a_series_is_read_as_its_author_meant_it_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
