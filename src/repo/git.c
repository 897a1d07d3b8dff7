#include "repo/git.h"

#include "repo/checkout.h"
#include "sys/text.h"

#include <stdlib.h>

const char *const checkout_foreign_variables[] = {
	"GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
	"GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_NAMESPACE",  "GIT_QUARANTINE_PATH",  NULL,
};

void libgit_start(void)
{
	static bool started;

	if (started)
		return;
	started = true;
	git_libgit2_init();
	/* A checkout must not depend on the settings of whoever runs it. */
	git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_SYSTEM, "");
	git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_XDG, "");
	git_libgit2_opts(GIT_OPT_SET_SEARCH_PATH, GIT_CONFIG_LEVEL_GLOBAL, "");
	/* git hashed every object when it fetched it. */
	git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
	/* Only repositories in the state folder are opened, and a reader may be another user. */
	git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
}

bool libgit_fail(GError **error, const char *format, ...)
{
	const git_error *last = git_error_last();
	bool is_system = last && (last->klass == GIT_ERROR_OS || last->klass == GIT_ERROR_NOMEMORY);
	g_autofree char *cause = text_clean_line(last ? last->message : "unknown error", 1000);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *context = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return error_set_code(error, is_system ? ERROR_TRANSIENT : ERROR_FAILED, "%s: %s", context,
			      cause);
}

bool libgit_parse_id(const char *text, git_oid *id)
{
	return strlen(text) == GIT_OID_HEXSZ && git_oid_fromstr(id, text) == 0;
}

char *libgit_format_id(const git_oid *id)
{
	return g_strdup(git_oid_tostr_s(id));
}

GArray *libgit_list_commits(Mirror *mirror, const git_commit *base, const git_commit *head,
			    GError **error)
{
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(git_oid));
	g_autoptr(git_revwalk) walk = NULL;
	int status = git_revwalk_new(&walk, mirror->repository);
	git_oid id;

	if (status == 0)
		status = git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE);
	if (status == 0)
		status = git_revwalk_push(walk, git_commit_id(head));
	if (status == 0)
		status = git_revwalk_hide(walk, git_commit_id(base));
	while (status == 0 && (status = git_revwalk_next(&id, walk)) == 0)
		g_array_append_val(ids, id);
	if (status == GIT_ITEROVER)
		return g_steal_pointer(&ids);
	libgit_fail(error, "cannot read the history of %s", mirror->label);
	return NULL;
}

static char *ceiling_setting(const char *folder)
{
	g_autofree char *real = realpath(folder, NULL);
	g_autofree char *parent = g_path_get_dirname(real ? real : folder);

	return g_strconcat("GIT_CEILING_DIRECTORIES=", parent, NULL);
}

static void add_all(GPtrArray *list, const char *const *strings)
{
	for (; strings && *strings; strings++)
		g_ptr_array_add(list, (char *)*strings);
}

bool program_run_git(const char *folder, const char *const *arguments, const Command *extra,
		     CommandResult *result, GError **error)
{
	g_autoptr(GPtrArray) argv = g_ptr_array_new(), env = g_ptr_array_new();
	g_autofree char *ceiling = ceiling_setting(folder);
	Command command = *extra;

	add_all(argv, ARGUMENTS("git", "-C", folder));
	add_all(argv, arguments);
	g_ptr_array_add(argv, NULL);
	add_all(env, checkout_foreign_variables);
	add_all(env,
		ARGUMENTS(ceiling, "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C"));
	add_all(env, extra->env);
	g_ptr_array_add(env, NULL);
	command.argv = (const char *const *)argv->pdata;
	command.env = (const char *const *)env->pdata;
	return command_run(&command, result, error);
}

char *program_describe_failure(const CommandResult *result)
{
	g_autofree char *redacted = text_redact(result->errors->str);

	if (result->exit_status >= 0 && *g_strstrip(redacted))
		return text_clean_line(redacted, 1000);

	g_autofree char *end = command_describe_end(result);
	return g_strconcat("git ", end, NULL);
}
