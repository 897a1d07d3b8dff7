#include "hunt/look.h"

#include "hunt/lines.h"
#include "repo/history.h"

RECORD_DEFINE(LookRequest, FIELDS(LookRequest, job, baseline, broken, anchor));
RECORD_DEFINE(LookResult, FIELDS(LookResult, job, from_anchor, anchor_lost, behind, notice),
	      FIELD_LINE(LookResult, line), FIELD_LINE(LookResult, backfill));

/* The newest commit that `commit` and the tip have in common; the tip if there is none. */
static char *find_base(Mirror *mirror, const char *commit, const char *tip, GError **error)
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
static json_t *regain_history(Repos *repos, const json_t *point, const json_t *tips,
			      GString *notice, GError **error)
{
	json_t *regained = arena_keep_json(repos->arena, json_object());

	for (size_t i = 0; repos->mirrors[i]; i++) {
		const char *name = repos->job->components[i].name;
		const char *commit = json_get_text(point, name);
		g_autofree char *base =
			find_base(repos->mirrors[i], commit, json_get_text(tips, name), error);

		if (!base)
			return NULL;
		json_object_set_new(regained, name, json_string(base));
		if (notice && commit && !g_str_equal(commit, base))
			g_string_append_printf(notice,
					       "%s%s was force-pushed, so its baseline moved from "
					       "%.12s to %.12s",
					       notice->len ? "; " : "", name, commit, base);
	}
	return regained;
}

static bool add_backfill(Repos *repos, const json_t *tips, LookResult *result, GError **error)
{
	json_t *start = arena_keep_json(repos->arena, json_object());

	for (size_t i = 0; repos->mirrors[i]; i++) {
		const char *name = repos->job->components[i].name;
		g_autofree char *commit =
			history_step_back(repos->mirrors[i], json_get_text(tips, name),
					  repos->job->watch.backfill, error);

		if (!commit)
			return false;
		json_object_set_new(start, name, json_string(commit));
	}
	return line_of_range(repos, start, tips, &result->backfill, error);
}

/* Ends the line `every` commits past what is known not to build. */
static void cut_line(Line *line, const json_t *broken, unsigned every)
{
	size_t last = line->count - 1, start = 0;

	for (size_t i = 1; i <= last; i++)
		if (json_equal(line->points[i].commits, broken))
			start = i;
	line->count = 1 + (start == last ? 0 : every ? MIN(start + every, last) : last);
}

static bool prefer_anchor(Repos *repos, const json_t *anchor, const json_t *baseline,
			  LookResult *result, GError **error)
{
	const json_t *regained = regain_history(repos, anchor, baseline, NULL, error);

	if (!regained)
		return false;
	result->anchor_lost = !json_equal(regained, anchor) || json_equal(anchor, baseline);
	result->from_anchor = !result->anchor_lost;
	return result->anchor_lost ||
	       line_of_range(repos, regained, baseline, &result->line, error);
}

static bool look(Repos *repos, const LookRequest *request, LookResult *result, GError **error)
{
	const Job *job = repos->job;
	g_autoptr(GString) notice = g_string_new(NULL);
	const json_t *tips = repos_resolve(repos, NULL, error);
	const json_t *baseline =
		tips ? regain_history(repos, request->baseline, tips, notice, error) : NULL;

	if (!baseline || !line_of_range(repos, baseline, tips, &result->line, error))
		return false;
	result->job = arena_keep_json(repos->arena, job_to_json(job));
	result->behind = (int64_t)result->line.count - 1;
	result->notice = notice->len ? arena_text(repos->arena, notice->str) : NULL;
	cut_line(&result->line, request->broken, job->watch.every);
	if (!request->baseline && job->watch.backfill && !add_backfill(repos, tips, result, error))
		return false;
	return !request->anchor || !json_equal(request->baseline, baseline) ||
	       prefer_anchor(repos, request->anchor, baseline, result, error);
}

LookResult *look_at_job(const Job *job, const char *state, const LookRequest *request, Arena *arena,
			GError **error)
{
	g_autoptr(json_t) snapshot = job_to_json(job);
	g_autoptr(Job) current = job_from_json(snapshot, error);
	LookResult *result = arena_array(arena, LookResult, 1);

	/* A daemon outlives edits to the benchmarks' sources, which builds would refuse. */
	if (!current || !job_refresh_recipes(current, state, error))
		return NULL;
	g_autoptr(Repos) repos = repos_open(current, state, arena, error);
	if (!repos || !repos_fetch(repos, error) || !look(repos, request, result, error))
		return NULL;
	line_find_reverts(repos, result->line);
	line_find_reverts(repos, result->backfill);
	return result;
}
