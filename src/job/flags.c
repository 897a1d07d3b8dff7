#include "job/flags.h"

#include "sys/file.h"

#include <string.h>

/* A larger source is data, and no script. */
enum { LARGEST_SCRIPT = 1 << 20 };

static bool any_mentions(char *const *texts, const char *variable)
{
	while (*texts && !strstr(*texts, variable))
		texts++;
	return *texts != NULL;
}

static bool source_mentions(const Job *job, const JobSource *source, const char *variable)
{
	g_autofree char *path = g_canonicalize_filename(source->path, job->folder);
	size_t size;
	g_autofree char *text = file_read(path, LARGEST_SCRIPT, &size, NULL);

	return text && strstr(text, variable);
}

static bool build_mentions(const Job *job, const JobBuild *build, const char *variable)
{
	bool mentions = strstr(build->command, variable) || any_mentions(build->env, variable) ||
			any_mentions(job->env, variable);

	for (size_t i = 0; i < build->file_count && !mentions; i++)
		mentions = source_mentions(job, &build->files[i], variable);
	return mentions;
}

bool job_build_takes_flags(const Job *job, const JobBuild *build)
{
	return build_mentions(job, build, "BISECT_CFLAGS") ||
	       build_mentions(job, build, "BISECT_LDFLAGS");
}

bool job_allows_experiments(const Job *job, const JobBenchmark *benchmark)
{
	bool allows = job_build_takes_flags(job, &benchmark->build);

	for (size_t i = 0; i < job->component_count && !allows; i++)
		allows = job_build_takes_flags(job, &job->components[i].build);
	return allows;
}
