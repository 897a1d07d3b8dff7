#include "demo/hunt.h"

#include "actions/request.h"
#include "sys/log.h"

/* Each is only checked for a 50% slowdown, which takes few runs and fills the dashboard. */
static const char *const stretches[][2] = {{"v1.1", "v1.2"}, {"v1.3", "v1.4"}, {"v1.5", "v1.6"}};

static int64_t hunt(Store *store, const char *state, const HuntRequest *request, GError **error)
{
	int64_t id = hunt_request(store, state, request, error);

	return id && hunt_await(store, state, id, error) ? id : 0;
}

static bool measure_history(Store *store, const char *state, const Job *job, GError **error)
{
	Job brief = *job;

	brief.thresholds.function = brief.thresholds.benchmark = 0.5;
	for (size_t i = 0; i < G_N_ELEMENTS(stretches); i++) {
		const char *const *ends = stretches[i];
		const HuntRequest request = {
			.kind = "range", .job = &brief, .good = &ends[0], .bad = &ends[1]};

		if (!hunt(store, state, &request, error))
			return false;
	}
	return true;
}

Reports *demo_hunt(const DemoProject *project, Store *store, const char *state, GError **error)
{
	static const char *const good = "v1", *const bad = "v2";
	g_autoptr(Job) job = job_load(project->job_path, state, error);
	const HuntRequest request = {
		.kind = "range", .job = job, .good = &good, .bad = &bad, .fresh = true};

	if (!job)
		return NULL;
	log_info("Measuring some releases briefly, for the dashboard.");
	if (!measure_history(store, state, job, error))
		return NULL;
	log_info("Hunting from %s to %s.", good, bad);

	const ReportQuery query = {.hunt = hunt(store, state, &request, error),
				   .depth = REPORT_FULL};
	return query.hunt ? reports_load(store, state, &query, error) : NULL;
}

bool demo_verdict_is_right(const DemoProject *project, const Reports *reports)
{
	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		if (report_is_real(report) && (report->status != SEARCH_CONFIRMED ||
					       !g_str_equal(report->commit.id, project->culprit)))
			return false;
	}
	return reports_any_real(reports);
}
