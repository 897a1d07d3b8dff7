#include "repo/commit.h"

#include "repo/git.h"
#include "sys/text.h"

enum {
	MAX_SUBJECT = 1000,
	MAX_NAME = 256,
	MAX_LINE = 1000,
	MAX_DIFFED_FILE = 16 << 20,
	MAX_FILES_FOR_RENAMES = 200,
};

void commit_details_free(CommitDetails *details)
{
	if (!details)
		return;
	g_free(details->id);
	g_strfreev(details->parents);
	g_free(details->author_name);
	g_free(details->author_email);
	g_free(details->subject);
	g_free(details);
}

/* UTF-8 from text in the encoding that the commit declares. */
static char *decode(const git_commit *commit, const char *text)
{
	const char *encoding = git_commit_message_encoding(commit);
	char *converted =
		encoding ? g_convert(text, -1, "UTF-8", encoding, NULL, NULL, NULL) : NULL;

	if (converted)
		return converted;
	return g_utf8_validate(text, -1, NULL) ? g_strdup(text) : text_clean(text);
}

static git_mailmap *read_mailmap(git_repository *repository, const git_commit *commit)
{
	const char *revision = git_oid_tostr_s(git_commit_id(commit));
	g_autoptr(git_object) blob = NULL;
	g_autofree char *text = NULL;
	git_mailmap *mailmap = NULL;
	git_oid newest;

	if (git_reference_name_to_id(&newest, repository, NEWEST_REFERENCE) == 0)
		revision = git_oid_tostr_s(&newest);

	g_autofree char *spelling = g_strconcat(revision, ":.mailmap", NULL);
	if (git_revparse_single(&blob, repository, spelling) == 0 &&
	    git_object_type(blob) == GIT_OBJECT_BLOB)
		text = text_decode(git_blob_rawcontent((git_blob *)blob),
				   git_blob_rawsize((git_blob *)blob), NULL);
	git_mailmap_from_buffer(&mailmap, text ? text : "", text ? strlen(text) : 0);
	return mailmap;
}

static void describe_author(Mirror *mirror, const git_commit *commit, CommitDetails *details)
{
	const git_signature *author = git_commit_author(commit);
	g_autofree char *name = decode(commit, author->name);
	g_autofree char *email = decode(commit, author->email);
	const char *real_name = name, *real_email = email;

	if (!mirror->mailmap)
		mirror->mailmap = read_mailmap(mirror->repository, commit);
	git_mailmap_resolve(&real_name, &real_email, mirror->mailmap, name, email);
	details->author_name = text_clean_line(real_name, MAX_NAME);
	details->author_email = text_clean_line(real_email, MAX_NAME);
	details->author_time = author->when.time;
}

static CommitDetails *describe(Mirror *mirror, git_commit *commit)
{
	CommitDetails *details = g_new0(CommitDetails, 1);
	const char *summary = git_commit_summary(commit);
	g_autofree char *subject = decode(commit, summary ? summary : "");
	unsigned parent_count = git_commit_parentcount(commit);

	details->id = libgit_format_id(git_commit_id(commit));
	details->parents = g_new0(char *, parent_count + 1);
	for (unsigned i = 0; i < parent_count; i++)
		details->parents[i] = libgit_format_id(git_commit_parent_id(commit, i));
	details->subject = text_clean_line(subject, MAX_SUBJECT);
	details->commit_time = git_commit_time(commit);
	describe_author(mirror, commit, details);
	return details;
}

CommitDetails *commit_describe(Mirror *mirror, const char *commit, GError **error)
{
	g_autoptr(git_commit) found = mirror_find_commit(mirror, commit, error);

	return found ? describe(mirror, found) : NULL;
}

typedef struct {
	GString *text;
	unsigned lines_left;
	bool cut;
} Page;

static void add_line(Page *page, const char *prefix, const char *bytes, size_t size)
{
	page->cut = page->lines_left == 0;
	if (page->cut)
		return;
	page->lines_left--;
	if (size > 0 && bytes[size - 1] == '\r')
		size--;

	/* Enough bytes for more than MAX_LINE characters, so that a longer line is seen to be. */
	g_autofree char *start = g_strndup(bytes, MIN(size, (MAX_LINE + 2) * 4));
	g_autofree char *line = text_clean(start);
	bool is_long = g_utf8_strlen(line, -1) > MAX_LINE;

	if (is_long)
		*g_utf8_offset_to_pointer(line, MAX_LINE) = '\0';
	g_string_append_printf(page->text, "%s%s%s\n", prefix, g_strdelimit(line, "\n", ' '),
			       is_long ? "..." : "");
}

