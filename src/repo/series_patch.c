/*
 * What `git am --3way` does, without a work tree. The git program does each part: libgit2 reads
 * neither mail nor a plain diff -u.
 */
#include "repo/scratch.h"
#include "repo/series.h"
#include "sys/file.h"
#include "sys/text.h"

#include <unistd.h>

enum { MAX_PATCH_SIZE = 256 << 20, LONGEST_SUBJECT = 100 };

/* As in "[PATCH v2 3/7]". */
#define NUMBERED_SUBJECT(number) "^Subject: *\\[[^]\\n]*\\b" number "/[0-9]+\\]"
#define SUBJECT_OF_PATCH NUMBERED_SUBJECT("0*[1-9][0-9]*")
#define SUBJECT_OF_COVER_LETTER NUMBERED_SUBJECT("0+")

typedef struct {
	Mirror *mirror;
	const char *base;
	char *folder; /* for the index, and the parts of the mail */
	git_commit *top;
	GArray *steps;
	bool has_changed; /* a three-way merge accepts a patch that has landed */
} Applying;

static void applying_clear(Applying *applying)
{
	if (applying->folder)
		file_remove_tree(applying->folder, NULL);
	g_free(applying->folder);
	git_commit_free(applying->top);
	g_array_unref(applying->steps);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Applying, applying_clear)

static bool run(const Applying *applying, const char *const *arguments, GBytes *input,
		CommandResult *result, GError **error)
{
	const Mirror *mirror = applying->mirror;
	g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", applying->folder, "/index", NULL);
	g_autofree char *git_dir = g_strconcat("GIT_DIR=", mirror->folder, NULL);
	const Command extra = {
		.env = ARGUMENTS(index, git_dir), .input = input, .time_limit = mirror->time_limit};

	return program_run_git(mirror->folder, arguments, &extra, result, error);
}

/* The output of a git that must succeed. */
static char *ask(const Applying *applying, const char *const *arguments, GBytes *input,
		 GError **error)
{
	g_auto(CommandResult) result = {0};

	if (!run(applying, arguments, input, &result, error))
		return NULL;
	if (command_succeeded(&result))
		return g_strdup(g_strchomp(result.output->str));

	g_autofree char *cause = program_describe_failure(&result);
	error_set(error, "%s", cause);
	return NULL;
}

static bool do_step(const Applying *applying, const char *const *arguments, GBytes *input,
		    GError **error)
{
	g_autofree char *output = ask(applying, arguments, input, error);

	return output != NULL;
}

