#include "repo/original.h"

#include "repo/git.h"

static const Command question = {.time_limit = 600};

static bool explain_refusal(const char *path, const CommandResult *result, GError **error)
{
	g_autofree char *cause = program_describe_failure(result);

	if (strstr(cause, "dubious ownership") || strstr(cause, "unsafe repository"))
		return error_set(
			error,
			"%s belongs to another user, so git will not read it; if you trust "
			"it, run: git config --global --add safe.directory %s",
			path, path);
	if (strstr(cause, "not a git repository"))
		return error_set(error, "%s is not a git repository, or not the top of one", path);
	return error_set_code(error, ERROR_TRANSIENT, "cannot read %s: %s", path, cause);
}

static bool check_complete(const char *path, GError **error)
{
	g_auto(CommandResult) result = {0};

	if (!program_run_git(path,
			     ARGUMENTS("config", "--local", "--get-regexp",
				       "^(extensions\\.partialclone|remote\\..*\\.promisor)$"),
			     &question, &result, error))
		return false;
	if (command_succeeded(&result))
		return error_set(
			error,
			"%s is a partial clone, which lacks old files; give the URL that it "
			"was cloned from, or clone it without --filter",
			path);
	return true;
}

bool original_check(const char *path, GError **error)
{
	g_auto(CommandResult) result = {0};

	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return error_set(error, "there is no repository at %s", path);
	if (!program_run_git(
		    path, ARGUMENTS("rev-parse", "--is-shallow-repository", "--show-object-format"),
		    &question, &result, error))
		return false;
	if (!command_succeeded(&result))
		return explain_refusal(path, &result, error);
	if (g_str_has_prefix(result.output->str, "true"))
		return error_set(error,
				 "%s is a shallow clone, which lacks history; run: git -C %s fetch "
				 "--unshallow",
				 path, path);
	if (strstr(result.output->str, "sha256"))
		return error_set(error, "%s uses SHA-256 ids; only SHA-1 repositories can be read",
				 path);
	return check_complete(path, error);
}

char *original_parse_revision(const char *path, const char *label, const char *revision,
			      GError **error)
{
	/* A search takes all that follows it as its text, and always finds a commit. */
	g_autofree char *spelling =
		g_strconcat(revision, g_str_has_prefix(revision, ":/") ? "" : "^{commit}", NULL);
	g_auto(CommandResult) result = {0};
	git_oid id;

	if (*revision && *revision != '-') {
		if (!program_run_git(path, ARGUMENTS("rev-parse", "--verify", spelling), &question,
				     &result, error))
			return NULL;
		if (command_succeeded(&result) &&
		    libgit_parse_id(g_strchomp(result.output->str), &id))
			return libgit_format_id(&id);
		if (result.exit_status < 0) {
			explain_refusal(label, &result, error);
			return NULL;
		}
	}
	if (result.errors && strstr(result.errors->str, "is ambiguous"))
		error_set(error, "\"%s\" names several commits in %s; give more digits", revision,
			  label);
	else if (strstr(revision, ".."))
		error_set(error, "\"%s\" is a range; give one commit of %s", revision, label);
	else
		error_set(error, "%s has no commit, branch or tag \"%s\"", label, revision);
	return NULL;
}

char *original_current_branch(const char *path)
{
	g_auto(CommandResult) result = {0};

	if (!program_run_git(path, ARGUMENTS("symbolic-ref", "--short", "HEAD"), &question, &result,
			     NULL) ||
	    !command_succeeded(&result))
		return NULL;
	return g_strdup(g_strchomp(result.output->str));
}
