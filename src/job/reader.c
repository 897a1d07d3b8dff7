#include "job/reader.h"

#include "job/compose.h"
#include "job/value.h"
#include "sys/text.h"

#include <math.h>

static const double MAX_SECONDS = 366 * 86400.0;

static void read_section(Reader *reader, const Section *section, const Place *place, void *target);

static char *read_text(Reader *reader, const Key *key, const Place *place)
{
	const char *text = json_string_value(place->value);
	const char *problem = NULL;

	if (!text)
		problem = "must be a string";
	else if (!text[strspn(text, " \t\r\n")])
		problem = "must not be empty";
	else if (key->check)
		problem = key->check(text);
	if (problem) {
		reader_mistake(reader, place, "%s", problem);
		return NULL;
	}
	return key->resolve ? key->resolve(text, reader_folder(reader, place)) : g_strdup(text);
}

static char **read_texts(Reader *reader, const Key *key, const Place *place)
{
	const json_t *value = place->value;
	char **texts = g_new0(char *, json_array_size(value) + 2);
	size_t count = 0;

	if (json_is_string(value))
		texts[0] = read_text(reader, key, place);
	else if (value && !json_is_array(value) && !(key->allows_flag && json_is_boolean(value)))
		reader_mistake(reader, place, "must be a string or a list of strings");
	for (size_t i = 0; i < json_array_size(value); i++) {
		Place element = place_element(place, i);

		texts[count] = read_text(reader, key, &element);
		count += texts[count] != NULL;
	}
	return texts;
}

static char **read_env(Reader *reader, const Place *place)
{
	char **env = g_new0(char *, json_object_size(place->value) + 1);
	size_t count = 0, ordinal = 0;
	const char *name;
	json_t *value;

	if (place->value && !json_is_object(place->value))
		reader_mistake(reader, place, "must be an object, as in {\"NAME\": \"value\"}");
	json_object_foreach ((json_t *)place->value, name, value) {
		Place member = {place, value, name, ordinal++};

		if (value_check_variable(name))
			reader_mistake(reader, &member, "%s", value_check_variable(name));
		else if (!json_is_string(value))
			reader_mistake(reader, &member, "must be a string");
		else
			env[count++] = g_strconcat(name, "=", json_string_value(value), NULL);
	}
	return env;
}

static double read_number(Reader *reader, const Key *key, const Place *place)
{
	g_autofree char *expected = NULL;
	double number, maximum = 0x1p53;

	if (key->type == KEY_SHARE) {
		number = value_share(place->value);
		/* A bare 10 far more likely means 10% than 1,000%, unless a snapshot has it. */
		maximum = json_is_string(place->value) || !reader->files ? 100 : nextafter(1, 0);
		expected = g_strdup(
			"a fraction between 0 and 1 or a percentage, as in 0.1 or \"10%\"");
	} else if (key->type == KEY_DURATION) {
		number = value_duration(place->value);
		maximum = MAX_SECONDS;
		expected =
			g_strdup("a time of up to a year, as in 90 (seconds), \"30m\" or \"2h\"");
	} else if (key->type == KEY_SIZE) {
		number = floor(value_size(place->value));
		expected = g_strdup("a size, as in 4096 (bytes), \"500M\" or \"20G\"");
	} else {
		number = json_is_number(place->value) ? json_number_value(place->value) : NAN;
		number = number == floor(number) ? number : NAN;
		maximum = key->maximum ? key->maximum : maximum;
		expected = g_strdup_printf("a whole number from %d to %.0f%s", !key->allows_zero,
					   maximum,
					   json_is_string(place->value) ? ", without quotes" : "");
	}
	if ((number > 0 && number <= maximum) || (number == 0 && key->allows_zero))
		return number;

	const char *text = json_string_value(place->value);
	bool lacks_unit = key->type != KEY_COUNT && key->type != KEY_PERIOD && text && *text &&
			  !text[strspn(text, "0123456789.")];
	reader_mistake(reader, place, "must be %s%s", expected,
		       lacks_unit ? "; in quotes it needs a unit" : "");
	return 0;
}

static const Metric *read_metric(Reader *reader, const Place *place)
{
	const Metric *metric = metric_find(json_string_value(place->value));

	if (metric == &metric_time || metric == &metric_size)
		return metric;
	reader_mistake(reader, place, "must be \"time\" or \"size\"");
	return &metric_time;
}

static char *suggest(const char *word, GPtrArray *candidates)
{
	g_ptr_array_add(candidates, NULL);
	const char *nearest = text_nearest(word, (const char *const *)candidates->pdata);

	return nearest ? g_strdup_printf(" (did you mean \"%s\"?)", nearest) : g_strdup("");
}

