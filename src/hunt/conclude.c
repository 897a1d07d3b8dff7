#include "hunt/conclude.h"

#include "hunt/audit.h"
#include "hunt/retry.h"
#include "state/locks.h"
#include "state/paths.h"
#include "store/board.h"
#include "store/pair.h"
#include "store/verdict.h"
#include "sys/log.h"

void conclude_in_trouble(Engine *engine, int64_t hunt, HuntState state, const char *problem)
{
	/* A command that waits for the hunt tells its user. */
	if (store_hunt_enter(engine_store(engine), hunt, state, problem) &&
	    !state_has_waiter(engine_state(engine), hunt))
		log_warning("hunt %" G_GINT64_FORMAT ": %s", hunt, problem);
}

/* Other jobs that are on the same commits now try this hunt's culprits first. */
static void spread_culprits(Engine *engine, const Hunt *finder)
{
	Store *store = engine_store(engine);
	g_autoptr(GArray) rows = store_hunts(store, HUNT_RUNNING);

	for (unsigned i = 0; i < rows->len; i++) {
		const HuntRow *row = &g_array_index(rows, HuntRow, i);

		if (row->fresh || row->job == finder->row.job ||
		    store_hunt_is_confirming(store, row->id))
			continue;
		g_autoptr(json_t) hints = store_hunt_known_culprits(store, row->id);
		if (json_array_size(hints) == 0)
			continue;
		HuntSettings settings = store_hunt_settings(store, engine_arena(engine), row->id);
		settings.hints = hints;
		store_hunt_set_settings(store, row->id, &settings);
		hunt_restart_soon(engine, row->id);
	}
}

static void warn_if_fixed_in_time(Store *store, const Hunt *hunt, size_t position,
				  SearchSummary *summary)
{
	const JobBenchmark *benchmark = hunt_benchmark(hunt, position);

	if (summary->is_fixed_in_time)
		hunt_warn(store, hunt->row.id,
			  "the work of %s is not fixed: it seems to run for a fixed time, so "
			  "nobody is blamed for a share that merely grew; give it \"work\"",
			  benchmark->name);
	/* Its scores have judged it. */
	if (benchmark->spec.score_count || benchmark->spec.results)
		summary->is_fixed_in_time = false;
}

static void store_results(Engine *engine, const Hunt *hunt)
{
	Store *store = engine_store(engine);
	SearchResults *results = search_results(hunt->search);
	bool has_findings = !hunt->kind->is_reversed || hunt->kind->names_gains;

	audit_conclude(engine, hunt, results);
	if (hunt->kind->revise)
		hunt->kind->revise(hunt, results);
	for (size_t i = 0; i < hunt->benchmark_count && !hunt->kind->is_reversed; i++) {
		warn_if_fixed_in_time(store, hunt, i, &results->summaries[i]);
		store_hunt_summarize(store, hunt->row.id, hunt->benchmarks[i].id,
				     &results->summaries[i]);
	}
	for (size_t i = 0; i < results->n_findings && has_findings; i++)
		store_verdict_add(store, hunt->row.id,
				  hunt->benchmarks[results->findings[i].benchmark].id,
				  &results->findings[i]);
	/* A stranger's code can make its runs show any noise. */
	for (size_t i = 0; i < results->n_boards && !hunt->job->confinement.enabled; i++) {
		int64_t board = results->boards[i].board;

		store_board_set_noise(
			store, board,
			noise_merge(store_board_noise(store, board), results->boards[i].noise));
	}
	if (hunt->kind->finish)
		hunt->kind->finish(engine, hunt, results);
	search_results_free(results);
}

static void conclude(Engine *engine, const Hunt *hunt)
{
	if (hunt->search)
		store_results(engine, hunt);
	else if (hunt->kind->finish)
		hunt->kind->finish(engine, hunt, &(SearchResults){0});
	store_hunt_enter(engine_store(engine), hunt->row.id, HUNT_CONCLUDED, NULL);

	unsigned real = store_verdicts_real(engine_store(engine), hunt->row.id);
	if (real)
		spread_culprits(engine, hunt);
	if (service_is_daemon(engine) && hunt->row.mails)
		log_info("%s: hunt %" G_GINT64_FORMAT " found %u regression%s", hunt->job->name,
			 hunt->row.id, real, real == 1 ? "" : "s");
}

