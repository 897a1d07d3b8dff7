#include "actions/request.h"

#include "hunt/boards.h"
#include "hunt/lines.h"
#include "store/catalog.h"
#include "store/line.h"
#include "sys/text.h"

static bool is_chosen(const HuntRequest *request, const char *benchmark)
{
	for (size_t i = 0; i < request->claim_count; i++)
		if (g_str_equal(request->claims[i].benchmark, benchmark))
			return true;
	return !request->claim_count &&
	       (!request->benchmarks || g_strv_contains(request->benchmarks, benchmark));
}

static bool check_benchmark(const Job *job, const char *name, GError **error)
{
	if (job_find_benchmark(job, name))
		return true;

	g_autoptr(json_t) all = hunt_all_benchmarks(job);
	g_auto(GStrv) names = json_to_strv(all);
	const char *nearest = text_nearest(name, (const char *const *)names);
	if (nearest)
		return error_set(error, "%s has no benchmark \"%s\" (did you mean \"%s\"?)",
				 job->name, name, nearest);
	return error_set(error, "%s has no benchmark \"%s\"", job->name, name);
}

static json_t *choose_benchmarks(const HuntRequest *request, GError **error)
{
	const Job *job = request->job;

	for (const char *const *name = request->benchmarks; name && *name; name++)
		if (!check_benchmark(job, *name, error))
			return NULL;
	for (size_t i = 0; i < request->claim_count; i++)
		if (!check_benchmark(job, request->claims[i].benchmark, error))
			return NULL;

	json_t *names = json_array();
	for (size_t i = 0; i < job->benchmark_count; i++)
		if (is_chosen(request, job->benchmarks[i].name))
			json_array_append_new(names, json_text(job->benchmarks[i].name));
	return names;
}

static json_t *list_claims(const HuntRequest *request)
{
	json_t *claims = request->claim_count ? json_array() : NULL;

	for (size_t i = 0; i < request->claim_count; i++)
		json_array_append_new(claims,
				      json_pack("[ooo]", json_text(request->claims[i].benchmark),
						json_text(request->claims[i].function),
						json_text(request->claims[i].status)));
	return claims;
}

static bool has_commits(const Survey *survey, const char *const *revisions)
{
	for (size_t i = 0; survey->mirrors[i]; i++)
		if (!revisions || !revisions[i] ||
		    !mirror_has_commit(survey->mirrors[i], revisions[i]))
			return false;
	return true;
}

static json_t *list_range(const char *state, const HuntRequest *request, GError **error)
{
	g_autoptr(Survey) survey = survey_open(request->job, state, error);

	if (!survey)
		return NULL;
	bool is_pinned = request->claim_count && has_commits(survey, request->good) &&
			 has_commits(survey, request->bad);
	if (!is_pinned && !survey_fetch(survey, error))
		return NULL;
	g_autoptr(json_t) good = survey_resolve(survey, request->good, error);
	g_autoptr(json_t) bad = good ? survey_resolve(survey, request->bad, error) : NULL;
	if (!bad)
		return NULL;
	return request->claim_count ? survey_ends(survey, good, bad, error)
				    : survey_line(survey, good, bad, error);
}

static int64_t find_or_create(Store *store, NewHunt *hunt)
{
	HuntRow *row = &hunt->row;

	row->good = g_array_index(hunt->points, int64_t, hunt->from);
	row->bad = g_array_index(hunt->points, int64_t, hunt->to);
	row->id = store_hunt_find(store, row, hunt->benchmarks, hunt->claims);
	if (!row->id)
		return hunt_create(store, hunt);
	store_hunt_resume(store, row);
	return row->id;
}

int64_t hunt_request(Store *store, const char *state, const HuntRequest *request, GError **error)
{
	bool reproduces = request->claim_count > 0;
	g_autoptr(json_t) benchmarks = choose_benchmarks(request, error);
	g_autoptr(json_t) line = benchmarks ? list_range(state, request, error) : NULL;
	g_autoptr(json_t) claims = list_claims(request);
	g_autoptr(json_t) snapshot = job_to_json(request->job);

	if (!line)
		return 0;
	store_begin(store);
	int64_t job = store_job(store, request->job->name);
	g_autoptr(GArray) points = store_line_points(store, job, line);
	NewHunt hunt = {
		.row = {.job = job,
			.config = store_config(store, job, snapshot, !reproduces),
			.kind = reproduces ? HUNT_REPRODUCE : HUNT_RANGE,
			.attached = !request->detached,
			.fresh = request->fresh || reproduces,
			.patience = request->patience ? MAX(request->patience, 0)
						      : HUNT_DEFAULT_PATIENCE},
		.job = request->job,
		.line = line,
		.points = points,
		.to = points->len - 1,
		.benchmarks = benchmarks,
		.claims = claims,
	};
	int64_t id = find_or_create(store, &hunt);
	boards_revive(store, request->job, true);
	return store_commit(store, error) ? id : 0;
}
