#include "job/recipe.h"

#include "board/transfer.h"
#include "job/needs.h"
#include "job/sources.h"
#include "job/tools.h"
#include "state/paths.h"
#include "sys/file.h"
#include "sys/log.h"

#include <unistd.h>

enum { RECIPE_VERSION = 1, NOTE_VERSION = 1 };

/* Where the note about a file that a build writes is kept. */
static char *note_path(const char *state, const char *absolute)
{
	g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, absolute, -1);

	return state_entry(state, STATE_WRITTEN, "%s", name);
}

static json_t *read_note(const char *state, const char *absolute)
{
	g_autofree char *path = state ? note_path(state, absolute) : NULL;

	return path && access(path, F_OK) == 0 ? json_read_file(path, NULL) : NULL;
}

static bool write_note(const char *state, const char *absolute, const JobBuild *build,
		       const char *checksum, GError **error)
{
	g_autofree char *path = note_path(state, absolute);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(json_t) note =
		json_pack("{s:i, s:o, s:s, s:s?}", "version", NOTE_VERSION, "path",
			  json_text(absolute), "writer", build->command, "checksum", checksum);

	log_debug("%s changed during a build, so it no longer counts as a source", absolute);
	return file_make_folder(folder, error) && json_write_file(path, note, error);
}

static void clear_files(JobBuild *build)
{
	for (size_t i = 0; i < build->file_count; i++) {
		g_free(build->files[i].path);
		g_free(build->files[i].checksum);
	}
	g_clear_pointer(&build->files, g_free);
	build->file_count = 0;
}

static int compare_sources(const void *one, const void *other)
{
	return strcmp(((const JobSource *)one)->path, ((const JobSource *)other)->path);
}

static bool find_files(const Job *job, JobBuild *build, const char *benchmark, const char *state,
		       GError **error)
{
	g_autoptr(GHashTable) stamps = sources_find(job, build, benchmark, error);

	if (!stamps)
		return false;

	g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(stamps, NULL);
	clear_files(build);
	build->files = g_new0(JobSource, g_hash_table_size(stamps) + 1);
	for (const char **path = paths; *path; path++) {
		g_autofree char *absolute = g_canonicalize_filename(*path, job->folder);
		g_autoptr(json_t) note = read_note(state, absolute);
		char *checksum = note ? g_strdup(json_get_text(note, "checksum"))
				      : file_checksum(absolute, error);

		if (checksum)
			build->files[build->file_count++] = (JobSource){g_strdup(*path), checksum};
		else if (!note)
			return false;
	}
	qsort(build->files, build->file_count, sizeof(JobSource), compare_sources);
	return true;
}

