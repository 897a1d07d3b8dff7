#include "store/notice.h"

#include "store/names.h"

static RECORD_DEFINE(NoticeRow,
		     FIELDS(NoticeRow, id, job, config, hunt, mails_authors, sha, due_at),
		     FIELDS(NoticeRow, is_repeat, event, benchmark, cause, since, until),
		     FIELD_WORD(NoticeRow, kind, event_names));
static RECORD_DEFINE(CulpritRow, FIELD_WORD(CulpritRow, status, status_names),
		     FIELD(CulpritRow, first_bad));
static RECORD_DEFINE(ThreadStart, FIELDS(ThreadStart, message_id, subject));
static RECORD_DEFINE(RecoveryRow, FIELDS(RecoveryRow, finding, component, sha, subject));
static RECORD_DEFINE(StallRow, FIELDS(StallRow, progressed_at, behind, problem));
static RECORD_DEFINE(CommitRow, FIELDS(CommitRow, subject, author_name));

void store_notice_set_aside(Store *store, int64_t hunt, const char *cause)
{
	store_exec(
		store,
		"INSERT INTO news (kind, job, hunt, cause, event) SELECT 'set_aside', job, id, ?,"
		" 'hunt/' || id FROM hunt WHERE id = ? ON CONFLICT DO NOTHING",
		sql_text(cause), sql_int(hunt));
}

void store_notice_broken_build(Store *store, int64_t job, const char *benchmark, const char *sha,
			       const char *cause)
{
	store_exec(
		store,
		"INSERT INTO news (kind, job, benchmark, sha, cause, event) VALUES ('broken_build',"
		" ?1, ?2, ?3, ?4, format('build/%d/%s/%s', ?1, ?2, ?3)) ON CONFLICT DO NOTHING",
		sql_int(job), sql_text(benchmark), sql_text(sha), sql_text(cause));
}

NoticeRow *store_next_notices(Store *store, Arena *arena, size_t *count)
{
	return store_records(
		store, arena, RECORD(NoticeRow), count,
		"SELECT min(news.id) AS id, news.kind, news.job, news.hunt, mails_authors, sha,"
		" iif(tried_config IS job.config, news.retry_at, 0) AS due_at,"
		" event, benchmark, cause, since, until, repeat_config NOT NULL AS is_repeat,"
		" coalesce(iif(news.problem IS NULL,"
		" coalesce(repeat_config, iif(is_requested, hunt.config, NULL)), NULL),"
		" job.config, hunt.config) AS config"
		" FROM news CROSS JOIN job ON job.id = news.job"
		" LEFT JOIN hunt ON hunt.id = news.hunt"
		" LEFT JOIN hunt_kind ON hunt_kind.name = hunt.kind"
		" GROUP BY news.job ORDER BY 1");
}

void store_notice_remove(Store *store, int64_t notice)
{
	store_exec(store, "DELETE FROM news WHERE id = ?", sql_int(notice));
}

void store_notice_delay(Store *store, int64_t notice, const char *problem, double retry_at)
{
	store_exec(store,
		   "UPDATE news SET problem = ?, retry_at = ?,"
		   " tried_config = (SELECT config FROM job WHERE id = job) WHERE id = ?",
		   sql_text(problem), sql_real(retry_at), sql_int(notice));
}

CulpritRow *store_hunt_culprits(Store *store, Arena *arena, int64_t hunt, size_t *count)
{
	return store_records(store, arena, RECORD(CulpritRow), count,
			     "SELECT status, first_bad FROM finding"
			     " WHERE hunt = ? AND status NOT IN ('dismissed', 'improved')"
			     " GROUP BY status, first_bad ORDER BY min(id)",
			     sql_int(hunt));
}

/* A hunt over judged commits sees old culprits again, at times in other functions of the job. */
static const char SAME_CULPRIT[] =
	"SELECT 1 FROM finding AS new JOIN hunt ON hunt.id = new.hunt"
	" JOIN hunt_kind ON hunt_kind.name = hunt.kind"
	" CROSS JOIN told ON told.first_bad = new.first_bad"
	" JOIN benchmark ON benchmark.id = told.benchmark"
	" WHERE new.id = ? AND channel = ? AND recipient = ?"
	" AND told.status IN (new.status, 'confirmed') AND benchmark.job = hunt.job"
	" AND (revisits OR told.benchmark = new.benchmark"
	" AND told.function IS new.function AND told.kind = new.kind)";

