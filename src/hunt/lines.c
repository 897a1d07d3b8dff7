#include "hunt/lines.h"

#include "repo/commit.h"
#include "repo/history.h"
#include "repo/place.h"
#include "repo/reverts.h"
#include "repo/series.h"
#include "sys/array.h"
#include "sys/interrupt.h"

Repos *repos_open(const Job *job, const char *state, Arena *arena, GError **error)
{
	g_autoptr(Repos) repos = g_new0(Repos, 1);

	repos->job = job;
	repos->arena = arena;
	repos->mirrors = g_new0(Mirror *, job->component_count + 1);
	for (size_t i = 0; i < job->component_count; i++) {
		repos->mirrors[i] = mirror_open(state, job->components[i].repo, error);
		if (!repos->mirrors[i])
			return NULL;
		mirror_set_time_limit(repos->mirrors[i], job->time_limits.fetch);
	}
	return g_steal_pointer(&repos);
}

void repos_free(Repos *repos)
{
	if (!repos)
		return;
	for (Mirror **mirror = repos->mirrors; *mirror; mirror++)
		mirror_free(*mirror);
	g_free(repos->mirrors);
	g_free(repos);
}

static size_t component_index(const Repos *repos, const char *name)
{
	return job_find_component(repos->job, name) - repos->job->components;
}

Mirror *repos_mirror(const Repos *repos, const char *component)
{
	return repos->mirrors[component_index(repos, component)];
}

static const char *component_name(const Repos *repos, size_t index)
{
	return repos->job->components[index].name;
}

/* Gives NULL, for `return blame_component(...)`. */
static void *blame_component(const Repos *repos, size_t index, GError **error)
{
	error_prefix(error, "%s", component_name(repos, index));
	return NULL;
}

bool repos_fetch(Repos *repos, GError **error)
{
	for (size_t i = 0; repos->mirrors[i]; i++)
		if (!mirror_fetch(repos->mirrors[i], error))
			return blame_component(repos, i, error);
	return true;
}

const json_t *repos_resolve(Repos *repos, const char *const *revisions, GError **error)
{
	json_t *point = arena_keep_json(repos->arena, json_object());

	for (size_t i = 0; repos->mirrors[i]; i++) {
		const char *revision =
			revisions && revisions[i] ? revisions[i] : repos->job->components[i].branch;
		g_autofree char *commit = mirror_resolve(repos->mirrors[i], revision, error);

		if (!commit)
			return blame_component(repos, i, error);
		json_object_set_new(point, component_name(repos, i), json_string(commit));
	}
	return point;
}

const char **commits_in_order(const Job *job, const json_t *commits, Arena *arena)
{
	const char **ids = arena_array(arena, const char *, job->component_count);

	for (size_t i = 0; i < job->component_count; i++)
		ids[i] = json_get_text(commits, job->components[i].name);
	return ids;
}

static bool describe(Repos *repos, size_t index, const char *commit, Revision *revision,
		     GError **error)
{
	g_autoptr(CommitDetails) details = commit_describe(repos->mirrors[index], commit, error);

	if (!details)
		return blame_component(repos, index, error);
	*revision = (Revision){
		arena_text(repos->arena, details->id), arena_text(repos->arena, details->subject),
		arena_text(repos->arena, details->author_name),
		arena_text(repos->arena, details->author_email), details->commit_time};
	return true;
}

static const json_t *last_commits(const GArray *points)
{
	return points->len ? g_array_index(points, LinePoint, points->len - 1).commits : NULL;
}

static bool append_point(Repos *repos, GArray *points, const json_t *commits, bool is_merge,
			 GError **error)
{
	const json_t *previous = last_commits(points);
	Revision *revisions = arena_array(repos->arena, Revision, repos->job->component_count);
	LinePoint point = {.commits = commits, .revisions = revisions};

	for (size_t i = 0; repos->mirrors[i]; i++) {
		const char *name = component_name(repos, i), *commit = json_get_text(commits, name);

		if (g_strcmp0(commit, json_get_text(previous, name)) == 0)
			continue;
		if (!describe(repos, i, commit, &revisions[point.revision_count++], error))
			return false;
		if (!previous) {
			int64_t place = place_of_commit(repos->mirrors[i], commit);

			point.place = MAX(point.place, place);
		}
		if (previous && !point.component)
			point.component = arena_text(repos->arena, name);
	}
	point.merge = point.component && is_merge;
	g_array_append_val(points, point);
	return interrupt_check(error);
}

/* Moves one component to `entry`; the others stay as in `base`. */
static bool append_step(Repos *repos, GArray *points, const json_t *base, const char *component,
			const HistoryEntry *entry, GError **error)
{
	json_t *commits = arena_keep_json(repos->arena, json_deep_copy(base));

	json_object_set_new(commits, component, json_string(entry->id));
	return append_point(repos, points, commits, entry->is_merge, error);
}

static GArray *points_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(LinePoint));
}

static bool finish(Repos *repos, GArray *points, Line *line)
{
	line->points = arena_keep_array(repos->arena, points, &line->count);
	return true;
}

/* One component's way from the good end to the bad, and how far along it the line is. */
typedef struct {
	GArray *history;
	unsigned taken, last_turn;
} Walk;

static const HistoryEntry *next_entry(const Walk *walk)
{
	return walk->taken + 1 < walk->history->len
		       ? &g_array_index(walk->history, HistoryEntry, walk->taken + 1)
		       : NULL;
}