static void add_lines(Page *page, const char *prefix, const char *bytes, size_t size)
{
	for (const char *end = bytes + size; bytes < end && !page->cut;) {
		const char *newline = memchr(bytes, '\n', end - bytes);
		size_t length = (newline ? newline : end) - bytes;

		add_line(page, prefix, bytes, length);
		bytes += length + (newline != NULL);
	}
}

static void add_header(Page *page, Mirror *mirror, git_commit *commit)
{
	g_autoptr(CommitDetails) details = describe(mirror, commit);
	g_autoptr(GString) header = g_string_new(NULL);
	g_autofree char *date = text_time(details->author_time);
	g_autofree char *message = decode(commit, git_commit_message(commit));

	g_string_append_printf(header, "commit %s\n", details->id);
	if (g_strv_length(details->parents) > 1) {
		g_string_append(header, "Merge:");
		for (char **parent = details->parents; *parent; parent++)
			g_string_append_printf(header, " %.12s", *parent);
		g_string_append_c(header, '\n');
	}
	g_string_append_printf(header, "Author: %s <%s>\nDate:   %s\n\n", details->author_name,
			       details->author_email, date);
	add_lines(page, "", header->str, header->len);
	add_lines(page, "    ", message, strlen(message));
}

static int add_diff_line(const git_diff_delta *delta G_GNUC_UNUSED,
			 const git_diff_hunk *hunk G_GNUC_UNUSED, const git_diff_line *line,
			 void *data)
{
	Page *page = data;
	char prefix[2] = {0};

	if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_ADDITION ||
	    line->origin == GIT_DIFF_LINE_DELETION)
		prefix[0] = line->origin;

	/* The note that a file has no final newline brings one of its own. */
	size_t skipped = !prefix[0] && line->content_len > 0 && line->content[0] == '\n';
	add_lines(page, prefix, line->content + skipped, line->content_len - skipped);
	return page->cut ? GIT_EUSER : 0;
}

static bool add_diff(Page *page, git_repository *repository, const git_commit *commit)
{
	git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
				    .ignore_submodules = GIT_SUBMODULE_IGNORE_UNSPECIFIED,
				    .context_lines = 3,
				    .max_size = MAX_DIFFED_FILE};
	g_autoptr(git_commit) parent = NULL;
	g_autoptr(git_tree) before = NULL, after = NULL;
	g_autoptr(git_diff) diff = NULL;

	if (git_commit_parentcount(commit) > 0 &&
	    (git_commit_parent(&parent, commit, 0) < 0 || git_commit_tree(&before, parent) < 0))
		return false;
	if (git_commit_tree(&after, commit) < 0 ||
	    git_diff_tree_to_tree(&diff, repository, before, after, &options) < 0)
		return false;
	if (git_diff_num_deltas(diff) == 0)
		return true;
	if (git_diff_num_deltas(diff) <= MAX_FILES_FOR_RENAMES &&
	    git_diff_find_similar(diff, NULL) < 0)
		return false;
	add_line(page, "", "", 0);
	return git_diff_print(diff, GIT_DIFF_FORMAT_PATCH, add_diff_line, page) == 0 || page->cut;
}

char *commit_show(Mirror *mirror, const char *commit, unsigned max_lines, GError **error)
{
	g_autoptr(git_commit) found = mirror_find_commit(mirror, commit, error);
	g_autoptr(GString) text = g_string_new(NULL);
	Page page = {text, max_lines};

	if (!found)
		return NULL;
	add_header(&page, mirror, found);
	if (!page.cut && !add_diff(&page, mirror->repository, found)) {
		libgit_fail(error, "cannot show commit %s", commit);
		return NULL;
	}
	if (page.cut)
		g_string_append_printf(text, "[cut at %u lines; `git show %.12s` has the rest]\n",
				       max_lines, commit);
	return g_string_free(g_steal_pointer(&text), FALSE);
}