/* Creep from one anchor ends at each new tip, and a noisy board leaves each hunt in doubt. */
static const char SAME_DOUBT[] =
	"SELECT 1 FROM finding AS new JOIN hunt ON hunt.id = new.hunt"
	" JOIN hunt_kind ON hunt_kind.name = hunt.kind"
	" CROSS JOIN told ON told.triage IN ('open', 'acknowledged', 'wont_fix', 'invalid')"
	" AND told.status = new.status AND told.benchmark = new.benchmark"
	" WHERE new.id = ? AND channel = ? AND recipient = ? AND NOT is_requested"
	" AND told.function IS new.function"
	" AND (new.status = 'gradual' AND told.good_point = new.good_point"
	" OR new.status = 'inconclusive'"
	" AND composed_at > CAST(strftime('%s', 'now', '-7 days') AS INTEGER))";

bool store_was_told(Store *store, int64_t finding, Channel channel, const char *recipient)
{
	return store_int(store, SAME_CULPRIT, sql_int(finding), sql_text(channel_names[channel]),
			 sql_text(recipient)) ||
	       store_int(store, SAME_DOUBT, sql_int(finding), sql_text(channel_names[channel]),
			 sql_text(recipient));
}

bool store_event_was_sent(Store *store, const char *event, const char *thread, Channel channel,
			  const char *recipient)
{
	return store_int(store,
			 "SELECT 1 FROM message CROSS JOIN delivery ON message = message.id"
			 " WHERE event = ? AND +thread IS ? AND channel = ? AND recipient = ?",
			 sql_text(event), sql_text(thread), sql_text(channel_names[channel]),
			 sql_text(recipient));
}

ThreadStart *store_thread_start(Store *store, Arena *arena, const char *thread, Channel channel)
{
	return store_record(
		store, arena, RECORD(ThreadStart),
		"SELECT message_id, subject FROM message WHERE thread = ? AND channel = ?"
		" AND EXISTS (SELECT 1 FROM delivery WHERE message = message.id"
		" AND state != 'failed') ORDER BY id LIMIT 1",
		sql_text(thread), sql_text(channel_names[channel]));
}

int64_t store_thread_count(Store *store, const char *thread, Channel channel, const char *recipient)
{
	return store_int(
		store,
		"SELECT count(*) FROM message CROSS JOIN delivery ON message = message.id"
		" WHERE thread = ? AND channel = ? AND recipient = ? AND state != 'failed'",
		sql_text(thread), sql_text(channel_names[channel]), sql_text(recipient));
}

int64_t store_author_messages_today(Store *store, int64_t job, Channel channel)
{
	return store_int(store,
			 "SELECT count(*) FROM message CROSS JOIN delivery ON message = message.id"
			 " WHERE job = ? AND channel = ? AND to_author"
			 " AND composed_at > CAST(strftime('%s', 'now', '-1 day') AS INTEGER)",
			 sql_int(job), sql_text(channel_names[channel]));
}

bool store_culprit_is_excused(Store *store, const char *sha)
{
	return store_int(store,
			 "SELECT 1 FROM finding WHERE first_bad = ?"
			 " AND +triage IN ('wont_fix', 'invalid')",
			 sql_text(sha));
}

RecoveryRow *store_recovered(Store *store, Arena *arena, int64_t hunt, const char *sha,
			     size_t *count)
{
	return store_records(store, arena, RECORD(RecoveryRow), count,
			     "SELECT old.id AS finding, fix.component, sha, subject"
			     " FROM finding AS old"
			     " LEFT JOIN finding AS fix ON fix.id = (SELECT id FROM finding"
			     " WHERE hunt = old.fixed_by AND status = 'improved'"
			     " AND benchmark = old.benchmark AND function IS old.function"
			     " AND NOT EXISTS (SELECT 1 FROM finding_candidate"
			     " WHERE finding = id AND position > 0) ORDER BY change LIMIT 1)"
			     " LEFT JOIN revision ON sha = fix.first_bad"
			     " WHERE old.first_bad = ? AND old.fixed_by = ? ORDER BY old.id",
			     sql_text(sha), sql_int(hunt));
}

CommitRow *store_commit_named(Store *store, Arena *arena, const char *sha)
{
	return store_record(store, arena, RECORD(CommitRow),
			    "SELECT subject, author_name FROM revision WHERE sha = ?",
			    sql_text(sha));
}

StallRow *store_stall(Store *store, Arena *arena, int64_t job)
{
	return store_record(
		store, arena, RECORD(StallRow),
		"SELECT progressed_at, behind, coalesce(watch.problem, hunt.problem) AS problem"
		" FROM watch LEFT JOIN hunt ON hunt.id = watch.hunt"
		" WHERE watch.job = ? AND stalled_at IS NOT NULL",
		sql_int(job));
}
