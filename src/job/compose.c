#include "job/compose.h"

#include "job/value.h"

static bool check_is_object(Reader *reader, const Place *place)
{
	if (place->value && !json_is_object(place->value))
		reader_mistake(reader, place, "must be an object, in { }");
	return json_is_object(place->value);
}

/* The member's variables come first, so that a benchmark's can use them, and they win. */
static json_t *add_env(JobFiles *files, const json_t *benchmark, const json_t *env)
{
	const json_t *own = json_object_get(benchmark, "env");
	json_t *copy = job_files_copy(files, benchmark);

	if (!own || json_is_object(own))
		json_object_set(copy, "env",
				job_files_merge(files, job_files_merge(files, env, own), env));
	return copy;
}

static json_t *complete_benchmarks(Reader *reader, const json_t *document, const json_t *env)
{
	const Place top = {.value = document}, defaults = place_member(&top, "benchmark_defaults");
	const json_t *given = json_object_get(document, "benchmarks");
	bool has_defaults = check_is_object(reader, &defaults);

	if (!json_is_array(given) || json_array_size(given) > JOB_MAX_ITEMS)
		return (json_t *)document;

	json_t *job = job_files_copy(reader->files, document);
	json_t *benchmarks = job_files_copy(reader->files, given), *benchmark;
	size_t index;
	json_array_foreach (given, index, benchmark) {
		if (has_defaults && json_is_object(benchmark))
			benchmark = job_files_merge(reader->files, defaults.value, benchmark);
		if (env && json_is_object(benchmark))
			benchmark = add_env(reader->files, benchmark, env);
		json_array_set(benchmarks, index, benchmark);
	}
	json_object_set(job, "benchmarks", benchmarks);
	return job;
}

static bool check_member(Reader *reader, const Place *member, const char *name)
{
	static const char *const shared[] = {"name", "components", "extends", "matrix"};
	const char *problem = *member->key ? value_check_name(member->key) : "must not be empty";
	guint known = reader->mistakes->len;

	if (problem)
		reader_mistake(reader, member, "its name %s", problem);
	else if (name && value_check_name(name))
		reader_mistake(reader, member, "the job's name \"%s\" %s", name,
			       value_check_name(name));
	check_is_object(reader, member);
	for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
		Place place = place_member(member, shared[i]);

		if (place.value)
			reader_mistake(reader, &place, "cannot differ within a matrix");
	}
	return reader->mistakes->len == known;
}

static json_t *compose_member(Reader *reader, const json_t *document, const Place *member)
{
	const char *family = json_get_text(document, "name");
	/* A mistake in the file's name is left for the reader to report there. */
	g_autofree char *name = family && *family && !value_check_name(family)
					? g_strconcat(family, "-", member->key, NULL)
					: NULL;
	const Place env = place_member(member, "env");

	if (!check_member(reader, member, name))
		return NULL;

	json_t *keys = job_files_copy(reader->files, member->value);
	json_object_del(keys, "env");
	json_t *job = job_files_merge(reader->files, document, keys);
	if (name)
		json_object_set_new(job, "name", json_string(name));
	return complete_benchmarks(reader, job, check_is_object(reader, &env) ? env.value : NULL);
}

GPtrArray *compose_jobs(Reader *reader)
{
	const json_t *document = job_files_document(reader->files);
	const Place top = {.value = document}, matrix = place_member(&top, "matrix");
	GPtrArray *jobs = g_ptr_array_new();
	size_t count = json_object_size(matrix.value), ordinal = 0;
	const char *key;
	json_t *value;

	count -= json_object_get(matrix.value, "comment") != NULL;
	if (count == 0 || count > JOB_MAX_MATRIX) {
		if (matrix.value)
			reader_mistake(reader, &matrix,
				       "must be an object of 1 to %d members, as in {\"O2\": "
				       "{\"env\": {\"CFLAGS\": \"-O2\"}}}",
				       JOB_MAX_MATRIX);
		g_ptr_array_add(jobs, complete_benchmarks(reader, document, NULL));
		return jobs;
	}
	json_object_foreach ((json_t *)matrix.value, key, value) {
		const Place member = {&matrix, value, key, ordinal++};
		json_t *job = g_str_equal(key, "comment")
				      ? NULL
				      : compose_member(reader, document, &member);

		if (job)
			g_ptr_array_add(jobs, job);
	}
	return jobs;
}
