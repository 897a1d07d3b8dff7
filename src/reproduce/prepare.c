#include "reproduce/prepare.h"

#include "job/confine.h"
#include "job/value.h"
#include "repo/fix.h"
#include "state/paths.h"
#include "sys/log.h"

static bool override_repo(Manifest *manifest, const char *setting, GError **error)
{
	g_autofree char *name = g_strndup(setting, strcspn(setting, "="));
	g_autofree char *here = g_get_current_dir();
	bool is_named = strchr(setting, '=') && !strchr(name, '/');
	const char *repo = is_named ? setting + strlen(name) + 1 : setting;
	const char *problem = *repo ? value_check_repo(repo) : "must be a path or a URL";
	JobComponent *component = (JobComponent *)job_find_component(
		manifest->job, is_named ? name : manifest->component);

	if (!component)
		return error_set(error, "--repo: the job has no component \"%s\"", name);
	if (problem)
		return error_set(error, "--repo %s", problem);
	g_free(component->repo);
	component->repo = value_repo(repo, here);
	return true;
}

static void replace_setting(char ***env, const char *name, const char *value)
{
	if (g_environ_getenv(*env, name))
		*env = g_environ_setenv(*env, name, value, TRUE);
}

static bool override_env(Job *job, const char *setting, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(setting, "=", 2);

	if (!parts[0] || !parts[1] || value_check_variable(parts[0]) ||
	    !g_utf8_validate(setting, -1, NULL))
		return error_set(error, "--env takes NAME=VALUE");
	job->env = g_environ_setenv(job->env, parts[0], parts[1], TRUE);
	for (size_t i = 0; i < job->component_count; i++)
		replace_setting(&job->components[i].build.env, parts[0], parts[1]);
	for (size_t i = 0; i < job->benchmark_count; i++) {
		replace_setting(&job->benchmarks[i].build.env, parts[0], parts[1]);
		replace_setting(&job->benchmarks[i].spec.env, parts[0], parts[1]);
	}
	return true;
}

bool prepare_overrides(Manifest *manifest, const Overrides *overrides, GError **error)
{
	for (char **repo = overrides->repos; repo && *repo; repo++)
		if (!override_repo(manifest, *repo, error))
			return false;
	for (char **setting = overrides->env; setting && *setting; setting++)
		if (!override_env(manifest->job, *setting, error))
			return false;
	for (char **folder = overrides->folders; folder && *folder; folder++)
		if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
			return error_set(error, "--files: %s is not a folder", *folder);
	return true;
}

static bool unpack(Manifest *manifest, const char *state, char **folders, GError **error)
{
	static const char *const none[] = {NULL};
	g_autofree char *text = json_to_text(manifest->document);
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
	g_autofree char *root = state_entry(state, STATE_MANIFESTS, "%.16s", digest);

	return manifest_unpack(manifest, root, folders ? (const char *const *)folders : none,
			       error);
}

static Mirror *open_mirror(const Job *job, const JobComponent *component, const char *state,
			   GError **error)
{
	Mirror *mirror = mirror_open(state, component->repo, error);

	if (mirror)
		mirror_set_time_limit(mirror, job->time_limits.fetch);
	return mirror;
}

static bool fetch_component(const Manifest *manifest, size_t index, const char *state,
			    GError **error)
{
	const JobComponent *component = &manifest->job->components[index];
	g_autoptr(Mirror) mirror = open_mirror(manifest->job, component, state, error);
	bool fetched = false;

	for (size_t i = 0; mirror && i < 2 * manifest->claim_count; i++) {
		const ManifestClaim *claim = &manifest->claims[i / 2];
		const char *commit = (i % 2 ? claim->bad : claim->good)[index];

		if (!fetched && !mirror_has_commit(mirror, commit)) {
			log_info("fetching %s", component->repo);
			fetched = true;
			if (!mirror_fetch(mirror, error))
				return false;
		}

		g_autofree char *id = manifest->job->confinement.enabled
					      ? mirror_resolve_unlanded(mirror, commit, error)
					      : mirror_resolve(mirror, commit, error);
		if (!id)
			return false;
	}
	return mirror != NULL;
}

bool prepare_sources(Origin *origin, const char *state, const Overrides *overrides, GError **error)
{
	Manifest *manifest = origin->manifest;

	if (origin->is_packed && !unpack(manifest, state, overrides->folders, error))
		return false;
	if (origin->stored)
		job_inherit_confinement(manifest->job, origin->stored);
	if (!job_refresh_recipes(manifest->job, state, error))
		return false;
	for (size_t i = 0; i < manifest->job->component_count; i++) {
		const char *name = manifest->job->components[i].name;
		g_autoptr(GError) cause = NULL;

		if (!fetch_component(manifest, i, state, &cause))
			return error_set_code(error, cause->code,
					      "%s\nA clone of yours can stand in: --repo %s=PATH",
					      cause->message, name);
	}
	return true;
}

static char *apply_fix(Mirror *mirror, const char *base, const char *fix, GError **error)
{
	if (g_str_equal(fix, "-") ||
	    (g_file_test(fix, G_FILE_TEST_EXISTS) && !g_file_test(fix, G_FILE_TEST_IS_DIR)))
		return fix_apply_patch(mirror, base, fix, error);

	g_autofree char *commit = mirror_has_commit(mirror, fix) || mirror_fetch(mirror, error)
					  ? mirror_resolve(mirror, fix, error)
					  : NULL;
	if (commit)
		return fix_apply_commit(mirror, base, commit, error);
	error_prefix(error, "no such file, nor revision");
	return NULL;
}

char *prepare_fix(const Manifest *manifest, const char *state, const char *fix, GError **error)
{
	const JobComponent *component = job_find_component(manifest->job, manifest->component);
	g_autoptr(Mirror) mirror = open_mirror(manifest->job, component, state, error);
	/* A try's finding names a branch's commit, and was built with that merged into a base. */
	const char *built = manifest->claims->bad[component - manifest->job->components];
	char *commit = mirror ? apply_fix(mirror, built, fix, error) : NULL;

	if (!commit)
		error_prefix(error, "--fix %s", fix);
	return commit;
}
