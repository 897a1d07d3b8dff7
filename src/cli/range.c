#include "cli/range.h"

void range_options_clear(RangeOptions *range)
{
	g_strfreev(range->good);
	g_strfreev(range->bad);
	g_strfreev(range->benchmarks);
}

static bool refuse_unnamed(const Job *job, const char *option, const char *word, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < job->component_count; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", job->components[i].name);
	return error_set(error, "%s %s: write NAME=REV, where NAME is one of %s", option, word,
			 names->str);
}

/* A revision may hold "=" itself, so only a component's name before one counts. */
static bool assign(const Job *job, const char *option, const char *word, const char **revisions,
		   GError **error)
{
	size_t length = strcspn(word, "=");
	g_autofree char *name = g_strndup(word, length);
	const JobComponent *named = word[length] ? job_find_component(job, name) : NULL;

	if (!named && job->component_count > 1)
		return refuse_unnamed(job, option, word, error);

	size_t index = named ? named - job->components : 0;
	if (revisions[index])
		return error_set(error, "%s is given twice for %s", option, job->components[index].name);
	revisions[index] = named ? word + length + 1 : word;
	return *revisions[index] || error_set(error, "%s needs a revision", option);
}

static const char **read_end(const Job *job, const char *option, char **words, GError **error)
{
	g_autofree const char **revisions = g_new0(const char *, job->component_count + 1);

	for (; words && *words; words++)
		if (!assign(job, option, *words, revisions, error))
			return NULL;
	return g_steal_pointer(&revisions);
}

int64_t range_request(Store *store, const char *state, const RangeOptions *range,
		      HuntRequest request, GError **error)
{
	if (!range->good)
		return error_set(error, "--good is missing: name the commit at which the range begins");

	g_autofree const char **good = read_end(request.job, "--good", range->good, error);
	g_autofree const char **bad = good ? read_end(request.job, "--bad", range->bad, error) : NULL;
	if (!bad)
		return 0;
	request.good = good;
	request.bad = bad;
	request.benchmarks = (const char *const *)range->benchmarks;
	request.fresh = range->fresh;
	return hunt_request(store, state, &request, error);
}
