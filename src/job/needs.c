#include "job/needs.h"

static bool needs_all_before(const Job *job, size_t user)
{
	return user == job->component_count || !job->components[user].has_needs;
}

static void mark_direct(const Job *job, size_t user, bool *needed)
{
	for (size_t i = 0; i < user; i++)
		needed[i] |= needs_all_before(job, user) ||
			     g_strv_contains((const char *const *)job->components[user].needs,
					     job->components[i].name);
}

static void mark(const Job *job, size_t user, bool *needed)
{
	mark_direct(job, user, needed);
	for (size_t i = user; i-- > 0 && !needs_all_before(job, user);)
		if (needed[i])
			mark_direct(job, i, needed);
}

bool *job_needed(const Job *job, size_t user)
{
	bool *needed = g_new0(bool, job->component_count + 1);

	mark(job, user, needed);
	return needed;
}

char *job_needed_recipes(const Job *job, size_t user)
{
	g_autofree bool *needed = job_needed(job, user);
	g_autofree bool *covered = g_new0(bool, job->component_count + 1);
	GString *recipes = g_string_new(NULL);

	/* A recipe covers those that it needs, so without "needs" the last one says all. */
	for (size_t i = user; i-- > 0;)
		if (needed[i] && !covered[i]) {
			g_string_append(recipes, job->components[i].build.recipe);
			mark(job, i, covered);
		}
	return g_string_free(recipes, FALSE);
}
