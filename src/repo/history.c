#include "repo/history.h"

#include "repo/git.h"

/* Clocks can be wrong, so the quick walk passes this many commits dated before `good`. */
enum { SKEW_ALLOWANCE = 64 };

static void append(GArray *line, const git_commit *commit)
{
	HistoryEntry entry = {.is_merge = git_commit_parentcount(commit) > 1,
			      .date = git_commit_time(commit)};

	git_oid_tostr(entry.id, sizeof entry.id, git_commit_id(commit));
	g_array_append_val(line, entry);
}

static void reverse(GArray *line)
{
	HistoryEntry *entries = (HistoryEntry *)line->data;

	for (guint i = 0; i < line->len / 2; i++) {
		HistoryEntry entry = entries[i];

		entries[i] = entries[line->len - 1 - i];
		entries[line->len - 1 - i] = entry;
	}
}

static guint hash_id(const void *id)
{
	guint hash;

	memcpy(&hash, id, sizeof hash);
	return hash;
}

static gboolean ids_equal(const void *one, const void *other)
{
	return git_oid_equal(one, other);
}

/* The first parent that is in `allowed` (NULL allows all), or NULL. */
static const git_oid *choose_parent(const git_commit *commit, GHashTable *allowed)
{
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++)
		if (!allowed || g_hash_table_contains(allowed, git_commit_parent_id(commit, i)))
			return git_commit_parent_id(commit, i);
	return NULL;
}

/* Walks back from `bad`, reading only the commits on the way. Leaves `line` empty if it misses. */
static bool walk(Mirror *mirror, const git_commit *good, const git_commit *bad, GHashTable *allowed,
		 GArray *line, GError **error)
{
	git_oid id = *git_commit_id(bad);

	for (unsigned older = 0; allowed || older <= SKEW_ALLOWANCE;) {
		g_autoptr(git_commit) commit = NULL;

		if (git_commit_lookup(&commit, mirror->repository, &id) < 0)
			return libgit_fail(error, "cannot read the history of %s", mirror->label);
		append(line, commit);
		if (git_oid_equal(&id, git_commit_id(good))) {
			reverse(line);
			return true;
		}

		const git_oid *parent = choose_parent(commit, allowed);
		if (!parent)
			break;
		id = *parent;
		older += git_commit_time(commit) < git_commit_time(good);
	}
	g_array_set_size(line, 0);
	return true;
}

/* `good`, and the ancestors of `bad` that descend from it. */
static GHashTable *find_descendants(Mirror *mirror, const git_commit *good, const git_commit *bad,
				    GError **error)
{
	g_autoptr(GHashTable) found = g_hash_table_new_full(hash_id, ids_equal, g_free, NULL);
	g_autoptr(GArray) ids = libgit_list_commits(mirror, good, bad, error);

	if (!ids)
		return NULL;
	g_hash_table_add(found, g_memdup2(git_commit_id(good), sizeof(git_oid)));
	for (guint i = 0; i < ids->len; i++) {
		const git_oid *id = &g_array_index(ids, git_oid, i);
		g_autoptr(git_commit) commit = NULL;

		if (git_commit_lookup(&commit, mirror->repository, id) < 0) {
			libgit_fail(error, "cannot read the history of %s", mirror->label);
			return NULL;
		}
		if (choose_parent(commit, found))
			g_hash_table_add(found, g_memdup2(id, sizeof *id));
	}
	return g_steal_pointer(&found);
}

static void explain_range(Mirror *mirror, const char *good, const char *bad, GError **error)
{
	GError *failure = NULL;
	g_autofree char *fork = history_fork_point(mirror, good, bad, &failure);

	if (failure)
		g_propagate_error(error, failure);
	else if (!fork)
		error_set(error,
			  "good (%.12s) and bad (%.12s) are unrelated: they share no history in %s",
			  good, bad, mirror->label);
	else if (g_str_equal(fork, bad))
		error_set(error,
			  "the range is reversed: bad (%.12s) is an ancestor of good (%.12s); swap "
			  "them",
			  bad, good);
	else
		error_set(
			error,
			"good (%.12s) is not an ancestor of bad (%.12s); they fork at %.12s, which "
			"could serve as good",
			good, bad, fork);
}

GArray *history_list(Mirror *mirror, const char *good, const char *bad, GError **error)
{
	g_autoptr(git_commit) first = mirror_find_commit(mirror, good, error);
	g_autoptr(git_commit) last = first ? mirror_find_commit(mirror, bad, error) : NULL;
	g_autoptr(GArray) line = g_array_new(FALSE, FALSE, sizeof(HistoryEntry));

	if (!last || !walk(mirror, first, last, NULL, line, error))
		return NULL;
	if (line->len == 0) {
		g_autoptr(GHashTable) descendants = find_descendants(mirror, first, last, error);

		if (!descendants || !walk(mirror, first, last, descendants, line, error))
			return NULL;
	}
	if (line->len > 0)
		return g_steal_pointer(&line);
	explain_range(mirror, good, bad, error);
	return NULL;
}

GPtrArray *history_list_merged(Mirror *mirror, const char *merge, const char *last_good,
			       GError **error)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(git_commit) commit = mirror_find_commit(mirror, merge, error);

	if (!commit)
		return NULL;
	for (unsigned i = 0; i < git_commit_parentcount(commit); i++) {
		g_autofree char *parent = libgit_format_id(git_commit_parent_id(commit, i));
		GError *failure = NULL;
		g_autofree char *fork = history_fork_point(mirror, last_good, parent, &failure);

		if (fork && !g_str_equal(fork, parent)) {
			GArray *line = history_list(mirror, fork, parent, &failure);

			if (line)
				g_ptr_array_add(lines, line);
		}
		if (failure) {
			g_propagate_error(error, failure);
			return NULL;
		}
	}
	return g_steal_pointer(&lines);
}

char *history_fork_point(Mirror *mirror, const char *one, const char *other, GError **error)
{
	g_autoptr(git_commit) first = mirror_find_commit(mirror, one, error);
	g_autoptr(git_commit) second = first ? mirror_find_commit(mirror, other, error) : NULL;
	git_oid fork;

	if (!second)
		return NULL;

	int status = git_merge_base(&fork, mirror->repository, git_commit_id(first),
				    git_commit_id(second));
	if (status < 0 && status != GIT_ENOTFOUND)
		libgit_fail(error, "cannot read the history of %s", mirror->label);
	return status == 0 ? libgit_format_id(&fork) : NULL;
}

static char *step_back(Mirror *mirror, const char *commit, unsigned count, int64_t date,
		       GError **error)
{
	g_autoptr(git_commit) current = mirror_find_commit(mirror, commit, error);

	if (!current)
		return NULL;
	for (; count > 0 && git_commit_time(current) >= date && git_commit_parentcount(current) > 0;
	     count--) {
		g_autoptr(git_commit) child = g_steal_pointer(&current);

		if (git_commit_parent(&current, child, 0) < 0) {
			libgit_fail(error, "cannot read the history of %s", mirror->label);
			return NULL;
		}
	}
	return libgit_format_id(git_commit_id(current));
}

char *history_step_back(Mirror *mirror, const char *commit, unsigned count, GError **error)
{
	return step_back(mirror, commit, count, G_MININT64, error);
}

char *history_before(Mirror *mirror, const char *commit, int64_t date, GError **error)
{
	return step_back(mirror, commit, G_MAXUINT, date, error);
}
