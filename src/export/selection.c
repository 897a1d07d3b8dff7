#include "export/selection.h"

#include "profile/read.h"
#include "report/choose.h"
#include "sys/array.h"
#include "sys/log.h"

static void add_once(GPtrArray *values, const char *value)
{
	if (!g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
		g_ptr_array_add(values, (void *)value);
}

static bool check_single(GPtrArray *values, const char *option, GError **error)
{
	if (values->len < 2)
		return true;
	g_ptr_array_add(values, NULL);

	g_autofree char *all = g_strjoinv(", ", (char **)values->pdata);
	return error_set(error, "choose with %s from %s", option, all);
}

MeasuredPoint *selection_points(const Selection *selection, Arena *arena, bool of_one_job,
				size_t *count, GError **error)
{
	const MeasuredFilter *filter = &selection->filter;
	g_autoptr(GPtrArray) commits = g_ptr_array_new(), jobs = g_ptr_array_new();

	if (filter->commit && !report_check_id(filter->commit, error))
		return NULL;

	MeasuredPoint *points = store_points_at(selection->store, arena, filter, count);
	for (size_t i = 0; i < *count; i++) {
		if (filter->commit)
			add_once(commits, points[i].sha);
		if (of_one_job)
			add_once(jobs, points[i].job);
	}
	if (!store_check(selection->store, error) || !check_single(commits, "more digits", error) ||
	    !check_single(jobs, "--job", error))
		return NULL;
	if (*count)
		return points;
	error_set(error, "%s has no measurements%s%s%s%s", selection->state,
		  filter->commit ? " of commit " : "", filter->commit ? filter->commit : "",
		  filter->job ? " in job " : "", filter->job ? filter->job : "");
	return NULL;
}

/* Adds the path of each recording that is still there. */
static bool find_recordings(const Selection *selection, GPtrArray *paths, GError **error)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GPtrArray) benchmarks = g_ptr_array_new(), boards = g_ptr_array_new();
	size_t left, count;
	const MeasuredPoint *points = selection_points(selection, arena, true, &left, error);

	if (!points)
		return false;
	/* With other components at other commits, the newest point that has runs is meant. */
	while (left-- > 0 && !paths->len) {
		const MeasuredRun *runs = store_runs_at(selection->store, arena, points[left].id,
							&selection->filter, &count);

		for (const MeasuredRun *run = runs; run < ARRAY_END(runs, count); run++) {
			g_autofree char *path =
				g_build_filename(selection->state, run->recording, NULL);

			if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
				continue;
			g_ptr_array_add(paths, g_steal_pointer(&path));
			add_once(benchmarks, run->benchmark);
			add_once(boards, run->board);
		}
	}
	if (!store_check(selection->store, error) ||
	    !check_single(benchmarks, "--benchmark", error) ||
	    !check_single(boards, "--board", error))
		return false;
	if (!paths->len)
		return error_set(error,
				 "commit %s has no such profile, or it was removed to stay within "
				 "keep_limit; `bisect export csv` lists its runs",
				 selection->filter.commit);
	log_info("the sum of %u run%s of %s on %s", paths->len, paths->len == 1 ? "" : "s",
		 (char *)benchmarks->pdata[0], (char *)boards->pdata[0]);
	return true;
}

Profile *selection_profile(const Selection *selection, GError **error)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(Profile) sum = profile_new();

	if (!find_recordings(selection, paths, error))
		return NULL;
	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(Profile) profile = profile_read_file(paths->pdata[i], error);

		if (!profile)
			return NULL;
		profile_merge(sum, profile);
	}
	return g_steal_pointer(&sum);
}
