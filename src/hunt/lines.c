#include "hunt/lines.h"

#include "repo/commit.h"
#include "repo/history.h"
#include "sys/interrupt.h"

Survey *survey_open(const Job *job, const char *state, GError **error)
{
	g_autoptr(Survey) survey = g_new0(Survey, 1);

	survey->job = job;
	survey->mirrors = g_new0(Mirror *, job->component_count + 1);
	for (size_t i = 0; i < job->component_count; i++) {
		survey->mirrors[i] = mirror_open(state, job->components[i].repo, error);
		if (!survey->mirrors[i])
			return NULL;
		mirror_set_time_limit(survey->mirrors[i], job->time_limits.fetch);
	}
	return g_steal_pointer(&survey);
}

void survey_free(Survey *survey)
{
	if (!survey)
		return;
	for (Mirror **mirror = survey->mirrors; *mirror; mirror++)
		mirror_free(*mirror);
	g_free(survey->mirrors);
	g_free(survey);
}

static const char *component_name(const Survey *survey, size_t index)
{
	return survey->job->components[index].name;
}

/* Gives NULL, for `return blame_component(...)`. */
static void *blame_component(const Survey *survey, size_t index, GError **error)
{
	error_prefix(error, "%s", component_name(survey, index));
	return NULL;
}

bool survey_fetch(Survey *survey, GError **error)
{
	for (size_t i = 0; survey->mirrors[i]; i++)
		if (!mirror_fetch(survey->mirrors[i], error))
			return blame_component(survey, i, error);
	return true;
}

json_t *survey_resolve(Survey *survey, const char *const *revisions, GError **error)
{
	g_autoptr(json_t) point = json_object();

	for (size_t i = 0; survey->mirrors[i]; i++) {
		const char *revision = revisions && revisions[i]
					       ? revisions[i]
					       : survey->job->components[i].branch;
		g_autofree char *commit = mirror_resolve(survey->mirrors[i], revision, error);

		if (!commit)
			return blame_component(survey, i, error);
		json_object_set_new(point, component_name(survey, i), json_string(commit));
	}
	return g_steal_pointer(&point);
}

json_t *survey_describe(Mirror *mirror, const char *commit, GError **error)
{
	g_autoptr(CommitDetails) details = commit_describe(mirror, commit, error);

	if (!details)
		return NULL;
	return json_pack("{s:s, s:o, s:o, s:o, s:I}", "sha", details->id, "subject",
			 json_text(details->subject), "author_name",
			 json_text(details->author_name), "author_email",
			 json_text(details->author_email), "committed_at",
			 (json_int_t)details->commit_time);
}

static const json_t *last_point(const json_t *line)
{
	return json_object_get(json_array_get(line, json_array_size(line) - 1), "commits");
}

static bool append_point(Survey *survey, json_t *line, const json_t *point, bool is_merge,
			 GError **error)
{
	const json_t *previous = last_point(line);
	g_autoptr(json_t) revisions = json_array();
	const char *moved = NULL;

	for (size_t i = 0; survey->mirrors[i]; i++) {
		const char *name = component_name(survey, i), *commit = json_get_text(point, name);

		if (g_strcmp0(commit, json_get_text(previous, name)) == 0)
			continue;
		json_t *revision = survey_describe(survey->mirrors[i], commit, error);
		if (!revision)
			return blame_component(survey, i, error);
		json_array_append_new(revisions, revision);
		if (previous && !moved)
			moved = name;
	}
	json_array_append_new(line, json_pack("{s:o, s:s?, s:b, s:O}", "commits",
					      json_deep_copy(point), "component", moved, "merge",
					      moved && is_merge, "revisions", revisions));
	return interrupt_check(error);
}

/* Moves one component along `history`, from its entry `from` on; the others stay as in `base`. */
static bool append_history(Survey *survey, json_t *line, const json_t *base, const char *component,
			   const GArray *history, unsigned from, GError **error)
{
	g_autoptr(json_t) point = json_deep_copy(base);

	for (unsigned i = from; i < history->len; i++) {
		const HistoryEntry *entry = &g_array_index(history, HistoryEntry, i);

		json_object_set_new(point, component, json_string(entry->id));
		if (!append_point(survey, line, point, entry->is_merge, error))
			return false;
	}
	return true;
}

json_t *survey_line(Survey *survey, const json_t *good, const json_t *bad, GError **error)
{
	g_autoptr(json_t) line = json_array();

	if (!append_point(survey, line, good, false, error))
		return NULL;
	for (size_t i = 0; survey->mirrors[i]; i++) {
		const char *name = component_name(survey, i);
		g_autoptr(GArray) history =
			history_list(survey->mirrors[i], json_get_text(good, name),
				     json_get_text(bad, name), error);

		if (!history)
			return blame_component(survey, i, error);
		if (!append_history(survey, line, last_point(line), name, history, 1, error))
			return NULL;
	}
	return g_steal_pointer(&line);
}

json_t *survey_ends(Survey *survey, const json_t *good, const json_t *bad, GError **error)
{
	g_autoptr(json_t) line = json_array();

	if (!append_point(survey, line, good, false, error))
		return NULL;
	if (!json_equal(good, bad) && !append_point(survey, line, bad, false, error))
		return NULL;
	return g_steal_pointer(&line);
}

json_t *survey_branch(Survey *survey, const json_t *before, const json_t *merge,
		      const char *component, GError **error)
{
	const Job *job = survey->job;
	Mirror *mirror = survey->mirrors[job_find_component(job, component) - job->components];
	g_autoptr(json_t) line = json_array();
	g_autoptr(GPtrArray) branches = history_list_merged(
		mirror, json_get_text(merge, component), json_get_text(before, component), error);

	if (!branches)
		return NULL;
	if (branches->len == 1 &&
	    !append_history(survey, line, merge, component, branches->pdata[0], 0, error))
		return NULL;
	return g_steal_pointer(&line);
}
