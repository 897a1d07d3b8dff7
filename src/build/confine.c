#include "build/confine.h"

#include "repo/mirror.h"

static void add_sources(GStrvBuilder *paths, const Job *job, const JobBuild *build)
{
	for (size_t i = 0; i < build->file_count; i++) {
		g_autofree char *path = g_canonicalize_filename(build->files[i].path, job->folder);

		g_strv_builder_add(paths, path);
	}
}

char **build_readable_paths(const Job *job, const JobBuild *build)
{
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

	g_strv_builder_addv(paths, (const char **)job->confinement.paths.readable);
	for (size_t i = 0; i < job->component_count; i++)
		add_sources(paths, job, &job->components[i].build);
	add_sources(paths, job, build);
	return g_strv_builder_end(paths);
}

static bool mount_part(Sandbox *sandbox, const BuildSlot *slot, const char *name, bool is_writable,
		       GError **error)
{
	g_autofree char *folder = build_slot_path(slot, name);
	g_autofree char *target = g_build_filename(slot->visible, name, NULL);

	sandbox_mount(sandbox, folder, target, is_writable);
	return file_make_folder(folder, error);
}

/* A checkout borrows them, and builds ask `git describe`. */
static void mount_objects(Sandbox *sandbox, const BuildStep *step)
{
	const JobComponent *component = job_find_component(step->job, step->component);
	g_autofree char *objects = mirror_objects_folder(step->slot->state, component->repo);

	sandbox_mount(sandbox, objects, objects, false);
}

/*
 * Not the whole slot: this program goes on to write there, and would follow links that the command
 * had put in place of its folders.
 */
char **build_confined_command(const BuildStep *step, const char *const *argv, GError **error)
{
	g_auto(GStrv) readable = build_readable_paths(step->job, step->build);
	const SandboxPaths paths = {readable, step->job->confinement.paths.hidden};
	g_autoptr(Sandbox) sandbox = sandbox_new(&paths);
	g_autofree char *start = g_build_filename(step->slot->visible, step->folder, NULL);
	/* A component may build beside its checkout. */
	g_autofree char *own =
		step->component ? g_path_get_dirname(step->folder) : g_strdup(step->folder);

	if (!step->slot->review) {
		error_set(error, "a stranger's code cannot be built in a folder that others use");
		return NULL;
	}
	if (step->component)
		mount_objects(sandbox, step);
	return mount_part(sandbox, step->slot, "trees", false, error) &&
			       mount_part(sandbox, step->slot, "prefix", true, error) &&
			       mount_part(sandbox, step->slot, own, true, error)
		       ? sandbox_command(sandbox, start, argv, error)
		       : NULL;
}