/* Git's own words bury the files among its attempts at a merge. */
static char *describe_refusal(const CommandResult *result)
{
	g_autoptr(GRegex) blamed = g_regex_new("^(?|Applied patch to '(.+)' with conflicts\\."
					       "|error: (.+): (?:patch does not apply|(?:does not "
					       "exist|already exists) in index))$",
					       G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GMatchInfo) match = NULL;

	for (g_regex_match(blamed, result->errors->str, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_ptr_array_add(paths, g_match_info_fetch(match, 1));
	if (!paths->len) {
		g_autofree char *cause = program_describe_failure(result);

		return g_strconcat("git cannot use it as a patch (", cause, ")", NULL);
	}
	g_ptr_array_add(paths, NULL);

	g_autofree char *files = conflicts_describe((const char *const *)paths->pdata);
	bool lacks_file = strstr(result->errors->str, "does not exist in index");

	return g_strconcat(
		"they conflict in ", files,
		lacks_file ? " (paths must start with a/ or b/, then the repository's top)" : "",
		NULL);
}

static bool has_match(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

/* Git passes over what a diff only mentions, and the rest would be measured in its place. */
static const char *find_omission(const char *diff)
{
	if (has_match("^Binary files .* differ$", diff))
		return "a binary file; write it with `git diff --binary`";
	if (has_match("^(\\+Subproject commit \\w+-dirty$|Submodule \\S+ (contains "
		      "modified|\\w+\\.\\.))",
		      diff))
		return "the changes in a submodule; commit them there, and write it with "
		       "`git diff --submodule=short`";
	return NULL;
}

/* `commit` has the message and the author, and `label` names it in an error. */
static bool apply(Applying *applying, GBytes *diff, const char *label, ScratchCommit commit,
		  GError **error)
{
	g_auto(CommandResult) result = {0};
	SeriesStep step = {0};
	git_oid tree = {0};
	const char *text = g_bytes_get_data(diff, NULL), *omission = find_omission(text);
	/*
	 * With diff.noprefix, both names are the same. A new file would land a folder too high.
	 * Otherwise git is left to guess, as it must for `diff -u x.orig x`.
	 */
	const char *strip = has_match("^diff --git (.+) \\1$", text) ? "-p0" : NULL;

	if (omission)
		return error_set(error, "%s leaves out %s", label, omission);
	if (!run(applying, ARGUMENTS("apply", "--cached", "--3way", "--whitespace=nowarn", strip),
		 diff, &result, error))
		return false;
	if (!command_succeeded(&result)) {
		g_autofree char *cause = describe_refusal(&result);

		return error_set(error, "%s does not apply to %.12s: %s", label, applying->base,
				 cause);
	}

	g_autofree char *written = ask(applying, ARGUMENTS("write-tree"), NULL, error);
	if (!written)
		return false;
	libgit_parse_id(written, &tree);
	applying->has_changed |= !git_oid_equal(&tree, git_commit_tree_id(applying->top));
	commit.parent = applying->top;
	commit.tree = &tree;

	git_commit *next = scratch_commit(applying->mirror, &commit, error);
	if (!next)
		return false;
	git_oid_tostr(step.id, sizeof step.id, git_commit_id(next));
	g_array_append_val(applying->steps, step);
	git_commit_free(applying->top);
	applying->top = next;
	return true;
}

static bool has_diff(const char *text)
{
	return has_match("^(diff --git |@@ -)", text);
}

/* Up to the first empty line. */
static char *headers_of(const char *text)
{
	const char *end = strstr(text, "\n\n");

	return g_strndup(text, end ? end - text : 0);
}

static bool is_mail(const char *text)
{
	g_autofree char *headers = headers_of(text);

	return has_match("\\A(From |[\\w-]+:)", headers) && has_match("(?i)^Subject:", headers) &&
	       !has_diff(headers);
}

/* Else git would take all their diffs for one, and the first subject would get the blame. */
static bool check_single(const char *text, GError **error)
{
	const char *hunk = strstr(text, "\n@@ -");

	return !hunk || !has_match(SUBJECT_OF_PATCH, hunk) ||
	       error_set(error, "it holds mails that do not each start with a \"From \" line; save "
				"them as an mbox, or give each with a --patch of its own");
}

static char *field_of(char **fields, const char *name)
{
	for (; *fields; fields++)
		if (g_str_has_prefix(*fields, name))
			return *fields + strlen(name);
	return NULL;
}

static GBytes *read_part(const char *path, GError **error)
{
	size_t size;
	char *bytes = file_read(path, MAX_PATCH_SIZE, &size, error);

	return bytes ? g_bytes_new_take(bytes, size) : NULL;
}

/* Passes over a reply without a diff, and a cover letter, whose diff is from an earlier version. */
static bool apply_mail(Applying *applying, const char *path, bool is_alone, GError **error)
{
	g_autofree char *body_path = g_build_filename(applying->folder, "body", NULL);
	g_autofree char *diff_path = g_build_filename(applying->folder, "diff", NULL);
	g_autoptr(GBytes) mail = read_part(path, error);
	g_autofree char *head =
		mail ? ask(applying,
			   ARGUMENTS("mailinfo", "--encoding=UTF-8", body_path, diff_path), mail,
			   error)
		     : NULL;
	g_autofree char *body = head ? file_read(body_path, MAX_PATCH_SIZE, NULL, error) : NULL;
	g_autoptr(GBytes) diff = body ? read_part(diff_path, error) : NULL;

	if (!diff || !check_single(g_bytes_get_data(mail, NULL), error))
		return false;

	g_auto(GStrv) fields = g_strsplit(head, "\n", 0);
	const char *subject = field_of(fields, "Subject: ");
	g_autofree char *message =
		g_strconcat(subject ? subject : "(no subject)", "\n\n", body, NULL);
	g_autofree char *brief = text_clean_line(subject ? subject : "", LONGEST_SUBJECT);
	g_autofree char *label = g_strdup_printf("\"%s\"", brief);
	g_autofree char *headers = headers_of(g_bytes_get_data(mail, NULL));

	if (has_match(SUBJECT_OF_COVER_LETTER, headers))
		return true;
	if (!g_bytes_get_size(diff) || !has_diff(g_bytes_get_data(diff, NULL)))
		return !has_match(SUBJECT_OF_PATCH, headers) ||
		       error_set(error, "%s is a patch of the series, but holds no diff", label);
	if (!is_alone && has_match("(?i)^Subject: *Re:", headers))
		return error_set(error,
				 "a reply to %s holds a diff of its own; take that mail out, or "
				 "give it with a --patch of its own",
				 label);
	return apply(applying, diff, label,
		     (ScratchCommit){.message = message,
				     .author_name = field_of(fields, "Author: "),
				     .author_email = field_of(fields, "Email: ")},
		     error);
}

static bool apply_mailbox(Applying *applying, GBytes *mailbox, GError **error)
{
	g_autofree char *folder = g_build_filename(applying->folder, "mail", NULL);
	g_autofree char *option = g_strconcat("-o", folder, NULL);

	if (!file_make_folder(folder, error) ||
	    !do_step(applying, ARGUMENTS("mailsplit", "-b", "-d9", "--keep-cr", option), mailbox,
		     error))
		return false;

	g_auto(GStrv) names = file_list(folder, error);
	for (char **name = names; names && *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (!apply_mail(applying, path, !names[1], error))
			return false;
	}
	return names != NULL;
}

GArray *series_of_patch(Mirror *mirror, const char *base, GBytes *patch, const char *title,
			GError **error)
{
	g_auto(Applying) applying = {mirror, base, NULL, mirror_find_commit(mirror, base, error),
				     g_array_new(FALSE, FALSE, sizeof(SeriesStep))};
	const char *text = g_bytes_get_data(patch, NULL); /* a NUL follows it */
	g_autofree char *message = g_strconcat(title, "\n", NULL);

	if (applying.top)
		applying.folder = g_dir_make_tmp("bisect-patch-XXXXXX", error);
	if (!applying.folder || !do_step(&applying, ARGUMENTS("read-tree", base), NULL, error))
		return NULL;
	if (is_mail(text)) {
		if (!apply_mailbox(&applying, patch, error))
			return NULL;
	} else if (has_diff(text)) {
		if (!check_single(text, error) ||
		    !apply(&applying, patch, "it", (ScratchCommit){.message = message}, error))
			return NULL;
	}
	if (applying.has_changed)
		return g_array_ref(applying.steps);
	if (applying.steps->len)
		error_set(error, "it is already part of %.12s, so there is nothing to try", base);
	else
		error_set(error,
			  "it holds no patch; give what `git diff` or `git format-patch` writes, "
			  "without colours");
	return NULL;
}

/* A patch keeps its bytes, unless an editor or a shell rewrote all of it with a BOM or CRLF. */
GBytes *series_read_patch(const char *path, GError **error)
{
	size_t size;
	bool is_piped = g_str_equal(path, "-");
	const char *name = is_piped ? "standard input" : path;
	g_autofree char *bytes =
		is_piped ? file_read_from(STDIN_FILENO, name, MAX_PATCH_SIZE, &size, error)
			 : file_read(path, MAX_PATCH_SIZE, &size, error);
	g_autofree char *text = bytes ? text_unmark(bytes, size, error) : NULL;

	if (bytes && !text)
		error_prefix(error, "%s", name);
	if (!text)
		return NULL;

	GString *patch = g_string_new(text + strspn(text, "\r\n"));
	if (patch->str[strcspn(patch->str, "\r\n")] == '\r')
		g_string_replace(patch, "\r\n", "\n", 0);
	if (!g_str_has_suffix(patch->str, "\n"))
		g_string_append_c(patch, '\n');
	return g_string_free_to_bytes(patch);
}
