#include "actions/explain.h"

#include "actions/request.h"
#include "hunt/boards.h"
#include "hunt/experiment/plan.h"
#include "hunt/lines.h"
#include "store/catalog.h"
#include "store/cause.h"
#include "sys/log.h"

static bool is_same_job(const Job *job, const Job *stored)
{
	for (size_t i = 0; i < stored->component_count; i++)
		if (!job_find_component(job, stored->components[i].name))
			return false;
	return g_str_equal(job->name, stored->name) && job->metric == stored->metric &&
	       job->component_count == stored->component_count;
}

/* As its file reads now, if that is still the job that made the findings; else as it was. */
static Job *load_job(Store *store, const char *state, int64_t config, GError **error)
{
	g_autoptr(json_t) snapshot = store_config_snapshot(store, config);
	g_autoptr(Job) stored = store_check(store, error) ? job_from_json(snapshot, error) : NULL;

	if (!stored)
		return NULL;
	/* The file says nothing of the confinement that a stranger's code needs. */
	if (!stored->confinement.enabled && g_file_test(stored->path, G_FILE_TEST_IS_REGULAR)) {
		g_autoptr(GPtrArray) jobs = job_load_all(stored->path, state, error);

		if (!jobs)
			return NULL;
		for (unsigned i = 0; i < jobs->len; i++)
			if (is_same_job(jobs->pdata[i], stored))
				return g_ptr_array_steal_index(jobs, i);
	}
	if (!stored->confinement.enabled)
		log_warning("%s no longer has the job %s with these components, so it is used "
			    "as it was",
			    stored->path, stored->name);
	return job_refresh_recipes(stored, state, error) ? g_steal_pointer(&stored) : NULL;
}

static void fetch(const Job *job, const char *state)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GError) why = NULL;
	g_autoptr(Repos) repos = repos_open(job, state, arena, &why);

	if (!repos || !repos_fetch(repos, &why))
		log_warning("%s; the tip is that of the last fetch", why->message);
}

static bool await_all(Store *store, const char *state, GArray *hunts, GError **error)
{
	g_array_append_vals(hunts, &(int64_t){0}, 1);
	return hunts->len == 1 ||
	       hunts_await(store, state, (const int64_t *)(void *)hunts->data, error);
}

static bool explain_hunt(Store *store, const char *state, const Report *report,
			 const ReportHunt *hunt, bool fresh, GError **error)
{
	g_autoptr(Job) job = load_job(store, state, hunt->config, error);
	g_autoptr(GArray) running = store_experiments_running(store, hunt->id);
	g_autoptr(GArray) hunts = g_array_new(FALSE, FALSE, sizeof(int64_t));

	if (!job || !await_all(store, state, running, error))
		return false;
	fetch(job, state);

	g_autoptr(json_t) snapshot = job_to_json(job);

	store_begin(store);

	const ExperimentRequest request = {
		job, store_config(store, store_job(store, job->name), snapshot, false), hunt->id,
		report->commit.id, fresh};

	experiments_request(store, &request, hunts);
	if (hunts->len)
		boards_revive(store, job, true);
	return store_commit(store, error) && await_all(store, state, hunts, error);
}

bool culprit_explain(Store *store, const char *state, const Reports *reports, bool fresh,
		     GError **error)
{
	const Report *report = reports->reports;

	if (report->status != SEARCH_CONFIRMED ||
	    !(report->hunts[0]->is_triaged || report->hunts[0]->is_trial))
		return error_set(error,
				 "%.*s is not a confirmed culprit of any job's history, and "
				 "experiments need one; `bisect show` says what is known of it",
				 REPORT_SHORT_ID, report->commit.id);
	for (size_t i = 0; i < report->hunt_count; i++)
		if (!explain_hunt(store, state, report, report->hunts[i], fresh, error))
			return false;
	return true;
}
