#include "hunt/experiment/plan.h"

#include "hunt/hunt.h"
#include "job/flags.h"
#include "job/timed.h"
#include "store/cause.h"
#include "store/names.h"
#include "sys/array.h"

#include <math.h>
#include <stdlib.h>

/* All chosen. Unless the job says, a report waits as long as its hunt took, within these. */
enum { SHORTEST_WAIT = 120, LONGEST_WAIT = 2 * 3600, MOST_BENCHMARKS = 3 };

static const CauseState NOT_ALLOWED = {
	.needs_flags = true,
	.reason = "the job mentions neither $BISECT_CFLAGS nor $BISECT_LDFLAGS"};

typedef struct {
	Store *store;
	Arena *arena;
	const Job *job;
	HuntRow parent;
	int64_t config;
	double tell_by; /* 0 if a person has asked */
	bool fresh;
	bool is_trial; /* its culprits have not landed */
} Planner;

/* What is known of one benchmark while its findings are gone through. */
typedef struct {
	bool is_allowed;
	const char *declined; /* why none is made by itself */
	bool has_pass;
} Choice;

static CauseState due_unless(const char *reason)
{
	return (CauseState){.is_due = !reason, .reason = reason};
}

static CauseState plan_layout(const FindingRow *row, const Choice *choice)
{
	const Metric *metric = metric_find(row->metric);

	if (finding_is_failure(row->kind) || is_timed_build(row->benchmark) ||
	    (metric != &metric_time && metric != &metric_elapsed && metric != &metric_score))
		return (CauseState){.is_moot = true,
				    .reason = "it is not about the speed of the payload's code"};
	return choice->is_allowed ? due_unless(choice->declined) : NOT_ALLOWED;
}

static CauseState plan_pass(const Planner *planner, const FindingRow *row, const Choice *choice)
{
	if (!row->function || is_timed_build(row->benchmark))
		return (CauseState){.is_moot = true,
				    .reason = "it is not about one function of the payload"};
	if (row->code != SEARCH_CODE_CHANGED)
		return (CauseState){.is_moot = true,
				    .reason =
					    "the function's instructions are not known to differ"};
	if (!choice->is_allowed)
		return NOT_ALLOWED;
	if (planner->job->confinement.enabled)
		return due_unless("it would run a stranger's compiler unconfined");
	return due_unless(choice->has_pass && planner->tell_by
				  ? "a larger finding was looked into instead"
				  : choice->declined);
}

static CauseState plan_revert(const Planner *planner, const FindingRow *row, const Choice *choice)
{
	const JobMail *mail = &planner->job->mail;
	bool mails_author = mail->enabled && mail->authors && row->code != SEARCH_CODE_MOVED;

	if (planner->is_trial)
		return (CauseState){.is_moot = true, .reason = "the commit has not landed"};
	if (g_str_equal(triage_names[row->triage], "fixed"))
		return due_unless("it has been fixed since");
	return due_unless(planner->tell_by && !mails_author && !choice->is_allowed
				  ? "no author is written to"
				  : choice->declined);
}

/* An outcome that a finding has stays, unless the experiment is to be made again. */
static bool is_replaced(const Planner *planner, const CauseState *old, const CauseState *new)
{
	return !old->was_had || (planner->fresh && new->is_due);
}

static bool plan_cause(const Planner *planner, const FindingRow *row, Choice *choice, Cause *cause)
{
	const CauseLayout layout = {plan_layout(row, choice)};
	const CausePass pass = {plan_pass(planner, row, choice)};
	const CauseRevert revert = {plan_revert(planner, row, choice), .gain = NAN, .low = NAN,
				    .high = NAN};

	if (is_replaced(planner, &cause->layout.state, &layout.state))
		cause->layout = layout;
	if (is_replaced(planner, &cause->pass.state, &pass.state))
		cause->pass = pass;
	if (is_replaced(planner, &cause->revert.state, &revert.state))
		cause->revert = revert;
	choice->has_pass |= cause->pass.state.is_due || cause->pass.state.was_had;
	return cause->layout.state.is_due || cause->pass.state.is_due || cause->revert.state.is_due;
}

static int64_t create(const Planner *planner, const FindingRow *row)
{
	LinePoint ends[] = {{.id = row->good_point},
			    {.id = row->bad_point, .component = row->component}};
	const NewHunt hunt = {.row = {.job = planner->parent.job,
				      .config = planner->config,
				      .kind = "experiment",
				      .attached = planner->parent.attached || !planner->tell_by},
			      .job = planner->job,
			      .line = {ends, G_N_ELEMENTS(ends)},
			      .benchmarks = (const char *const[]){row->benchmark, NULL}};
	int64_t id = hunt_create(planner->store, &hunt);

	store_experiment_add(planner->store, id, row->id, planner->tell_by);
	return id;
}