/* One line. `log` gets the path of the build's log, if there is one. */
static char *explain_end(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
			 char **log)
{
	static const char *const failures[] = {[SEARCH_RAN] = "fails",
					       [SEARCH_CRASHED] = "crashes",
					       [SEARCH_WRONG_OUTPUT] = "answers wrongly",
					       [SEARCH_TIMED_OUT] = "runs out of time"};
	Store *store = engine_store(engine);
	int64_t point = hunt_end_at_fault(hunt, progress);
	const char *end = point == hunt->row.bad ? "bad" : "good";
	int64_t benchmark = hunt->benchmarks[progress->benchmark].id;
	g_autofree char *label = store_line_label(store, hunt->row.id, point);

	if (progress->state == SEARCH_GOOD_END_FAILS) {
		g_autofree char *detail = store_pair_failure(store, hunt->row.id, point, benchmark);

		return g_strdup_printf(
			"%s %s at the %s end, %s: %s", hunt->benchmarks[progress->benchmark].name,
			failures[progress->outcome], end, label, detail ? detail : "");
	}
	BuildRow build = hunt_build_at(engine, hunt, point, progress->benchmark);
	*log = state_resolve(engine_state(engine), build.log);
	return g_strdup_printf("the %s end, %s, does not build: %s", end, label,
			       build.reason ? build.reason : "");
}

static void leave_out(Engine *engine, Hunt *hunt, size_t position, const char *problem)
{
	g_autofree char *warning = g_strdup_printf("%s was not judged, as %s",
						   hunt->benchmarks[position].name, problem);

	log_warning("%s: %s", hunt->job->name, warning);
	store_hunt_warn(engine_store(engine), hunt->row.id, warning);
	store_watch_set_notice(engine_store(engine), hunt->row.job, warning);
	store_hunt_drop_benchmark(engine_store(engine), hunt->row.id, hunt->benchmarks[position].id,
				  problem);
	hunt_restart(engine, hunt);
}

static void give_up(Engine *engine, const Hunt *hunt, const char *problem, const char *log)
{
	g_autofree char *tail = log ? g_strchomp(file_read_tail(log, 10)) : NULL;
	g_autofree char *text = log ? g_strdup_printf("%s\nIts log is %s%s%s", problem, log,
						      *tail ? ", and ends:\n" : "", tail)
				    : g_strdup(problem);

	conclude_in_trouble(engine, hunt->row.id, HUNT_FAILED, text);
}

bool conclude_if_ended(Engine *engine, Hunt *hunt)
{
	SearchStep step;

	if (hunt->kind->take_step ||
	    (hunt->kind->next_build && hunt->kind->next_build(engine, hunt, &step)))
		return false;
	hunt->awaits_audit = false;
	while (hunt->search && !store_has_failed(engine_store(engine))) {
		SearchProgress progress = search_progress(hunt->search);
		g_autofree char *log = NULL;

		if (progress.state == SEARCH_RUNNING)
			return false;
		if (retry_failed_builds(engine, hunt, &progress)) {
			hunt_restart(engine, hunt);
			continue;
		}
		if (progress.state == SEARCH_DONE)
			break;
		g_autofree char *problem = explain_end(engine, hunt, &progress, &log);
		if (!hunt->kind->survives ||
		    !hunt->kind->survives(engine, hunt, &progress, problem)) {
			give_up(engine, hunt, problem, log);
			return true;
		}
		leave_out(engine, hunt, progress.benchmark, problem);
	}

	bool has_culprits;
	g_autoptr(GArray) due = audit_list_due(engine, hunt, &has_culprits);
	hunt->awaits_audit = due->len > 0;
	if (!hunt->awaits_audit)
		conclude(engine, hunt);
	return !hunt->awaits_audit;
}
