#include "cli/revisions.h"

#include <string.h>

/* A revision can hold "=" too, so only a component's name counts as a prefix. */
static const JobComponent *take_component(const Job *job, const char **value)
{
	const char *equals = strchr(*value, '=');
	g_autofree char *name = equals ? g_strndup(*value, equals - *value) : NULL;
	const JobComponent *component = name ? job_find_component(job, name) : NULL;

	if (!component)
		return job->component_count == 1 ? job->components : NULL;
	*value = equals + 1;
	return component;
}

const char **cli_match_revisions(const Job *job, char **values, const char *option, GError **error)
{
	g_assert(job->components);
	g_autofree const char **revisions = g_new0(const char *, job->component_count + 1);

	for (; values && *values; values++) {
		const char *revision = *values;
		const JobComponent *component = take_component(job, &revision);

		if (!component) {
			error_set(error, "%s %s: name one of the job's components, as in %s=REV",
				  option, *values, job->components[0].name);
			return NULL;
		}
		if (revisions[component - job->components]) {
			error_set(error, "%s is given twice for %s", option, component->name);
			return NULL;
		}
		revisions[component - job->components] = revision;
	}
	return g_steal_pointer(&revisions);
}
