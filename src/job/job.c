#include "job/job.h"

#include "job/reader.h"
#include "job/timed.h"
#include "sys/file.h"
#include "sys/text.h"

enum { SNAPSHOT_VERSION = 1, MAX_SECRET_SIZE = 64 << 10 };

static char *list_members(const GPtrArray *jobs)
{
	GString *names = g_string_new(NULL);

	for (unsigned i = 0; i < jobs->len; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       ((const Job *)jobs->pdata[i])->matrix_member);
	return g_string_free(names, FALSE);
}

static bool keep_member(GPtrArray *jobs, const char *file, const char *member, GError **error)
{
	if (!((const Job *)jobs->pdata[0])->matrix_member)
		return error_set(error, "%s has no matrix to choose \"%s\" from", file, member);

	g_autofree char *names = list_members(jobs);
	for (unsigned i = jobs->len; i-- > 0;)
		if (!g_str_equal(((const Job *)jobs->pdata[i])->matrix_member, member))
			g_ptr_array_remove_index(jobs, i);
	return jobs->len > 0 ||
	       error_set(error, "the matrix of %s has no \"%s\", only %s", file, member, names);
}

GPtrArray *job_load_all(const char *path, const char *state, GError **error)
{
	const char *colon = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : strrchr(path, ':');
	g_autofree char *file = colon ? g_strndup(path, colon - path) : NULL;
	bool chooses = file && g_file_test(file, G_FILE_TEST_IS_REGULAR);
	g_autoptr(GPtrArray) jobs = reader_read_jobs(chooses ? file : path, error);

	if (!jobs || (chooses && !keep_member(jobs, file, colon + 1, error)))
		return NULL;
	for (unsigned i = 0; i < jobs->len; i++) {
		Job *job = jobs->pdata[i];

		if (!g_utf8_validate(job->path, -1, NULL) ||
		    !g_utf8_validate(job->folder, -1, NULL)) {
			error_set(error,
				  "%s: the path of a job file must be UTF-8; move or rename it",
				  path);
			return NULL;
		}
		if (!job_refresh_recipes(job, state, error)) {
			error_prefix(error, "%s", path);
			return NULL;
		}
	}
	return g_steal_pointer(&jobs);
}

Job *job_load(const char *path, const char *state, GError **error)
{
	g_autoptr(GPtrArray) jobs = job_load_all(path, state, error);

	if (!jobs || jobs->len == 1)
		return jobs ? g_ptr_array_steal_index(jobs, 0) : NULL;

	g_autofree char *names = list_members(jobs);
	error_set(error, "this concerns one job, and %s has a matrix of %s; choose as in %s:%s",
		  path, names, path, ((const Job *)jobs->pdata[0])->matrix_member);
	return NULL;
}

json_t *job_to_json(const Job *job)
{
	json_t *snapshot = json_pack("{s:i}", "version", SNAPSHOT_VERSION);

	json_object_update_new(snapshot, section_to_json(&job_section, job));
	return snapshot;
}

Job *job_from_json(const json_t *snapshot, GError **error)
{
	json_int_t version = json_get_integer(snapshot, "version");

	if (version != SNAPSHOT_VERSION) {
		error_set(error, "stored job: %s",
			  version > SNAPSHOT_VERSION ? "a newer bisect wrote it; upgrade this one"
						     : "it has no version");
		return NULL;
	}

	g_autoptr(json_t) keys = json_copy((json_t *)snapshot);
	json_object_del(keys, "version");
	return reader_read_snapshot(keys, error);
}

const JobComponent *job_find_component(const Job *job, const char *name)
{
	for (size_t i = 0; i < job->component_count; i++)
		if (g_strcmp0(job->components[i].name, name) == 0)
			return &job->components[i];
	return NULL;
}

const JobBenchmark *job_find_benchmark(const Job *job, const char *name)
{
	if (job->thresholds.build_time > 0)
		name = timed_build_benchmark(name);
	for (size_t i = 0; i < job->benchmark_count; i++)
		if (g_strcmp0(job->benchmarks[i].name, name) == 0)
			return &job->benchmarks[i];
	return NULL;
}

double job_threshold(const Job *job, const JobBenchmark *benchmark, const char *metric,
		     const char *score)
{
	/* Not defaults of the keys: those would change the digest of every stored job. */
	static const double usual = 0.1;
	const JobThresholds *given = &job->thresholds;
	const RunSpec *spec = &benchmark->spec;

	if (g_str_equal(metric, "memory"))
		return given->memory;
	if (g_str_equal(metric, "build_time"))
		return given->build_time;
	/* A benchmark with its own profile is timed together with its profiler. */
	if (g_str_equal(metric, "elapsed"))
		return given->elapsed > 0 || spec->profile ? given->elapsed : usual;
	if (!score)
		return 0;
	for (size_t i = 0; i < spec->score_count; i++)
		if (g_strcmp0(spec->scores[i].name, score) == 0 && spec->scores[i].threshold > 0)
			return spec->scores[i].threshold;
	return given->score > 0 ? given->score : usual;
}

char *job_commit_url(const JobComponent *component, const char *commit)
{
	if (!component->commit_url)
		return NULL;

	GString *url = g_string_new(component->commit_url);
	g_string_replace(url, "{commit}", commit, 0);
	return g_string_free(url, FALSE);
}

static char *read_secret_file(const char *path, GError **error)
{
	size_t size;
	g_autofree char *bytes = file_read(path, MAX_SECRET_SIZE, &size, error);

	if (!bytes)
		return NULL;

	g_autofree char *text = text_unmark(bytes, size, error);
	if (!text) {
		error_prefix(error, "%s", path);
		return NULL;
	}
	text[strcspn(text, "\r\n")] = '\0';
	if (*text)
		return g_steal_pointer(&text);
	error_set(error, "%s: the first line, which should hold the secret, is empty", path);
	return NULL;
}

char *job_secret_read(const JobSecret *secret, GError **error)
{
	if (secret->file)
		return read_secret_file(secret->file, error);
	if (!secret->env)
		return NULL;

	const char *value = g_getenv(secret->env);
	if (value && *value)
		return g_strndup(value, strcspn(value, "\r\n"));
	error_set(error, "$%s, which should hold a secret, is not set", secret->env);
	return NULL;
}

static void list_secrets(const Job *job, bool wants_files, GPtrArray *places)
{
	const JobSecret *secrets[] = {&job->mail.password, &job->webhook.secret_url,
				      &job->webhook.secret, &job->upload.token,
				      &job->reviews.token};

	for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++) {
		const char *place = wants_files ? secrets[i]->file : secrets[i]->env;

		if (place)
			g_ptr_array_add(places, g_strdup(place));
	}
}

void job_list_secret_variables(const Job *job, GPtrArray *names)
{
	list_secrets(job, false, names);
}

void job_list_secret_files(const Job *job, GPtrArray *paths)
{
	list_secrets(job, true, paths);
}
