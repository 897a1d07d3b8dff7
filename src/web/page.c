#include "web/page.h"

#include "report/render.h"
#include "store/catalog.h"
#include "store/watch.h"

void *page_refuse(GError **error, int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(WEB_ERROR, status, format, arguments));
	va_end(arguments);
	return NULL;
}

const char *page_text(const Page *page, const char *name)
{
	return g_hash_table_lookup(page->parameters, name);
}

int64_t page_number(const Page *page, const char *name, int64_t otherwise)
{
	const char *text = page_text(page, name);

	return text ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

const char *page_keep(Page *page, char *text)
{
	return text ? arena_keep(page->arena, text) : NULL;
}

const char *page_format(Page *page, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return page_keep(page, text);
}

static GString *start_url(const Page *page, const char *name, const char *argument)
{
	GString *url = g_string_append(g_string_new(page->root), name);

	if (argument && *argument)
		g_string_append_uri_escaped(g_string_append_c(url, '/'), argument, "/", FALSE);
	return url;
}

static void append_parameter(GString *url, const char *name, const char *value)
{
	if (!value)
		return;
	g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
	g_string_append_uri_escaped(url, value, NULL, FALSE);
}

const char *page_url(Page *page, const char *name, const char *argument, ...)
{
	GString *url = start_url(page, name, argument);
	va_list pairs;

	va_start(pairs, argument);
	for (const char *key; (key = va_arg(pairs, const char *));)
		append_parameter(url, key, va_arg(pairs, const char *));
	va_end(pairs);
	return page_keep(page, g_string_free(url, FALSE));
}

const char *page_url_with(Page *page, ...)
{
	const Parameter *known = page->kind->parameters;
	GString *url = start_url(page, page->kind->name, page->argument);

	for (size_t i = 0; i < MOST_PARAMETERS && known[i].name; i++) {
		const char *value = page_text(page, known[i].name);
		va_list pairs;

		va_start(pairs, page);
		for (const char *key; (key = va_arg(pairs, const char *));) {
			const char *other = va_arg(pairs, const char *);

			if (g_str_equal(key, known[i].name))
				value = other;
		}
		va_end(pairs);
		append_parameter(url, known[i].name, value);
	}
	return page_keep(page, g_string_free(url, FALSE));
}

const char *page_id(Page *page, int64_t id)
{
	return id ? page_format(page, "%" G_GINT64_FORMAT, id) : NULL;
}

int64_t page_find_job(Page *page, const char *name, GError **error)
{
	int64_t job = store_find_job(page->store, name);

	if (!job)
		page_refuse(error, HTTP_NOT_FOUND, "There is no job called \"%s\".", name);
	return job;
}

int64_t page_find_benchmark(Page *page, int64_t job, const char *name, GError **error)
{
	int64_t benchmark = store_find_benchmark(page->store, job, name);

	if (!benchmark)
		page_refuse(error, HTTP_NOT_FOUND, "The job has no benchmark called \"%s\".", name);
	return benchmark;
}

bool page_check_board(Page *page, const char *name, GError **error)
{
	return !name || store_has_board(page->store, name) ||
	       page_refuse(error, HTTP_NOT_FOUND, "There is no board called \"%s\".", name);
}

const CommitRow *page_find_commit(Page *page, const char *start, GError **error)
{
	size_t count;
	const CommitRow *commits = store_find_commits(page->store, page->arena, start, 2, &count);

	if (count == 0)
		return page_refuse(error, HTTP_NOT_FOUND, "No hunt has met a commit %s.", start);
	if (count > 1)
		return page_refuse(error, HTTP_BAD_REQUEST,
				   "Several commits start with %s; give more digits.", start);
	return commits;
}

const Job *page_job(Page *page, int64_t job)
{
	void *known;

	if (g_hash_table_lookup_extended(page->jobs, &job, NULL, &known))
		return known;

	g_autoptr(json_t) snapshot =
		store_config_snapshot(page->store, store_job_config(page->store, job));
	Job *loaded = snapshot ? job_from_json(snapshot, NULL) : NULL;
	g_hash_table_insert(page->jobs, g_memdup2(&job, sizeof job), loaded);
	return loaded;
}

const char *page_commit_url(Page *page, int64_t job, const char *component, const char *commit)
{
	const Job *loaded = page_job(page, job);
	const JobComponent *owner = loaded ? job_find_component(loaded, component) : NULL;

	return owner ? page_keep(page, job_commit_url(owner, commit)) : NULL;
}

const Reports *page_keep_reports(Page *page, Reports *reports)
{
	g_ptr_array_add(page->loaded, reports);
	return reports;
}

const Reports *page_load_reports(Page *page, const ReportQuery *query, GError **error)
{
	page->reports =
		page_keep_reports(page, reports_load(page->store, page->state, query, error));
	return page->reports;
}

json_t *page_findings_to_json(Page *page, const char *member)
{
	g_autoptr(json_t) reports = reports_to_json(page->reports);

	return json_incref(json_object_get(reports, member));
}