/* `context` is taken over. */
static void hash_recipe(const Job *job, JobBuild *build, const char *needed, json_t *context)
{
	json_t *files = json_array();

	for (size_t i = 0; i < build->file_count; i++)
		json_array_append_new(
			files, json_pack("[s, s]", build->files[i].path, build->files[i].checksum));

	/* A baseline from before an upgrade of the host would get the next commit blamed. */
	g_autofree char *tools = tools_stamp(job, build);
	g_autoptr(json_t) parts = json_pack(
		"[i, s, o, o, s, o, o, o, o]", RECIPE_VERSION, needed, json_text(job->folder),
		json_from_strv((const char *const *)job->env), build->command,
		json_from_strv((const char *const *)build->env), files, json_text(tools), context);
	g_autofree char *text = json_to_text(parts);

	g_free(build->recipe);
	build->recipe = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* No build reads them, but what was measured on other inputs must not be reused. */
static json_t *stamp_inputs(const JobBenchmark *benchmark)
{
	json_t *stamps = json_array();

	for (char **input = benchmark->spec.inputs; *input; input++) {
		g_auto(Transfer) transfer = {0};
		g_autofree char *stamp = transfer_open(&transfer, *input, true, NULL)
						 ? transfer_stamp(&transfer)
						 : NULL;

		json_array_append_new(stamps, json_text(stamp));
	}
	return stamps;
}

/* A confined build sees another machine than the rest. `context` is taken over. */
static json_t *set_apart(const Job *job, const char *mark, json_t *context)
{
	if (job->confinement.enabled)
		json_array_append_new(context, json_text(mark));
	return context;
}

bool job_refresh_recipes(Job *job, const char *state, GError **error)
{
	for (size_t i = 0; i < job->component_count; i++) {
		JobComponent *component = &job->components[i];
		g_autofree char *needed = job_needed_recipes(job, i);

		if (!find_files(job, &component->build, NULL, state, error))
			return error_prefix(error, "component \"%s\"", component->name);
		hash_recipe(job, &component->build, needed,
			    set_apart(job, "confined",
				      json_pack("[s, b, b]", component->name, component->submodules,
						component->incremental)));
	}

	g_autofree char *all = job_needed_recipes(job, job->component_count);
	for (size_t i = 0; i < job->benchmark_count; i++) {
		JobBenchmark *benchmark = &job->benchmarks[i];

		if (!find_files(job, &benchmark->build, benchmark->name, state, error))
			return error_prefix(error, "benchmark \"%s\"", benchmark->name);
		hash_recipe(
			job, &benchmark->build, all,
			set_apart(job, job->confinement.id,
				  json_pack("[s, o, o]", benchmark->name, stamp_inputs(benchmark),
					    json_from_strv(
						    (const char *const *)benchmark->artifacts))));
	}
	return true;
}

static const char *recorded_checksum(const JobBuild *build, const char *path)
{
	const JobSource wanted = {.path = (char *)path};
	const JobSource *found = build->file_count
					 ? bsearch(&wanted, build->files, build->file_count,
						   sizeof(JobSource), compare_sources)
					 : NULL;

	return found ? found->checksum : NULL;
}

static bool was_written(GHashTable *before, GHashTable *after, const char *path)
{
	return g_strcmp0(g_hash_table_lookup(before, path), g_hash_table_lookup(after, path)) != 0;
}

static bool check_unchanged(const Job *job, const JobBuild *build, const JobSource *source,
			    const char *state, GError **error)
{
	g_autofree char *absolute = g_canonicalize_filename(source->path, job->folder);
	g_autoptr(json_t) note = read_note(state, absolute);

	if (note && g_strcmp0(json_get_text(note, "writer"), build->command) != 0)
		return true;
	if (note) {
		/* The command left it alone this time, so the earlier change was someone's edit. */
		g_autofree char *path = note_path(state, absolute);
		unlink(path);
	}

	g_autofree char *checksum = file_checksum(absolute, NULL);
	if (g_strcmp0(checksum, source->checksum) == 0)
		return true;
	return error_set(
		error,
		"%s has changed since the job was loaded, so new builds cannot be compared "
		"with earlier ones; start again, and if no build reads it, list it under "
		"\"ignore\"",
		absolute);
}

bool recipe_check_sources(const Job *job, const JobBuild *build, const char *benchmark,
			  GHashTable *before, const char *state, GError **error)
{
	g_autoptr(GHashTable) after = sources_find(job, build, benchmark, error);

	if (!after)
		return false;

	g_autofree const char **paths = (const char **)g_hash_table_get_keys_as_array(after, NULL);
	for (const char **path = paths; *path; path++) {
		if (!was_written(before, after, *path))
			continue;

		g_autofree char *absolute = g_canonicalize_filename(*path, job->folder);
		g_autoptr(json_t) note = read_note(state, absolute);
		if (!note &&
		    !write_note(state, absolute, build, recorded_checksum(build, *path), error))
			return false;
	}
	for (size_t i = 0; i < build->file_count; i++)
		if (!was_written(before, after, build->files[i].path) &&
		    !check_unchanged(job, build, &build->files[i], state, error))
			return false;
	return true;
}
