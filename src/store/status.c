#include "store/status.h"

#include "store/catalog.h"
#include "store/names.h"

#include <math.h>

enum { MOST_MESSAGES = 20 };

RECORD_DEFINE(StatusJob, FIELDS(StatusJob, name, baseline, anchor, broken, behind, hunt),
	      FIELDS(StatusJob, looked_at, progressed_at, stalled_at, problem, notice,
		     review_problem),
	      FIELD_LIST(StatusJob, unjudged, unjudged_count, Unjudged));
RECORD_DEFINE(StatusHunt, FIELDS(StatusHunt, id, job, kind),
	      FIELD_WORD(StatusHunt, state, hunt_state_names),
	      FIELDS(StatusHunt, good, bad, commits, attached, problem, builds, runs),
	      FIELDS(StatusHunt, builds_left, runs_left, seconds_left, started_at, served));
RECORD_DEFINE(StatusWork, FIELDS(StatusWork, id, kind, resource, hunt, summary, started_at, pid),
	      FIELDS(StatusWork, usual_seconds, longest_seconds));
RECORD_DEFINE(StatusBoard, FIELDS(StatusBoard, name, is_used),
	      FIELD_WORD(StatusBoard, state, board_state_names),
	      FIELDS(StatusBoard, problem, faults, failing_since, worked_at, noise_common,
		     noise_own));
RECORD_DEFINE(StatusMessage, FIELDS(StatusMessage, job, channel, recipient, subject, state),
	      FIELDS(StatusMessage, tries, problem, retry_at, composed_at));
RECORD_DEFINE(StatusOutbox, FIELDS(StatusOutbox, waiting, failed, sent),
	      FIELD_LIST(StatusOutbox, messages, message_count, StatusMessage));
RECORD_DEFINE(Status, FIELD_LIST(Status, jobs, job_count, StatusJob),
	      FIELD_LIST(Status, hunts, hunt_count, StatusHunt),
	      FIELD_LIST(Status, work, work_count, StatusWork),
	      FIELD_LIST(Status, boards, board_count, StatusBoard),
	      FIELD_RECORD(Status, outbox, StatusOutbox), FIELD(Status, daemon));

#define SELECT_HUNTS                                                                               \
	"SELECT hunt.id, job.name AS job, kind, state, good.sha AS good, bad.sha AS bad,"          \
	" (SELECT max(position) FROM line_point WHERE hunt = hunt.id AND merge = 0) AS commits,"   \
	" attached, problem, builds, runs, builds_left, runs_left, seconds_left, started_at"       \
	" FROM hunt JOIN job ON job.id = hunt.job JOIN point AS good ON good.id = hunt.good"       \
	" JOIN point AS bad ON bad.id = hunt.bad"

StatusHunt *store_status_of_hunt(Store *store, Arena *arena, int64_t hunt)
{
	return store_record(store, arena, RECORD(StatusHunt), SELECT_HUNTS " WHERE hunt.id = ?",
			    sql_int(hunt));
}

static RECORD_DEFINE(BuildTimes, FIELDS(BuildTimes, shortest, median, longest));

BuildTimes store_build_times(Store *store, Arena *arena, int64_t hunt, OptionalInt is_clean)
{
	const BuildTimes *times = store_record(
		store, arena, RECORD(BuildTimes),
		"WITH recent AS (SELECT max(build.id) AS id, sum(seconds) AS seconds, is_clean"
		"  FROM benchmark CROSS JOIN build ON build.id IN (SELECT id FROM build"
		"  WHERE build.benchmark = benchmark.id ORDER BY id DESC LIMIT 30)"
		"  WHERE job = (SELECT job FROM hunt WHERE id = ?1) AND outcome = 'ok'"
		"  GROUP BY point, is_clean, built_at),"
		" alike AS (SELECT seconds FROM recent WHERE NOT ?2 OR is_clean = ?3"
		"  OR NOT EXISTS (SELECT 1 FROM recent WHERE is_clean = ?3)"
		"  ORDER BY id DESC LIMIT 9)"
		" SELECT min(seconds) AS shortest, max(seconds) AS longest,"
		" (SELECT seconds FROM alike ORDER BY seconds"
		"  LIMIT 1 OFFSET (SELECT count(*) / 2 FROM alike)) AS median FROM alike",
		sql_int(hunt), sql_int(is_clean.is_set), sql_int(is_clean.value));

	return times ? *times : (BuildTimes){NAN, NAN, NAN};
}

