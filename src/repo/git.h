/* For this folder only: libgit2 with scope-bound cleanup, and the git program. */
#pragma once

#include "repo/mirror.h"
#include "sys/process.h"

#include <git2.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_blob, git_blob_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_commit, git_commit_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config, git_config_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_config_iterator, git_config_iterator_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_diff, git_diff_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_index, git_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_object, git_object_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference, git_reference_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_reference_iterator, git_reference_iterator_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_signature, git_signature_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree, git_tree_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_tree_entry, git_tree_entry_free)

struct Mirror {
	char *state;
	char *url;
	char *label;      /* the URL without credentials, for messages */
	char *local_path; /* of the original, if it is a folder on this machine */
	char *folder;
	double time_limit;
	git_repository *repository;
	git_mailmap *mailmap; /* read on first use */
};

/* Names the resolved commit with the latest date. */
#define NEWEST_REFERENCE "refs/bisect/newest"

/* Call before any other use of libgit2. */
void libgit_start(void);

/* Sets the error from libgit2's last one, after the given context, and returns false. */
bool libgit_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool libgit_parse_id(const char *text, git_oid *id);
char *libgit_format_id(const git_oid *id);

git_commit *mirror_find_commit(Mirror *mirror, const char *commit, GError **error);

/* A GArray of the git_oid of each commit that `head` has and `base` lacks, parents first. */
GArray *libgit_list_commits(Mirror *mirror, const git_commit *base, const git_commit *head,
			    GError **error);

/*
 * Runs git with the NULL-terminated arguments, on the repository at `folder` and never on one above
 * it. `extra` gives the time limit, input and more environment. How git ended is in `result`.
 */
bool program_run_git(const char *folder, const char *const *arguments, const Command *extra,
		     CommandResult *result, GError **error);

/* What a failed git said, on one line and without credentials. */
char *program_describe_failure(const CommandResult *result);
