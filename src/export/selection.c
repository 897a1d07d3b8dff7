#include "export/selection.h"

#include "profile/read.h"
#include "report/choose.h"
#include "sys/log.h"

bool selection_check_single(const json_t *rows, const char *key, const char *option, GError **error)
{
	g_autoptr(GPtrArray) values = g_ptr_array_new();

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const char *value = json_get_text(json_array_get(rows, i), key);

		if (value && !g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
			g_ptr_array_add(values, (void *)value);
	}
	if (values->len < 2)
		return true;
	g_ptr_array_add(values, NULL);

	g_autofree char *all = g_strjoinv(", ", (char **)values->pdata);
	return error_set(error, "choose with %s from %s", option, all);
}

json_t *selection_points(const Selection *selection, GError **error)
{
	const MeasuredFilter *filter = &selection->filter;

	if (filter->commit && !report_check_id(filter->commit, error))
		return NULL;

	g_autoptr(json_t) points = store_points_at(selection->store, filter);
	if (!store_check(selection->store, error) ||
	    (filter->commit && !selection_check_single(points, "sha", "more digits", error)))
		return NULL;
	if (json_array_size(points))
		return g_steal_pointer(&points);
	error_set(error, "%s has no measurements%s%s%s%s", selection->state,
		  filter->commit ? " of commit " : "", filter->commit ? filter->commit : "",
		  filter->job ? " in job " : "", filter->job ? filter->job : "");
	return NULL;
}

static char *recording_path(const Selection *selection, const json_t *run)
{
	return g_build_filename(selection->state, json_get_text(run, "recording"), NULL);
}

static bool has_recording(const Selection *selection, const json_t *run)
{
	g_autofree char *path = recording_path(selection, run);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static json_t *recorded_runs(const Selection *selection, GError **error)
{
	g_autoptr(json_t) points = selection_points(selection, error);

	if (!points || !selection_check_single(points, "job", "--job", error))
		return NULL;

	/* With other components at other commits, the newest point that has runs is meant. */
	g_autoptr(json_t) recorded = json_array();
	for (size_t p = json_array_size(points); p-- > 0 && !json_array_size(recorded);) {
		g_autoptr(json_t) runs = store_runs_at(
			selection->store, json_get_integer(json_array_get(points, p), "id"),
			&selection->filter);

		for (size_t i = 0; i < json_array_size(runs); i++)
			if (has_recording(selection, json_array_get(runs, i)))
				json_array_append(recorded, json_array_get(runs, i));
	}
	if (!store_check(selection->store, error) ||
	    !selection_check_single(recorded, "benchmark", "--benchmark", error) ||
	    !selection_check_single(recorded, "board", "--board", error))
		return NULL;
	return g_steal_pointer(&recorded);
}

Profile *selection_profile(const Selection *selection, GError **error)
{
	g_autoptr(json_t) runs = recorded_runs(selection, error);
	g_autoptr(Profile) sum = profile_new();

	if (!runs)
		return NULL;
	if (!json_array_size(runs)) {
		error_set(error,
			  "commit %s has no such profile, or it was removed to stay within "
			  "keep_limit; `bisect export csv` lists its runs",
			  selection->filter.commit);
		return NULL;
	}
	for (size_t i = 0; i < json_array_size(runs); i++) {
		g_autofree char *path = recording_path(selection, json_array_get(runs, i));
		g_autoptr(Profile) profile = profile_read_file(path, error);

		if (!profile)
			return NULL;
		profile_merge(sum, profile);
	}
	log_info("the sum of %zu run%s of %s on %s", json_array_size(runs),
		 json_array_size(runs) == 1 ? "" : "s",
		 json_get_text(json_array_get(runs, 0), "benchmark"),
		 json_get_text(json_array_get(runs, 0), "board"));
	return g_steal_pointer(&sum);
}