static void add_usual_times(Store *store, Arena *arena, StatusWork *work)
{
	BuildTimes times = {NAN, NAN, NAN};

	if (g_str_equal(work->kind, "build")) {
		int64_t is_clean = store_int(
			store,
			"SELECT request ->> 'clean' IS TRUE OR request ->> 'fresh' IS TRUE"
			" FROM attempt WHERE id = ?",
			sql_int(work->id));

		times = store_build_times(store, arena, work->hunt.value,
					  (OptionalInt){is_clean, true});
	}
	work->usual_seconds = times.median;
	work->longest_seconds = times.longest;
}

static void read_outbox(Store *store, Arena *arena, StatusOutbox *outbox)
{
	outbox->waiting =
		store_int(store, "SELECT (SELECT count(*) FROM delivery WHERE state = 'waiting')"
				 " + (SELECT count(*) FROM news WHERE problem IS NOT NULL)");
	outbox->failed =
		store_int(store, "SELECT count(*) FROM undelivered WHERE state = 'failed'");
	outbox->sent = store_int(store, "SELECT count(*) FROM delivery WHERE state = 'sent'"
					" AND ended_at > unixepoch('now', '-1 day')");
	outbox->messages = store_records(
		store, arena, RECORD(StatusMessage), &outbox->message_count,
		"SELECT job.name AS job, channel, recipient, subject, state, tries, problem,"
		" retry_at, composed_at FROM undelivered"
		" CROSS JOIN message ON message.id = message JOIN job ON job.id = message.job"
		" UNION ALL SELECT name, NULL, NULL, 'News of a ' || replace(kind, '_', ' '),"
		" 'waiting', 0, problem, retry_at, NULL FROM news JOIN job ON job.id = job"
		" WHERE problem IS NOT NULL ORDER BY state DESC, composed_at, recipient LIMIT ?",
		sql_int(MOST_MESSAGES));
}

static void read_unjudged(Store *store, Arena *arena, StatusJob *job)
{
	int64_t id = store_find_job(store, job->name);

	job->unjudged = store_unjudged(store, arena, id, &job->unjudged_count);
	for (size_t i = 0; i < job->unjudged_count; i++)
		job->stuck += job->unjudged[i].is_stuck;
}

Status *store_status(Store *store, Arena *arena)
{
	Status *status = arena_array(arena, Status, 0);

	status->jobs = store_records(
		store, arena, RECORD(StatusJob), &status->job_count,
		"SELECT name, baseline.sha AS baseline, anchor.sha AS anchor,"
		" broken.sha AS broken, behind, hunt, looked_at, progressed_at, stalled_at,"
		" coalesce(problem, (SELECT problem FROM hunt INDEXED BY hunt_by_state"
		" WHERE state IN ('running', 'blocked') AND hunt.job = job.id AND NOT attached"
		" AND problem NOT NULL)) AS problem, notice,"
		" (SELECT problem FROM review_poll WHERE job = job.id) AS review_problem"
		" FROM job LEFT JOIN watch ON watch.job = job.id"
		" LEFT JOIN point AS baseline ON baseline.id = watch.baseline"
		" LEFT JOIN point AS anchor ON anchor.id = watch.anchor"
		" LEFT JOIN point AS broken ON broken.id = watch.broken ORDER BY name");
	for (size_t i = 0; i < status->job_count; i++)
		read_unjudged(store, arena, &status->jobs[i]);
	status->hunts = store_records(
		store, arena, RECORD(StatusHunt), &status->hunt_count,
		SELECT_HUNTS
		" WHERE state IN ('running', 'blocked', 'concluded') ORDER BY +hunt.id");
	status->work = store_records(store, arena, RECORD(StatusWork), &status->work_count,
				     "SELECT id, kind, resource, hunt, summary, started_at"
				     " FROM attempt ORDER BY id");
	for (size_t i = 0; i < status->work_count; i++)
		add_usual_times(store, arena, &status->work[i]);
	status->boards = store_records(
		store, arena, RECORD(StatusBoard), &status->board_count,
		"SELECT name, state, problem, faults, failing_since, worked_at,"
		" name IN (SELECT value ->> 'name' FROM config, json_each(snapshot, '$.boards')"
		" WHERE config.id IN (SELECT config FROM job"
		" UNION SELECT config FROM hunt WHERE state = 'running')) AS is_used,"
		" iif(noise_runs > 0, noise_common, NULL) AS noise_common,"
		" iif(noise_runs > 0, noise_own, NULL) AS noise_own FROM board ORDER BY name");
	read_outbox(store, arena, &status->outbox);
	return status;
}
