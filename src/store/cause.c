#include "store/cause.h"

#include <math.h>

const char *const layout_outcome_names[] = {"not_tested", "survives", "luck", NULL};
const char *const revert_outcome_names[] = {"not_tested", "cures", "does_not_cure", "conflicts",
					    NULL};
static const char *const stage_names[] = {
	"plain", "layouts", "control", "alignments", "make_revert", "revert", "pass", "done", NULL};

static RECORD_DEFINE(CauseState, FIELDS(CauseState, is_due, was_had, is_moot, needs_flags, reason));
static RECORD_DEFINE(LayoutEffect, FIELDS(LayoutEffect, mean, error, raw, before_at, after_at));
static RECORD_DEFINE(CauseLayout, FIELD_RECORD(CauseLayout, state, CauseState),
		     FIELD_WORD(CauseLayout, outcome, layout_outcome_names),
		     FIELD_LIST(CauseLayout, layouts, count, LayoutEffect),
		     FIELDS(CauseLayout, awaits_control, is_reordered, alignment, is_incurable));
static RECORD_DEFINE(CausePass, FIELD_RECORD(CausePass, state, CauseState),
		     FIELDS(CausePass, name, details));
static RECORD_DEFINE(CauseRevert, FIELD_RECORD(CauseRevert, state, CauseState),
		     FIELD_WORD(CauseRevert, outcome, revert_outcome_names),
		     FIELDS(CauseRevert, tip, pairs, gain, low, high));
static RECORD_DEFINE(Cause, FIELDS(Cause, finding, experiment, is_running, problem),
		     FIELD_RECORD(Cause, layout, CauseLayout), FIELD_RECORD(Cause, pass, CausePass),
		     FIELD_RECORD(Cause, revert, CauseRevert));
static RECORD_DEFINE(ExperimentProgress, FIELD_WORD(ExperimentProgress, stage, stage_names),
		     FIELDS(ExperimentProgress, number, method, architecture, setback, plain_before,
			    plain_after, reverted, tip),
		     FIELDS(ExperimentProgress, before, after, observed, is_checked, pairs_judged,
			    runs_before));
static RECORD_DEFINE(ExperimentRow, FIELDS(ExperimentRow, is_automatic),
		     FIELD_RECORD(ExperimentRow, progress, ExperimentProgress));

Cause store_cause(Store *store, Arena *arena, int64_t finding)
{
	const Cause *cause = store_record(
		store, arena, RECORD(Cause),
		"SELECT finding, experiment, layout, pass, revert, state = 'running' AS is_running,"
		" iif(state = 'cancelled', 'it was cancelled', problem) AS problem"
		" FROM cause LEFT JOIN hunt ON hunt.id = experiment WHERE finding = ?",
		sql_int(finding));

	return cause ? *cause : (Cause){finding, .revert = {.gain = NAN, .low = NAN, .high = NAN}};
}

void store_cause_save(Store *store, const Cause *cause)
{
	g_autoptr(json_t) layout = record_to_json(RECORD(CauseLayout), &cause->layout);
	g_autoptr(json_t) pass = record_to_json(RECORD(CausePass), &cause->pass);
	g_autoptr(json_t) revert = record_to_json(RECORD(CauseRevert), &cause->revert);

	store_exec(store,
		   "INSERT INTO cause VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE"
		   " SET (experiment, layout, pass, revert) = (?2, ?3, ?4, ?5)"
		   " WHERE (experiment, layout, pass, revert) IS NOT (?2, ?3, ?4, ?5)",
		   sql_int(cause->finding), sql_id(cause->experiment), sql_json(layout),
		   sql_json(pass), sql_json(revert));
}

#define RECIPE_OF(finding)                                                                         \
	"(SELECT recipe FROM observation CROSS JOIN build ON build.id = observation.build"         \
	" WHERE observation.hunt = " finding ".hunt AND +build.benchmark = " finding ".benchmark)"

