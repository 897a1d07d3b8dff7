#include "store/notice.h"

#include "store/names.h"

static RECORD_DEFINE(NoticeRow,
		     FIELDS(NoticeRow, id, job, config, hunt, mails_authors, sha, due_at),
		     FIELDS(NoticeRow, is_repeat, event, benchmark, cause, since, until),
		     FIELD_WORD(NoticeRow, kind, event_names));
static RECORD_DEFINE(CulpritRow, FIELD_WORD(CulpritRow, status, status_names),
		     FIELD(CulpritRow, first_bad));
static RECORD_DEFINE(ThreadStart, FIELDS(ThreadStart, message_id, subject));
static RECORD_DEFINE(RecoveryRow,
		     FIELDS(RecoveryRow, finding, component, sha, subject, won_back, closes));
static RECORD_DEFINE(StallRow, FIELDS(StallRow, progressed_at, behind, problem));

void store_notice_set_aside(Store *store, int64_t hunt, const char *cause)
{
	store_exec(
		store,
		"INSERT INTO news (kind, job, hunt, cause, event) SELECT 'set_aside', job, id, ?,"
		" 'hunt/' || id FROM hunt WHERE id = ? AND kind != 'experiment'"
		" AND id NOT IN (SELECT hunt FROM review WHERE hunt NOT NULL)"
		" ON CONFLICT DO NOTHING",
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

/* The commits that are one culprit with the finding "new", through rebases and cherry-picks. */
#define COPIES                                                                                     \
	"(SELECT coalesce(new.same_as, new.first_bad) UNION SELECT first_bad FROM finding"         \
	" WHERE same_as = coalesce(new.same_as, new.first_bad) UNION SELECT new.first_bad)"

#define SAME_METRIC                                                                                \
	" (SELECT metric = new.metric AND score IS new.score FROM finding"                         \
	" WHERE id = told.finding)"

/* A hunt over judged commits sees old culprits again, at times in other functions of the job. */
static const char SAME_CULPRIT[] =
	"SELECT 1 FROM finding AS new JOIN hunt ON hunt.id = new.hunt"
	" JOIN hunt_kind ON hunt_kind.name = hunt.kind"
	" CROSS JOIN told ON told.first_bad IN " COPIES
	" JOIN benchmark ON benchmark.id = told.benchmark"
	" WHERE new.id = ? AND channel = ? AND recipient = ?"
	" AND told.status IN (new.status, 'confirmed') AND benchmark.job = hunt.job"
	" AND (revisits OR told.benchmark = new.benchmark"
	" AND told.function IS new.function AND told.kind = new.kind AND" SAME_METRIC ")";

/* Creep from one anchor ends at each new tip, and a noisy board leaves each hunt in doubt. */
static const char SAME_DOUBT[] =
	"SELECT 1 FROM finding AS new JOIN hunt ON hunt.id = new.hunt"
	" JOIN hunt_kind ON hunt_kind.name = hunt.kind"
	" CROSS JOIN told ON told.triage IN ('open', 'acknowledged', 'wont_fix', 'invalid')"
	" AND told.status = new.status AND told.benchmark = new.benchmark"
	" WHERE new.id = ? AND channel = ? AND recipient = ? AND NOT is_requested"
	" AND new.status IN ('gradual', 'inconclusive')"
	" AND told.function IS new.function AND" SAME_METRIC
	" AND (new.status = 'gradual' AND told.good_point = new.good_point"
	" OR new.status = 'inconclusive'"
	" AND composed_at > unixepoch('now', '-7 days'))";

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
			 " AND composed_at > unixepoch('now', '-1 day')",
			 sql_int(job), sql_text(channel_names[channel]));
}

bool store_culprit_is_excused(Store *store, const char *sha)
{
	return store_int(store,
			 "SELECT 1 FROM finding AS new CROSS JOIN finding AS copy"
			 " ON copy.first_bad IN " COPIES
			 " WHERE new.first_bad = ? AND +copy.triage IN ('wont_fix', 'invalid')",
			 sql_text(sha));
}

const char *store_culprit_original(Store *store, Arena *arena, const char *sha)
{
	return arena_keep(
		arena,
		store_text(store,
			   "SELECT coalesce(min(same_as), ?1) FROM finding WHERE first_bad = ?1",
			   sql_text(sha)));
}

bool store_copy_was_told(Store *store, const char *sha, Channel channel, const char *recipient)
{
	return store_int(store,
			 "SELECT 1 FROM finding AS new CROSS JOIN told ON told.first_bad IN " COPIES
			 " WHERE new.first_bad = ?1 AND told.first_bad != ?1"
			 " AND channel = ?2 AND recipient = ?3",
			 sql_text(sha), sql_text(channel_names[channel]), sql_text(recipient));
}

const char *store_recovery_event(Store *store, Arena *arena, int64_t hunt, const char *sha)
{
	/* The number of earlier steps tells apart two fixes that have one author and subject. */
	char *event = store_text(
		store,
		"WITH step AS (SELECT recovery.hunt, closes, author_email, subject,"
		" json_array(benchmark, function, kind, metric, score) AS cost FROM finding"
		" CROSS JOIN recovery ON recovery.finding = finding.id"
		" LEFT JOIN revision USING (sha) WHERE first_bad = ?1 OR same_as = ?1)"
		" SELECT format('recovery/%s/%s', ?1, coalesce(group_concat(name), ?2))"
		" FROM (SELECT DISTINCT json_array(cost, closes, author_email, subject,"
		" (SELECT count(*) FROM step AS earlier"
		" WHERE earlier.cost = step.cost AND earlier.hunt < ?2))"
		" AS name FROM step WHERE hunt = ?2 ORDER BY name)",
		sql_text(store_culprit_original(store, arena, sha)), sql_int(hunt));

	return arena_keep(arena, event);
}

RecoveryRow *store_recovered(Store *store, Arena *arena, int64_t hunt, const char *sha,
			     size_t *count)
{
	/* A notice that waited over an upgrade has no row in the table, and credits nobody. */
	return store_records(
		store, arena, RECORD(RecoveryRow), count,
		"SELECT finding.id AS finding, recovery.component, sha, subject,"
		" coalesce(won_back, 1) AS won_back, coalesce(closes, 1) AS closes FROM finding"
		" LEFT JOIN recovery ON recovery.finding = finding.id AND recovery.hunt = ?2"
		" LEFT JOIN revision USING (sha)"
		" WHERE first_bad = ?1 AND ?2 IN (recovery.hunt, fixed_by)"
		" ORDER BY finding.id, recovery.id",
		sql_text(sha), sql_int(hunt));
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
