#include "hunt/look.h"

#include "hunt/lines.h"
#include "repo/history.h"

/* The newest commit that `commit` and the tip have in common; the tip if there is none. */
static char *find_footing(Mirror *mirror, const char *commit, const char *tip, GError **error)
{
	g_autoptr(GError) why = NULL;
	char *fork = commit && mirror_has_commit(mirror, commit)
			     ? history_fork_point(mirror, commit, tip, &why)
			     : NULL;

	if (why) {
		g_propagate_error(error, g_steal_pointer(&why));
		return NULL;
	}
	return fork ? fork : g_strdup(tip);
}

/* Moves a point back onto the history of the tips. `notice`, unless NULL, is told what moved. */
static json_t *regain_history(Survey *survey, const json_t *point, const json_t *tips,
			      GString *notice, GError **error)
{
	g_autoptr(json_t) regained = json_object();

	for (size_t i = 0; survey->mirrors[i]; i++) {
		const char *name = survey->job->components[i].name;
		const char *commit = json_get_text(point, name);
		g_autofree char *footing =
			find_footing(survey->mirrors[i], commit, json_get_text(tips, name), error);

		if (!footing)
			return NULL;
		json_object_set_new(regained, name, json_string(footing));
		if (notice && commit && !g_str_equal(commit, footing))
			g_string_append_printf(notice,
					       "%s%s was force-pushed, so its baseline moved from "
					       "%.12s to %.12s",
					       notice->len ? "; " : "", name, commit, footing);
	}
	return g_steal_pointer(&regained);
}

static bool add_backfill(Survey *survey, const json_t *tips, json_t *result, GError **error)
{
	g_autoptr(json_t) start = json_object();

	for (size_t i = 0; survey->mirrors[i]; i++) {
		const char *name = survey->job->components[i].name;
		g_autofree char *commit =
			history_step_back(survey->mirrors[i], json_get_text(tips, name),
					  survey->job->watch.backfill, error);

		if (!commit)
			return false;
		json_object_set_new(start, name, json_string(commit));
	}
	return json_object_set_new(result, "backfill", survey_line(survey, start, tips, error)) ==
	       0;
}

/* Ends the line `every` commits past what is known not to build. */
static void cut_line(json_t *line, const json_t *broken, unsigned every)
{
	size_t last = json_array_size(line) - 1, start = 0;

	for (size_t i = 1; i <= last; i++)
		if (json_equal(json_object_get(json_array_get(line, i), "commits"), broken))
			start = i;
	size_t end = start == last ? 0 : every ? MIN(start + every, last) : last;
	while (last > end)
		json_array_remove(line, last--);
}

static bool prefer_anchor(Survey *survey, const json_t *anchor, const json_t *baseline,
			  json_t *result, GError **error)
{
	g_autoptr(json_t) regained = regain_history(survey, anchor, baseline, NULL, error);

	if (!regained)
		return false;
	if (!json_equal(regained, anchor) || json_equal(anchor, baseline))
		return json_object_set_new(result, "anchor_lost", json_true()) == 0;
	json_object_set_new(result, "from_anchor", json_true());
	return json_object_set_new(result, "line", survey_line(survey, anchor, baseline, error)) ==
	       0;
}

static json_t *look(Survey *survey, const json_t *request, GError **error)
{
	const json_t *known = json_object_get(request, "baseline");
	const json_t *anchor = json_object_get(request, "anchor");
	g_autoptr(GString) notice = g_string_new(NULL);
	g_autoptr(json_t) tips = survey_resolve(survey, NULL, error);
	g_autoptr(json_t) baseline =
		tips ? regain_history(survey, known, tips, notice, error) : NULL;
	json_t *line = baseline ? survey_line(survey, baseline, tips, error) : NULL;

	if (!line)
		return NULL;
	g_autoptr(json_t) result = json_pack(
		"{s:o, s:o, s:I, s:s*}", "job", job_to_json(survey->job), "line", line, "behind",
		(json_int_t)json_array_size(line) - 1, "notice", notice->len ? notice->str : NULL);
	cut_line(line, json_object_get(request, "broken"), survey->job->watch.every);
	if (!known && survey->job->watch.backfill && !add_backfill(survey, tips, result, error))
		return NULL;
	if (anchor && json_equal(known, baseline) &&
	    !prefer_anchor(survey, anchor, baseline, result, error))
		return NULL;
	return g_steal_pointer(&result);
}

json_t *look_at_job(const Job *job, const char *state, const json_t *request, GError **error)
{
	g_autoptr(json_t) snapshot = job_to_json(job);
	g_autoptr(Job) current = job_from_json(snapshot, error);

	/* A daemon outlives edits to the benchmarks' sources, which builds would refuse. */
	if (!current || !job_refresh_recipes(current, state, error))
		return NULL;
	g_autoptr(Survey) survey = survey_open(current, state, error);
	return survey && survey_fetch(survey, error) ? look(survey, request, error) : NULL;
}
