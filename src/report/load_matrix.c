/* Which jobs of a matrix a culprit affects. A job's silence counts only if it has looked. */
#include "report/loader.h"
#include "report/verdict.h"
#include "store/matrix.h"

static char *doubt_of_hunt(const Report *report, const ReportHunt *hunt)
{
	if (hunt->state == HUNT_RUNNING || hunt->state == HUNT_BLOCKED)
		return g_strdup("its hunt has not ended");
	if (hunt->state != HUNT_CONCLUDED && hunt->state != HUNT_DONE)
		return g_strdup_printf("its hunt %s",
				       hunt->state == HUNT_CANCELLED ? "was cancelled" : "failed");
	for (const ReportFinding **each = report->findings; *each; each++) {
		const ReportBenchmark *benchmark = loader_benchmark(hunt, (*each)->benchmark->name);
		g_autofree char *doubt =
			benchmark ? verdict_doubt(&(Reports){0}, hunt, benchmark) : NULL;

		if (hunt->metric != (*each)->hunt->metric)
			return g_strdup_printf("it measures %s", hunt->metric->name);
		if (!benchmark || doubt)
			return g_strdup_printf("it has no verdict on %s", (*each)->benchmark->name);
	}
	return NULL;
}

static ReportMatrixJob judge(Loader *loader, const Report *report, const char *job)
{
	const SiblingRow *row =
		store_sibling(loader->store, loader->arena, report->findings[0]->id, job);
	const LoadedHunt *loaded = row && row->hunt ? loader_hunt(loader, row->hunt, NULL) : NULL;
	ReportMatrixJob result = {arena_line(loader->arena, job), MATRIX_UNJUDGED};

	if (row && row->is_confirmed)
		result.standing = MATRIX_AFFECTED;
	else if (!loaded)
		result.reason = "it has not hunted this commit";
	else if (row->is_suspected)
		result.reason = "it has a finding that may be this commit's";
	else if (row->holds_fix)
		result.reason = "its range also holds the fix";
	else if (!(result.reason = arena_keep(loader->arena, doubt_of_hunt(report, &loaded->hunt))))
		result.standing = MATRIX_UNAFFECTED;
	return result;
}

void loader_add_matrix(Loader *loader, Report *report)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (size_t i = 0; report->status == SEARCH_CONFIRMED && i < report->hunt_count; i++) {
		const LoadedHunt *loaded = (const LoadedHunt *)report->hunts[i];

		for (char **name = loaded->job->matrix_jobs; loaded->hunt.is_triaged && *name;
		     name++)
			if (!g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
				g_ptr_array_add(names, *name);
	}

	ReportMatrixJob *matrix = arena_array(loader->arena, ReportMatrixJob, names->len);
	for (unsigned i = 0; i < names->len; i++)
		matrix[i] = judge(loader, report, names->pdata[i]);
	report->matrix = matrix;
	report->matrix_count = names->len;
}