/* A culprit that is found again has had its experiments. */
static Cause find_cause(const Planner *planner, int64_t finding)
{
	int64_t twin = planner->tell_by && !planner->parent.fresh
			       ? store_cause_twin(planner->store, finding)
			       : 0;
	Cause cause = store_cause(planner->store, planner->arena, twin ? twin : finding);

	cause.finding = finding;
	return cause;
}

static bool go_together(const FindingRow *one, const FindingRow *other)
{
	return one->bad_point == other->bad_point && one->good_point == other->good_point &&
	       g_str_equal(one->benchmark, other->benchmark);
}

static const char *decline(const Planner *planner, const FindingRow *row, unsigned begun)
{
	if (!job_find_benchmark(planner->job, row->benchmark))
		return "the job no longer has the benchmark";
	if (!planner->tell_by)
		return NULL;
	if (planner->job->experiments.on_demand)
		return "the job makes experiments only on demand";
	if (planner->job->confinement.enabled)
		return "a stranger's code gets experiments only on demand";
	if (!planner->is_trial && !store_hunt_mails_authors(planner->store, planner->parent.id))
		return "this is old history";
	if (!g_str_equal(triage_names[row->triage], "open"))
		return "it has been fixed or triaged";
	return begun < MOST_BENCHMARKS ? NULL : "benchmarks that lost more were tested instead";
}

/* For `first`, and the later findings that go with it. Gives the new hunt, or 0. */
static int64_t plan_benchmark(const Planner *planner, const FindingRow *first,
			      const FindingRow *end, unsigned begun)
{
	const JobBenchmark *benchmark = job_find_benchmark(planner->job, first->benchmark);
	Choice choice = {!benchmark || job_allows_experiments(planner->job, benchmark),
			 decline(planner, first, begun)};
	int64_t hunt = 0;

	for (const FindingRow *row = first; row < end; row++) {
		if (!go_together(first, row))
			continue;

		Cause cause = find_cause(planner, row->id);
		bool is_copied = planner->tell_by && cause.experiment;

		if (cause.is_running)
			continue;
		if (!is_copied && plan_cause(planner, row, &choice, &cause))
			cause.experiment = hunt = hunt ? hunt : create(planner, row);
		store_cause_save(planner->store, &cause);
	}
	return hunt;
}

/* By culprit, then the benchmark that lost most, then the function that did. */
static int compare_findings(const void *one, const void *other)
{
	const FindingRow *a = one, *b = other;
	const double keys[][2] = {
		{(double)b->bad_point, (double)a->bad_point},
		{finding_is_failure(a->kind), finding_is_failure(b->kind)},
		{a->function != NULL, b->function != NULL},
		{round(100 * a->benchmark_change.change), round(100 * b->benchmark_change.change)},
		{a->cost_after - a->cost_before, b->cost_after - b->cost_before},
		{(double)b->id, (double)a->id},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (keys[i][0] != keys[i][1])
			return keys[i][0] > keys[i][1] ? -1 : 1;
	return 0;
}

static void plan(const Planner *planner, const char *culprit, GArray *hunts)
{
	const ReportQuery query = {
		.hunt = planner->parent.id, .commit = culprit, .status = "confirmed"};
	size_t count;
	FindingRow *rows = store_report_findings(planner->store, planner->arena, &query, &count);
	unsigned begun = 0;

	if (count)
		qsort(rows, count, sizeof *rows, compare_findings);
	for (const FindingRow *row = rows; row < ARRAY_END(rows, count); row++) {
		const FindingRow *earlier = rows;

		while (!go_together(earlier, row))
			earlier++;
		if (row > rows && row[-1].bad_point != row->bad_point)
			begun = 0;

		int64_t hunt =
			earlier == row ? plan_benchmark(planner, row, rows + count, begun) : 0;

		begun += hunt != 0;
		if (hunt)
			g_array_append_val(hunts, hunt);
	}
}

void experiments_begin(Store *store, const HuntRow *hunt, const Job *job, double now)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GArray) hunts = g_array_new(FALSE, FALSE, sizeof(int64_t));
	const HuntReportRow *row = store_report_hunt(store, arena, hunt->id);

	if (!row || !(row->is_triaged || row->is_trial))
		return;

	double wait = job->experiments.wait > 0
			      ? job->experiments.wait
			      : CLAMP(now - (double)row->started_at, SHORTEST_WAIT, LONGEST_WAIT);

	plan(&(Planner){store, arena, job, *hunt, hunt->config, now + wait,
			.is_trial = row->is_trial},
	     NULL, hunts);
}

void experiments_request(Store *store, const ExperimentRequest *request, GArray *hunts)
{
	g_autoptr(Arena) arena = arena_new();
	const HuntReportRow *row = store_report_hunt(store, arena, request->hunt);

	plan(&(Planner){store, arena, request->job, store_hunt(store, request->hunt),
			request->config, .fresh = request->fresh, .is_trial = row && row->is_trial},
	     request->culprit, hunts);
}