static void read_named_board(Reader *reader, const Place *place, BoardSpec *board)
{
	const char *name = json_string_value(place->value);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GError) error = NULL;

	if (!reader->site_tried)
		reader->site = job_load_site(reader->job->site, &error);
	reader->site_tried = true;
	if (error)
		reader_mistake(reader, place, "\"%s\" names a board of the site file: %s", name,
			       error->message);
	if (!reader->site)
		return;

	for (size_t i = 0; i < reader->site->board_count; i++) {
		const BoardSpec *known = &reader->site->boards[i];

		if (g_str_equal(known->name, name)) {
			g_autoptr(json_t) copy = section_to_json(&board_section, known);
			Reader copier = {.mistakes = reader->mistakes};

			read_section(&copier, &board_section, &(Place){.value = copy}, board);
			return;
		}
		g_ptr_array_add(names, known->name);
	}
	g_autofree char *hint = suggest(name, names);
	reader_mistake(reader, place, "%s has no board \"%s\"%s", reader->site->path, name, hint);
}

static void read_list(Reader *reader, const Key *key, const Place *place, void *target)
{
	size_t count = json_array_size(place->value);

	if (!key->snapshot_only && (count == 0 || count > JOB_MAX_ITEMS)) {
		reader_mistake(reader, place, "must be a list of 1 to %d objects", JOB_MAX_ITEMS);
		return;
	}

	char *items = g_malloc0_n(count, key->section->size);
	G_STRUCT_MEMBER(void *, target, key->offset) = items;
	G_STRUCT_MEMBER(size_t, target, key->companion) = count;
	for (size_t i = 0; i < count; i++) {
		Place element = place_element(place, i);
		void *item = items + i * key->section->size;

		if (key->section == &board_section && json_is_string(element.value) && reader->job)
			read_named_board(reader, &element, item);
		else
			read_section(reader, key->section, &element, item);
	}
}

static void read_present(Reader *reader, const Key *key, const Place *place, void *target)
{
	void *member = G_STRUCT_MEMBER_P(target, key->offset);

	switch (key->type) {
	case KEY_TEXT:
		*(char **)member = read_text(reader, key, place);
		break;
	case KEY_FLAG:
		if (!json_is_boolean(place->value))
			reader_mistake(reader, place, "must be true or false");
		*(bool *)member = json_is_true(place->value);
		break;
	case KEY_COUNT:
		*(unsigned *)member = (unsigned)read_number(reader, key, place);
		break;
	case KEY_PERIOD:
	case KEY_SIZE:
		*(uint64_t *)member = (uint64_t)read_number(reader, key, place);
		break;
	case KEY_SHARE:
	case KEY_DURATION:
		*(double *)member = read_number(reader, key, place);
		break;
	case KEY_METRIC:
		*(const Metric **)member = read_metric(reader, place);
		break;
	case KEY_OPTIONAL:
		G_STRUCT_MEMBER(bool, target, key->companion) = true;
		break;
	case KEY_LIST:
		read_list(reader, key, place, target);
		break;
	default:
		break;
	}
}

static bool is_allowed(const Reader *reader, const Key *key)
{
	return !key->snapshot_only || !reader->files;
}

static void read_key(Reader *reader, const Key *key, const Place *object, void *target)
{
	void *member = G_STRUCT_MEMBER_P(target, key->offset);
	Place place = place_member(object, key->name);
	g_autoptr(json_t) fallback = NULL;

	if (!is_allowed(reader, key))
		place.value = NULL;
	else if (!place.value && key->required && json_is_object(object->value))
		reader_mistake(reader, object, "\"%s\" is missing", key->name);
	if (!place.value && key->fallback)
		place.value = fallback = json_loads(key->fallback, JSON_DECODE_ANY, NULL);
	if (place.value)
		read_present(reader, key, &place, target);

	/* These are filled in even when they are missing. */
	if (key->type == KEY_TEXTS)
		*(char ***)member = read_texts(reader, key, &place);
	else if (key->type == KEY_ENV)
		*(char ***)member = read_env(reader, &place);
	else if (key->type == KEY_OBJECT || key->type == KEY_OPTIONAL)
		read_section(reader, key->section, &place, member);
}

static void check_key_is_known(Reader *reader, const Section *section, const Place *member)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *secret_key = g_strconcat(member->key, "_file", NULL);
	g_autofree char *hint = NULL;

	if (g_str_equal(member->key, "comment") || g_str_equal(member->key, "$schema"))
		return;
	for (const Key *key = section->keys; key->name; key++) {
		if (!is_allowed(reader, key))
			continue;
		if (g_str_equal(key->name, member->key))
			return;
		if (g_str_equal(key->name, secret_key))
			hint = g_strdup_printf(
				" (a job file holds no secret: use \"%s\" or \"%s_env\")",
				secret_key, member->key);
		g_ptr_array_add(names, (char *)key->name);
	}
	if (!hint)
		hint = suggest(member->key, names);

	g_autofree char *cause = g_strdup_printf("unknown key \"%.100s\"%s", member->key, hint);
	reader_mistake_of_key(reader, member, cause);
}