int64_t store_cause_twin(Store *store, int64_t finding)
{
	return store_int(store,
			 "SELECT max(twin.id) FROM finding AS this CROSS JOIN finding AS twin"
			 " INDEXED BY finding_by_commit USING (first_bad, benchmark, kind, metric)"
			 " CROSS JOIN cause ON cause.finding = twin.id"
			 " CROSS JOIN hunt ON hunt.id = experiment"
			 " WHERE this.id = ?1 AND twin.id < ?1 AND twin.function IS this.function"
			 " AND twin.score IS this.score AND state = 'done'"
			 /* A try builds its commit on a base of its own. */
			 " AND (twin.bad_point = this.bad_point OR NOT EXISTS (SELECT 1 FROM point"
			 " WHERE id IN (twin.bad_point, this.bad_point) AND variant = 'try'))"
			 " AND " RECIPE_OF("this") " = " RECIPE_OF("twin"),
			 sql_int(finding));
}

void store_experiment_add(Store *store, int64_t hunt, int64_t parent, double tell_by)
{
	store_exec(store, "UPDATE hunt SET parent = ? WHERE id = ?", sql_int(parent),
		   sql_int(hunt));
	store_exec(store,
		   "INSERT INTO experiment (hunt, tell_by, progress)"
		   " VALUES (?, ?, json_object('stage', ?))",
		   sql_int(hunt), sql_real(tell_by), sql_text(stage_names[STAGE_PLAIN]));
}

ExperimentRow store_experiment(Store *store, Arena *arena, int64_t hunt)
{
	const ExperimentRow *row = store_record(
		store, arena, RECORD(ExperimentRow),
		"SELECT tell_by > 0 AS is_automatic, progress FROM experiment WHERE hunt = ?",
		sql_int(hunt));

	return row ? *row : (ExperimentRow){.progress.stage = STAGE_DONE};
}

void store_experiment_save(Store *store, int64_t hunt, const ExperimentProgress *progress)
{
	g_autoptr(json_t) json = record_to_json(RECORD(ExperimentProgress), progress);

	store_exec(store, "UPDATE experiment SET progress = ?1 WHERE hunt = ?2 AND progress != ?1",
		   sql_json(json), sql_int(hunt));
}

GArray *store_experiment_findings(Store *store, int64_t hunt)
{
	return store_ints(store,
			  "SELECT finding FROM cause CROSS JOIN hunt ON hunt.id = experiment"
			  " CROSS JOIN finding ON finding.id = cause.finding WHERE experiment = ?"
			  " ORDER BY finding.id != parent, cost_before - cost_after, finding.id",
			  sql_int(hunt));
}

#define RUNNING_ON_HUNT                                                                            \
	"SELECT hunt.id FROM finding CROSS JOIN hunt ON hunt.parent = finding.id"                  \
	" WHERE finding.hunt = ? AND hunt.kind = 'experiment' AND +state = 'running'"

GArray *store_experiments_running(Store *store, int64_t hunt)
{
	return store_ints(store, RUNNING_ON_HUNT, sql_int(hunt));
}

double store_experiments_tell_by(Store *store, int64_t hunt)
{
	return store_real(store,
			  "SELECT max(tell_by) FROM experiment"
			  " WHERE hunt IN (" RUNNING_ON_HUNT ") AND NOT is_late",
			  sql_int(hunt));
}

void store_experiments_are_late(Store *store, int64_t hunt)
{
	store_exec(store,
		   "UPDATE experiment SET is_late = 1"
		   " WHERE hunt IN (" RUNNING_ON_HUNT ") AND tell_by > 0",
		   sql_int(hunt));
}

#define RUNS_OF_FINDING                                                                            \
	" FROM finding_pair CROSS JOIN pair ON pair.id = finding_pair.pair"                        \
	" CROSS JOIN run ON run.id = run_b"

unsigned store_finding_repeat(Store *store, int64_t finding)
{
	return store_int(store,
			 "SELECT coalesce(max(repeat), 1)" RUNS_OF_FINDING " WHERE finding = ?",
			 sql_int(finding));
}

const char **store_finding_hottest(Store *store, Arena *arena, int64_t finding)
{
	return store_texts(
		store, arena,
		"SELECT name" RUNS_OF_FINDING " CROSS JOIN count ON count.run = run.id"
		" CROSS JOIN function ON function.id = count.function WHERE finding = ?"
		" GROUP BY name ORDER BY total(coalesce(count.weight, count.samples)) DESC"
		" LIMIT 20",
		sql_int(finding));
}
