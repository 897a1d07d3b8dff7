#include "hunt/follow/look.h"

#include "hunt/lines.h"
#include "repo/history.h"

RECORD_DEFINE(LookRequest, FIELDS(LookRequest, job, baseline, broken, retries_broken, anchor),
	      FIELDS(LookRequest, stretch, good, bad, baseline_at, good_at),
	      FIELDS(LookRequest, culprits, submitted, cited, is_regular));
RECORD_DEFINE(LookResult, FIELDS(LookResult, job, from_anchor, of_stretch, anchor_lost, behind),
	      FIELDS(LookResult, dropped, notice), FIELD_LINE(LookResult, line),
	      FIELD_LINE(LookResult, backfill));

/* A point of the past, and where it is to be found again. */
typedef struct {
	const json_t *commits, *tips;
	/* If the mirror knows nothing of a commit: the last one before this date; else its own. */
	int64_t date;
	const json_t *fallback;
	GString *notice; /* is told what moved, unless it is NULL */
} Bookmark;

/* The component's commit in a point, in which it may have had another name. NULL if it is new. */
static const char *commit_of(const Repos *repos, size_t index, const json_t *point)
{
	const char *name, *commit = json_get_text(point, repos->job->components[index].name);
	const char *unclaimed = NULL;
	json_t *value;

	json_object_foreach ((json_t *)point, name, value) {
		if (commit || job_find_component(repos->job, name))
			continue;
		unclaimed = json_string_value(value);
		if (mirror_has_commit(repos->mirrors[index], unclaimed))
			commit = unclaimed;
	}
	return commit ? commit : unclaimed;
}

/* The newest commit that `commit` and the tip have in common. NULL without an error if none. */
static char *find_fork(Mirror *mirror, const char *commit, const char *tip, GError **error)
{
	return mirror_has_commit(mirror, commit) ? history_fork_point(mirror, commit, tip, error)
						 : NULL;
}

static char *regain_commit(Repos *repos, size_t index, const Bookmark *mark, GError **error)
{
	Mirror *mirror = repos->mirrors[index];
	const char *name = repos->job->components[index].name;
	const char *commit = commit_of(repos, index, mark->commits);
	const char *tip = json_get_text(mark->tips, name);
	GError *why = NULL;
	char *base = commit ? find_fork(mirror, commit, tip, &why) : g_strdup(tip);
	bool is_lost = !base && !why;

	if (is_lost)
		base = mark->fallback ? g_strdup(json_get_text(mark->fallback, name))
				      : history_before(mirror, tip, mark->date, &why);
	if (why)
		g_propagate_error(error, why);
	else if (mark->notice && commit && !g_str_equal(commit, base))
		g_string_append_printf(mark->notice,
				       "%s%s was force-pushed or is another branch now, so its "
				       "baseline moved from %.12s to %.12s%s",
				       mark->notice->len ? "; " : "", name, commit, base,
				       is_lost ? ", by their dates" : "");
	return base;
}

/* Moves a point back onto the history of the tips. */
static json_t *regain_history(Repos *repos, const Bookmark *mark, GError **error)
{
	json_t *regained = arena_keep_json(repos->arena, json_object());

	for (size_t i = 0; repos->mirrors[i]; i++) {
		g_autofree char *base = regain_commit(repos, i, mark, error);

		if (!base)
			return NULL;
		json_object_set_new(regained, repos->job->components[i].name, json_string(base));
	}
	return regained;
}

static bool is_in_history(Repos *repos, const char *commit, const json_t *tips, GError **error)
{
	for (size_t i = 0; repos->mirrors[i] && !*error; i++) {
		g_autofree char *fork =
			find_fork(repos->mirrors[i], commit,
				  json_get_text(tips, repos->job->components[i].name), error);

		if (g_strcmp0(fork, commit) == 0)
			return true;
	}
	return false;
}