/* The one whose next commit is the oldest; of those, the one that has waited longest. */
static Walk *choose_walk(Walk *walks, size_t count)
{
	Walk *best = NULL;

	for (Walk *walk = walks; walk < ARRAY_END(walks, count); walk++) {
		const HistoryEntry *next = next_entry(walk),
				   *rival = best ? next_entry(best) : NULL;

		if (next && (!rival || next->date < rival->date ||
			     (next->date == rival->date && walk->last_turn < best->last_turn)))
			best = walk;
	}
	return best;
}

bool line_of_range(Repos *repos, const json_t *good, const json_t *bad, Line *line, GError **error)
{
	size_t count = repos->job->component_count;
	g_autoptr(GArray) points = points_new();
	g_autoptr(GPtrArray) histories =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	Walk *walks = arena_array(repos->arena, Walk, count);

	if (!append_point(repos, points, good, false, error))
		return false;
	for (size_t i = 0; i < count; i++) {
		const char *name = component_name(repos, i);

		walks[i].history = history_list(repos->mirrors[i], json_get_text(good, name),
						json_get_text(bad, name), error);
		if (!walks[i].history)
			return blame_component(repos, i, error);
		g_ptr_array_add(histories, walks[i].history);
	}
	for (Walk *walk; (walk = choose_walk(walks, count)); walk->taken++) {
		walk->last_turn = points->len;
		if (!append_step(repos, points, last_commits(points),
				 component_name(repos, walk - walks), next_entry(walk), error))
			return false;
	}
	return finish(repos, g_steal_pointer(&points), line);
}

bool line_of_ends(Repos *repos, const json_t *good, const json_t *bad, Line *line, GError **error)
{
	g_autoptr(GArray) points = points_new();

	if (!append_point(repos, points, good, false, error))
		return false;
	if (!json_equal(good, bad) && !append_point(repos, points, bad, false, error))
		return false;
	return finish(repos, g_steal_pointer(&points), line);
}

bool line_of_branches(Repos *repos, const json_t *before, const json_t *merge,
		      const char *component, Line *line, GError **error)
{
	Mirror *mirror = repos_mirror(repos, component);
	g_autoptr(GArray) points = points_new();
	g_autoptr(GPtrArray) branches = history_list_merged(
		mirror, json_get_text(merge, component), json_get_text(before, component), error);

	if (!branches)
		return false;
	for (unsigned i = 0; i < branches->len; i++) {
		g_autoptr(GArray) branch = points_new();
		const GArray *history = branches->pdata[i];

		for (unsigned j = 0; j < history->len; j++)
			if (!append_step(repos, branch, merge, component,
					 &g_array_index(history, HistoryEntry, j), error))
				return false;
		g_array_append_vals(points, branch->data, branch->len);
	}
	return finish(repos, g_steal_pointer(&points), line);
}

/* The original comes first, as it must be stored before what stands for it. */
static bool add_original(Repos *repos, size_t component, const char *original, LinePoint *point,
			 GError **error)
{
	Revision *both = arena_array(repos->arena, Revision, 2);

	if (!describe(repos, component, original, &both[0], error))
		return false;
	both[1] = point->revisions[0];
	both[1].original = both[0].sha;
	point->revisions = both;
	point->revision_count = 2;
	return true;
}

bool line_add_series(Repos *repos, Line *line, const char *component, const GArray *steps,
		     GError **error)
{
	g_autoptr(GArray) points = g_array_append_vals(points_new(), line->points, line->count);

	for (unsigned i = 0; i < steps->len; i++) {
		const SeriesStep *step = &g_array_index(steps, SeriesStep, i);
		HistoryEntry entry = {.is_merge = step->is_merge};

		g_strlcpy(entry.id, step->id, sizeof entry.id);
		if (!append_step(repos, points, last_commits(points), component, &entry, error))
			return false;
		if (*step->original &&
		    !add_original(repos, component_index(repos, component), step->original,
				  &g_array_index(points, LinePoint, points->len - 1), error))
			return false;
	}
	return finish(repos, g_steal_pointer(&points), line);
}

void line_place_alone(Repos *repos, LinePoint *point)
{
	point->place = 0;
	for (size_t i = 0; repos->mirrors[i]; i++) {
		const char *commit = json_get_text(point->commits, component_name(repos, i));
		/* Profiles may be imported without a job, and so without a branch. */
		const char *branch = repos->job->components[i].branch;
		g_autofree char *tip =
			mirror_resolve(repos->mirrors[i], branch ? branch : "HEAD", NULL);
		int64_t place = place_under_tip(repos->mirrors[i], commit, tip ? tip : commit);

		point->place = MAX(point->place, place);
	}
}

static void find_reverts(Repos *repos, Line line, size_t component, const char *const *older)
{
	g_autoptr(GPtrArray) revisions = g_ptr_array_new();
	g_autoptr(GPtrArray) commits = g_ptr_array_new();

	for (size_t i = 0; i < line.count; i++) {
		if (g_strcmp0(line.points[i].component, component_name(repos, component)) != 0)
			continue;
		g_ptr_array_add(revisions, line.points[i].revisions);
		g_ptr_array_add(commits, (char *)line.points[i].revisions->sha);
	}
	for (; revisions->len && older && *older; older++)
		g_ptr_array_insert(commits, 0, (char *)*older);

	unsigned first = commits->len - revisions->len;
	g_autoptr(GPtrArray) reverted = reverts_find(repos->mirrors[component], commits);
	for (unsigned i = 0; i < revisions->len; i++)
		((Revision *)revisions->pdata[i])->reverts =
			arena_text(repos->arena, reverted->pdata[first + i]);
}

void line_find_reverts(Repos *repos, Line line, const char *const *older)
{
	for (size_t i = 0; repos->mirrors[i]; i++)
		find_reverts(repos, line, i, older);
}
