/* Commits by id, subject or author; functions and benchmarks by name. */
#include "report/choose.h"
#include "web/parts.h"

enum { MOST_RESULTS = 50, COMMITS_READ = 10000 };

typedef struct {
	const char *query;
	CommitRow *commits;
	FunctionMatch *functions;
	BenchmarkMatch *benchmarks;
	size_t commit_count, function_count, benchmark_count;
} SearchView;

RECORD_DEFINE(SearchView, FIELD(SearchView, query),
	      FIELD_LIST(SearchView, commits, commit_count, CommitRow),
	      FIELD_LIST(SearchView, functions, function_count, FunctionMatch),
	      FIELD_LIST(SearchView, benchmarks, benchmark_count, BenchmarkMatch));

static const void *load_search(Page *page, G_GNUC_UNUSED GError **error)
{
	SearchView *view = arena_array(page->arena, SearchView, 0);
	char *text = g_strdup(page_text(page, "q") ? page_text(page, "q") : "");

	view->query = page_keep(page, g_strstrip(text));
	if (!*text)
		return view;
	if (report_check_id(text, NULL))
		view->commits = store_find_commits(page->store, page->arena, text, MOST_RESULTS,
						   &view->commit_count);
	if (!view->commit_count)
		view->commits = store_search_commits(page->store, page->arena, text, COMMITS_READ,
						     MOST_RESULTS, &view->commit_count);
	view->functions = store_search_functions(page->store, page->arena, text, MOST_RESULTS,
						 &view->function_count);
	view->benchmarks = store_search_benchmarks(page->store, page->arena, text, MOST_RESULTS,
						   &view->benchmark_count);
	return view;
}

static json_t *view_to_json(G_GNUC_UNUSED Page *page, const void *view)
{
	return record_to_json(RECORD(SearchView), view);
}

static void write_match(Grid *grid, ShortNames *names, const FunctionMatch *match)
{
	Page *page = grid->page;
	const char *job = match->job, *benchmark = match->benchmark;

	if (match->function) {
		part_name_cell(grid, names, match->function,
			       page_url(page, "history", NULL, "job", job, "benchmark", benchmark,
					"function", match->function, NULL));
		part_text_cell(grid, "name note", match->object, NULL);
	}
	part_text_cell(grid, "name", benchmark,
		       page_url(page, "history", NULL, "job", job, "benchmark", benchmark, NULL));
	part_text_cell(grid, "name", job, page_url(page, "job", job, NULL));
}

static void end_results(Grid *grid, size_t count)
{
	part_grid_end(grid);
	if (count == MOST_RESULTS)
		part_remark(grid->page, "There may be more; more words find fewer.");
}

static void write_search(Page *page, const void *data)
{
	const SearchView *view = data;
	Grid functions = part_section(page, "Functions", "Function|?Object|Benchmark|Job");
	Grid benchmarks = part_section(page, "Benchmarks", "Benchmark|Job");
	Grid commits = part_section(page, "Commits", COMMIT_HEADINGS);
	g_autoptr(ShortNames) names = short_names_new(SHORTEN_NAMES);

	for (size_t i = 0; i < view->function_count; i++)
		short_names_add(names, view->functions[i].function);
	part_trail(page, NULL);
	part_title(page,
		   *view->query ? page_format(page, "Search for \"%s\"", view->query) : "Search",
		   NULL);
	for (size_t i = 0; i < view->function_count; i++)
		write_match(&functions, names, &view->functions[i]);
	end_results(&functions, view->function_count);
	for (size_t i = 0; i < view->benchmark_count; i++)
		write_match(&benchmarks, names, &view->benchmarks[i]);
	end_results(&benchmarks, view->benchmark_count);
	for (size_t i = 0; i < view->commit_count; i++)
		part_commit_cells(&commits, &view->commits[i]);
	end_results(&commits, view->commit_count);
	if (!view->function_count && !view->benchmark_count && !view->commit_count)
		part_empty(page,
			   "Nothing was found. Try the start of a commit's id, words of a recent "
			   "commit's subject or author, or part of a function's name.");
}

const PageKind search_page = {"search", .parameters = {{"q", PARAMETER_TEXT}}, load_search,
			      write_search, view_to_json};
