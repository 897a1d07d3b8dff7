#include "reproduce/builds.h"

#include "build/point.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/log.h"

enum { QUOTED_LINES = 15 };

typedef struct {
	const char *name;
	const char **point;
} Side;

static bool copy_out(const char *state, const char *from, const char *to, GError **error)
{
	g_autofree char *source = g_build_filename(state, from, NULL);
	g_autofree char *parent = g_path_get_dirname(to);

	return file_make_folder(parent, error) && file_copy_tree(source, to, error);
}

static bool check_built(const char *state, const BuiltBenchmark *built, GError **error)
{
	if (built->outcome == BUILD_OK)
		return true;

	g_autofree char *log = g_build_filename(state, built->log, NULL);
	g_autofree char *tail = file_read_tail(log, QUOTED_LINES);
	return error_set(error, "%s; %s ends:\n%s", built->reason, log, tail);
}

static bool copy_benchmark(const char *state, const BuiltBenchmark *built, const char *folder,
			   GError **error)
{
	g_autofree char *payload = state_payload_files(".", built->identity);
	g_autofree char *files = g_build_filename(folder, "benchmarks", built->benchmark, NULL);
	g_autofree char *artifacts =
		g_strdup_printf("%s/%s-artifacts.tar.gz", folder, built->benchmark);

	return copy_out(state, payload, files, error) &&
	       (!built->artifacts || copy_out(state, built->artifacts, artifacts, error));
}

static bool export_side(const Job *job, const char *state, const Side *side, const char *folder,
			GError **error)
{
	const BuildRequest request = {.job = job, .state = state, .commits = side->point};
	g_autofree char *prefix = g_build_filename(folder, "prefix", NULL);

	log_info("building %s", side->name);

	g_autoptr(BuildResult) result = build_point(&request, error);
	if (!result)
		return false;
	for (size_t i = 0; i < result->benchmark_count; i++)
		if (!check_built(state, &result->benchmarks[i], error) ||
		    !copy_benchmark(state, &result->benchmarks[i], folder, error))
			return false;
	return !result->prefix || copy_out(state, result->prefix, prefix, error);
}

static json_t *describe_side(const Job *job, const Side *side, const char *folder)
{
	json_t *commits = json_object();

	for (size_t i = 0; i < job->component_count; i++)
		json_object_set_new(commits, job->components[i].name, json_text(side->point[i]));
	return json_pack("{s:o,s:o}", "commits", commits, "folder", json_text(folder));
}

static bool check_unused(const char *folder, const Side *sides, GError **error)
{
	for (const Side *side = sides; side->point; side++) {
		g_autofree char *path = g_build_filename(folder, side->name, NULL);

		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return error_set(
				error, "%s is in the way; remove it or name another folder", path);
	}
	return file_make_folder(folder, error);
}

json_t *builds_export(const Manifest *manifest, const Job *job, const char *state, const char *fix,
		      const char *folder, GError **error)
{
	const ManifestClaim *claim = manifest->claims;
	g_autofree const char **fixed = fix ? manifest_point_with(manifest, claim->bad, fix) : NULL;
	const Side sides[] = {
		{"last-good", claim->good}, {"first-bad", claim->bad}, {"fix", fixed}, {0}};
	g_autoptr(json_t) built = json_object();

	if (!check_unused(folder, sides, error))
		return NULL;
	for (const Side *side = sides; side->point; side++) {
		g_autofree char *path = g_build_filename(folder, side->name, NULL);

		if (!export_side(job, state, side, path, error)) {
			error_prefix(error, "%s", side->name);
			return NULL;
		}
		json_object_set_new(built, side->name, describe_side(job, side, path));
	}
	return g_steal_pointer(&built);
}