static void read_section(Reader *reader, const Section *section, const Place *place, void *target)
{
	size_t ordinal = 0;
	const char *name;
	json_t *value;

	if (place->value && !json_is_object(place->value))
		reader_mistake(reader, place, "must be an object, in { }");
	json_object_foreach ((json_t *)place->value, name, value)
		check_key_is_known(reader, section, &(Place){place, value, name, ordinal++});
	for (const Key *key = section->keys; key->name; key++)
		read_key(reader, key, place, target);
	if (section->rules && json_is_object(place->value))
		section->rules(reader, place, target);
}

static Job *read_document(Reader *reader, const Section *section, const json_t *document)
{
	Job *job = g_new0(Job, 1);

	reader->job = section == &job_section && reader->files ? job : NULL;
	reader->site_tried = false;
	read_section(reader, section, &(Place){.value = document}, job);
	g_clear_pointer(&reader->site, job_free);
	return job;
}

static Job *read_in_files(Reader *reader, const Section *section, const json_t *document,
			  const char *path)
{
	Job *job = read_document(reader, section, document);

	job->path = g_canonicalize_filename(path, NULL);
	job->folder = g_strdup(job_files_folder(reader->files));
	return job;
}

static void introduce_siblings(GPtrArray *jobs, const char *family)
{
	g_autofree char **names = g_new0(char *, jobs->len + 1);

	for (unsigned i = 0; i < jobs->len; i++)
		names[i] = ((Job *)jobs->pdata[i])->name;
	for (unsigned i = 0; i < jobs->len; i++) {
		Job *job = jobs->pdata[i];

		job->matrix_member = g_strdup(job->name + strlen(family) + 1);
		g_strfreev(job->matrix_jobs);
		job->matrix_jobs = g_strdupv(names);
	}
}

GPtrArray *reader_read_jobs(const char *path, GError **error)
{
	g_autoptr(JobFiles) files = job_files_read(path, true, error);
	g_autoptr(GArray) mistakes = mistakes_new();
	g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free);
	Reader reader = {files, mistakes};

	if (!files)
		return NULL;

	g_autoptr(GPtrArray) documents = compose_jobs(&reader);
	for (unsigned i = 0; i < documents->len; i++)
		g_ptr_array_add(jobs,
				read_in_files(&reader, &job_section, documents->pdata[i], path));
	if (!reader_check_mistakes(&reader, error))
		return NULL;
	if (json_object_get(job_files_document(files), "matrix"))
		introduce_siblings(jobs, json_get_text(job_files_document(files), "name"));
	return g_steal_pointer(&jobs);
}

Job *reader_read_snapshot(const json_t *snapshot, GError **error)
{
	g_autoptr(GArray) mistakes = mistakes_new();
	Reader reader = {.mistakes = mistakes};
	g_autoptr(Job) job = read_document(&reader, &job_section, snapshot);

	return reader_check_mistakes(&reader, error) ? g_steal_pointer(&job) : NULL;
}

static Job *read_site(const char *path, GError **error)
{
	g_autoptr(JobFiles) files = job_files_read(path, false, error);
	g_autoptr(GArray) mistakes = mistakes_new();
	Reader reader = {files, mistakes};
	g_autoptr(Job) site =
		files ? read_in_files(&reader, &site_section, job_files_document(files), path)
		      : NULL;

	return reader_check_mistakes(&reader, error) ? g_steal_pointer(&site) : NULL;
}

static char *user_site(void)
{
	return g_build_filename(g_get_user_config_dir(), "bisect", "site.json", NULL);
}

char *job_find_site(void)
{
	static const char system_site[] = "/etc/bisect/site.json";
	const char *named = g_getenv("BISECT_SITE");
	g_autofree char *own = user_site();

	if (named && *named)
		return g_strdup(named);
	if (g_file_test(own, G_FILE_TEST_EXISTS))
		return g_steal_pointer(&own);
	return g_file_test(system_site, G_FILE_TEST_EXISTS) ? g_strdup(system_site) : NULL;
}

Job *job_load_site(const char *path, GError **error)
{
	g_autofree char *found = path ? g_strdup(path) : job_find_site();
	g_autofree char *own = user_site();

	if (found)
		return read_site(found, error);
	error_set(error, "there is no site file; write %s, or name one in $BISECT_SITE", own);
	return NULL;
}