static bool list_dropped(Repos *repos, const char *const *cited, const json_t *tips,
			 LookResult *result, GError **error)
{
	size_t count = cited ? g_strv_length((char **)cited) : 0, kept = 0;
	const char **dropped = arena_array(repos->arena, const char *, count);
	GError *why = NULL;

	for (size_t i = 0; i < count && !why; i++)
		if (!is_in_history(repos, cited[i], tips, &why))
			dropped[kept++] = cited[i];
	result->dropped = dropped;
	if (why)
		g_propagate_error(error, why);
	return !why;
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
	if (!line_of_range(repos, start, tips, &result->backfill, error))
		return false;
	line_find_reverts(repos, result->backfill, NULL);
	return true;
}

/* Ends the line `every` commits past what is known not to build, and gives the position of that. */
static size_t cut_line(Line *line, const LookRequest *request, unsigned every)
{
	size_t last = line->count - 1, start = 0;

	for (size_t i = 1; i <= last; i++)
		if (json_equal(line->points[i].commits, request->broken))
			start = i;
	if (start == last)
		line->count = request->retries_broken ? line->count : 1;
	else if (every)
		line->count = 1 + MIN(start + every, last);
	return start;
}

/* The revert of a culprit gets a range of its own, in which no other change can offset it. */
static void isolate_revert(Line *line, size_t broken, const char *const *culprits)
{
	for (size_t i = broken ? broken + 2 : 1; i < line->count && culprits; i++) {
		const char *reverts = line->points[i].revisions->reverts;

		if (reverts && g_strv_contains(culprits, reverts))
			line->count = MAX(i, 2);
	}
}

static bool prefer_anchor(Repos *repos, const json_t *anchor, const json_t *baseline,
			  LookResult *result, GError **error)
{
	const json_t *regained =
		regain_history(repos, &(Bookmark){anchor, baseline, .fallback = baseline}, error);

	if (!regained)
		return false;
	result->anchor_lost = !json_equal(regained, anchor) || json_equal(anchor, baseline);
	result->from_anchor = !result->anchor_lost;
	return result->anchor_lost ||
	       line_of_range(repos, regained, baseline, &result->line, error);
}

static bool prefer_stretch(Repos *repos, const LookRequest *request, const json_t *tips,
			   LookResult *result, GError **error)
{
	const json_t *bad = regain_history(
		repos, &(Bookmark){request->bad, tips, .fallback = request->baseline}, error);
	const json_t *good =
		bad ? regain_history(repos, &(Bookmark){request->good, bad, request->good_at},
				     error)
		    : NULL;

	result->of_stretch = true;
	return good && line_of_range(repos, good, bad, &result->line, error);
}

static bool look(Repos *repos, const LookRequest *request, LookResult *result, GError **error)
{
	const Job *job = repos->job;
	g_autoptr(GString) notice = g_string_new(NULL);
	const Bookmark mark = {request->baseline, repos_resolve(repos, NULL, error),
			       request->baseline_at, .notice = notice};
	const json_t *tips = mark.tips;
	const json_t *baseline = tips ? regain_history(repos, &mark, error) : NULL;

	if (!baseline || !line_of_range(repos, baseline, tips, &result->line, error))
		return false;
	result->job = arena_keep_json(repos->arena, job_to_json(job));
	result->behind = (int64_t)result->line.count - 1;
	result->notice = notice->len ? arena_text(repos->arena, notice->str) : NULL;

	size_t broken = cut_line(&result->line, request, job->watch.every);
	bool has_moved = !json_equal(request->baseline, baseline);
	if (notice->len && !list_dropped(repos, request->cited, tips, result, error))
		return false;
	if (!request->baseline && job->watch.backfill && !add_backfill(repos, tips, result, error))
		return false;
	if (!has_moved && request->stretch && !prefer_stretch(repos, request, tips, result, error))
		return false;
	if (!has_moved && !request->stretch && request->anchor &&
	    !prefer_anchor(repos, request->anchor, baseline, result, error))
		return false;
	/* Culprits that a person found may be of any branch, and no fix on this one is theirs. */
	if (!notice->len && result->line.count > 1 &&
	    !list_dropped(repos, request->submitted, tips, result, error))
		return false;
	line_find_reverts(repos, result->line, request->culprits);
	if (!result->of_stretch && !result->from_anchor)
		isolate_revert(&result->line, broken, request->culprits);
	return true;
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
	return repos && repos_fetch(repos, error) && look(repos, request, result, error) ? result
											 : NULL;
}
