#include "actions/request.h"

#include "hunt/boards.h"
#include "hunt/kinds.h"
#include "job/timed.h"
#include "sys/text.h"

static bool is_chosen(const HuntRequest *request, const char *benchmark)
{
	for (size_t i = 0; i < request->claim_count; i++)
		if (g_str_equal(request->claims[i].benchmark, benchmark))
			return true;
	return !request->claim_count &&
	       (!request->benchmarks || g_strv_contains(request->benchmarks, benchmark) ||
		g_strv_contains(request->benchmarks, timed_build_benchmark(benchmark)));
}

static bool check_benchmark(const Job *job, const char *name, GError **error)
{
	if (job_find_benchmark(job, name))
		return true;

	g_autofree const char **names = hunt_all_benchmarks(job);
	const char *nearest = text_nearest(name, names);
	if (nearest)
		return error_set(error, "%s has no benchmark \"%s\" (did you mean \"%s\"?)",
				 job->name, name, nearest);
	return error_set(error, "%s has no benchmark \"%s\"", job->name, name);
}

static const char **choose_benchmarks(const HuntRequest *request, GError **error)
{
	const Job *job = request->job;

	for (const char *const *name = request->benchmarks; name && *name; name++)
		if (!check_benchmark(job, *name, error))
			return NULL;
	for (size_t i = 0; i < request->claim_count; i++)
		if (!check_benchmark(job, request->claims[i].benchmark, error))
			return NULL;

	const char **names = hunt_all_benchmarks(job), **next = names;
	for (const char **name = names; *name; name++)
		if (is_chosen(request, *name))
			*next++ = *name;
	*next = NULL;
	return names;
}

static bool has_commits(const Repos *repos, const char *const *revisions)
{
	for (size_t i = 0; repos->mirrors[i]; i++)
		if (!revisions || !revisions[i] ||
		    !mirror_has_commit(repos->mirrors[i], revisions[i]))
			return false;
	return true;
}

static bool list_points(const char *state, const HuntRequest *request, const HuntKind *kind,
			Arena *arena, Line *line, GError **error)
{
	g_autoptr(Repos) repos = repos_open(request->job, state, arena, error);

	if (!repos)
		return false;
	bool has_all = kind->is_pinned && has_commits(repos, request->good) &&
		       has_commits(repos, request->bad);
	if (!has_all && !request->is_fetched && !repos_fetch(repos, error))
		return false;
	if (request->changes)
		return try_prepare(repos, request->good, request->changes, request->change_count,
				   line, error);

	const json_t *good = repos_resolve(repos, request->good, error);
	const json_t *bad = good ? repos_resolve(repos, request->bad, error) : NULL;
	if (!bad || !kind->list(repos, good, bad, line, error))
		return false;
	line_find_reverts(repos, *line, NULL);
	line->points[line->count - 1].variant = request->variant;
	return true;
}

static int64_t find_or_create(Store *store, NewHunt *hunt)
{
	HuntRow *row = &hunt->row;

	row->good = hunt->line.points[0].id;
	row->bad = hunt->line.points[hunt->line.count - 1].id;
	row->id = store_hunt_find(store, row, hunt->benchmarks, &hunt->settings);
	if (!row->id)
		return hunt_create(store, hunt);
	store_hunt_resume(store, row);
	return row->id;
}

int64_t hunt_request(Store *store, const char *state, const HuntRequest *request, GError **error)
{
	const HuntKind *kind = hunt_kind_find(request->kind, error);
	g_autofree const char **benchmarks = kind ? choose_benchmarks(request, error) : NULL;
	g_autoptr(json_t) snapshot = job_to_json(request->job);
	g_autoptr(Arena) arena = arena_new();
	Line line;

	if (!benchmarks || !list_points(state, request, kind, arena, &line, error))
		return 0;
	store_begin(store);
	int64_t job = store_job(store, request->job->name);
	store_line_points(store, job, line);
	NewHunt hunt = {
		.row = {.job = job,
			.config = store_config(store, job, snapshot, !kind->is_pinned),
			.kind = kind->name,
			.attached = !request->detached,
			.fresh = request->fresh || kind->is_fresh,
			.patience = request->patience ? MAX(request->patience, 0)
						      : HUNT_DEFAULT_PATIENCE},
		.job = request->job,
		.line = line,
		.benchmarks = benchmarks,
		.settings = {.claims = request->claims, .claim_count = request->claim_count},
	};
	int64_t id = find_or_create(store, &hunt);
	boards_revive(store, request->job, true);
	return store_commit(store, error) ? id : 0;
}

static const char **revisions_at(Store *store, Arena *arena, const Job *job, int64_t point)
{
	return commits_in_order(job, arena_keep_json(arena, store_point_commits(store, point)),
				arena);
}

int64_t hunt_request_like(Store *store, const char *state, int64_t other, HuntRequest request,
			  GError **error)
{
	g_autoptr(Arena) arena = arena_new();
	HuntRow row = store_hunt(store, other);
	size_t count;
	const HuntBenchmark *benchmarks = store_hunt_benchmarks(store, arena, other, &count);
	const char **names = arena_array(arena, const char *, count);

	for (size_t i = 0; i < count; i++)
		names[i] = benchmarks[i].name;
	request.good = revisions_at(store, arena, request.job, row.good);
	request.bad = revisions_at(store, arena, request.job, row.bad);
	request.benchmarks = names;
	return store_check(store, error) ? hunt_request(store, state, &request, error) : 0;
}
