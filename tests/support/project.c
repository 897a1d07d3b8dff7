#include "support/project.h"

#include "support/repository.h"
#include "support/unit.h"
#include "sys/file.h"

Job *project_job(const char *name, const char *component, const char *benchmark, const char *more)
{
	g_autofree char *file = g_strconcat(name, ".json", NULL);
	g_autofree char *text = g_strdup_printf(
		"{'name': '%s', 'env': {'LEDGER': '%s.ledger'},"
		" 'components': [{'name': 'cc', 'repo': '%s', %s}],"
		" 'benchmarks': [{'name': 'b', 'run': 'true', %s}]%s%s}",
		name, scratch_path(name), name, component, benchmark, *more ? ", " : "", more);
	g_autoptr(GError) error = NULL;
	Job *job = job_load(scratch_write(file, g_strdelimit(text, "'", '"')),
			    scratch_path("state"), &error);

	assert_no_error(error);
	return job;
}

BuildResult *project_try(BuildRequest request, const char *revisions, GError **error)
{
	g_auto(GStrv) names = g_strsplit(revisions, " ", -1);
	g_autofree const char **commits = g_new0(const char *, g_strv_length(names));

	request.state = scratch_path("state");
	for (size_t i = 0; names[i]; i++) {
		g_autoptr(Mirror) mirror =
			mirror_open(request.state, request.job->components[i].repo, NULL);

		commits[i] = repository_id(mirror, names[i]);
	}
	request.commits = commits;
	return build_point(&request, error);
}

BuildResult *project_build(const Job *job, const char *revisions)
{
	g_autoptr(GError) error = NULL;
	BuildResult *result = project_try((BuildRequest){.job = job}, revisions, &error);

	assert_no_error(error);
	return result;
}

void assert_payload(const BuildResult *result, const char *name, const char *content)
{
	const BuiltBenchmark *built = &result->benchmarks[0];

	if (built->outcome != BUILD_OK)
		fail_msg("%s", built->reason);

	g_autofree char *path =
		g_strdup_printf("state/payloads/%s/files/%s", built->identity, name);
	assert_file(path, content);
}

void assert_ledger(const Job *job, unsigned lines)
{
	g_autofree char *name = g_strconcat(job->name, ".ledger", NULL);

	assert_int_equal(file_tree_size(scratch_path(name)), lines);
}
