#include "cli/revisions.h"

#include <string.h>

/* A revision can hold "=" too, so only a component's name counts as a prefix. */
const JobComponent *cli_take_component(const Job *job, const char **value, const char *option,
				       const char *what, GError **error)
{
	const char *equals = strchr(*value, '=');
	g_autofree char *name = equals ? g_strndup(*value, equals - *value) : NULL;
	const JobComponent *component = name ? job_find_component(job, name) : NULL;

	if (component) {
		*value = equals + 1;
		return component;
	}
	if (job->component_count == 1)
		return job->components;
	error_set(error, "%s %s: name one of the job's components, as in %s=%s", option, *value,
		  job->components[0].name, what);
	return NULL;
}

const char **cli_match_revisions(const Job *job, char **values, const char *option, Arena *arena,
				 GError **error)
{
	g_assert(job->components);
	const char **revisions = arena_array(arena, const char *, job->component_count);

	for (; values && *values; values++) {
		const char *revision = *values;
		const JobComponent *component =
			cli_take_component(job, &revision, option, "REV", error);

		if (!component)
			return NULL;
		if (revisions[component - job->components]) {
			error_set(error, "%s is given twice for %s", option, component->name);
			return NULL;
		}
		revisions[component - job->components] = revision;
	}
	return revisions;
}
