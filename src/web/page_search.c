/* Commits by id, subject or author; functions and benchmarks by name. */
#include "report/choose.h"
#include "store/browse.h"
#include "web/parts.h"

enum { MOST_RESULTS = 50, COMMITS_READ = 10000 };

static json_t *find_commits(Page *page, const char *text)
{
	if (report_check_id(text, NULL)) {
		g_autoptr(json_t) by_id = store_find_commits(page->store, text, MOST_RESULTS);

		if (json_array_size(by_id))
			return g_steal_pointer(&by_id);
	}
	return store_search_commits(page->store, text, COMMITS_READ, MOST_RESULTS);
}

static json_t *load_search(Page *page, G_GNUC_UNUSED GError **error)
{
	g_autofree char *text = g_strdup(page_text(page, "q") ? page_text(page, "q") : "");

	if (!*g_strstrip(text))
		return json_pack("{s:s, s:[], s:[], s:[]}", "query", text, "commits", "functions",
				 "benchmarks");
	return json_pack("{s:s, s:o, s:o, s:o}", "query", text, "commits", find_commits(page, text),
			 "functions", store_search_functions(page->store, text, MOST_RESULTS),
			 "benchmarks", store_search_benchmarks(page->store, text, MOST_RESULTS));
}

static void write_names(Page *page, const json_t *rows)
{
	bool has_functions = json_get_text(json_array_get(rows, 0), "function");
	Grid grid =
		part_grid(page, has_functions ? "Function|?Object|Benchmark|Job" : "Benchmark|Job");
	const json_t *row;

	EACH (row, rows) {
		const char *job = json_get_text(row, "job"),
			   *function = json_get_text(row, "function");
		const char *benchmark = json_get_text(row, "benchmark");

		if (has_functions) {
			part_text_cell(&grid, "name code", function,
				       page_url(page, "history", NULL, "job", job, "benchmark",
						benchmark, "function", function, NULL));
			part_text_cell(&grid, "name note", json_get_text(row, "object"), NULL);
		}
		part_text_cell(
			&grid, "name", benchmark,
			page_url(page, "history", NULL, "job", job, "benchmark", benchmark, NULL));
		part_text_cell(&grid, "name", job, page_url(page, "job", job, NULL));
	}
	part_grid_end(&grid);
}

static void write_search(Page *page, const json_t *data)
{
	static const struct {
		const char *heading, *key;
		void (*write)(Page *page, const json_t *rows);
	} sections[] = {{"Functions", "functions", write_names},
			{"Benchmarks", "benchmarks", write_names},
			{"Commits", "commits", part_commits}};
	const char *text = json_get_text(data, "query");
	size_t found = 0;

	part_trail(page, NULL);
	part_title(page, *text ? page_format(page, "Search for \"%s\"", text) : "Search", NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
		const json_t *rows = json_object_get(data, sections[i].key);

		part_section(page, sections[i].heading, rows, sections[i].write);
		if (json_array_size(rows) == MOST_RESULTS)
			part_remark(page, "There may be more; a longer text finds fewer.");
		found += json_array_size(rows);
	}
	if (!found)
		part_empty(page,
			   "Nothing was found. Try the start of a commit's id, words of a recent "
			   "commit's subject or author, or part of a function's name.");
}

const PageKind search_page = {"search", .parameters = {{"q", PARAMETER_TEXT}}, load_search,
			      write_search};
