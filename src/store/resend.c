#include "store/resend.h"

static RECORD_DEFINE(UnheardMessage, FIELDS(UnheardMessage, job, subject, problem));

#define UNDELIVERED                                                                                \
	" FROM undelivered CROSS JOIN message ON message.id = undelivered.message"                 \
	" CROSS JOIN job ON job.id = message.job"

#define NEXT_CONFIG "iif(job.config IS job_config, message.config, job.config)"

/* A notice for a channel that the job no longer has would come to nothing, and so be lost. */
static bool can_compose_again(Store *store, int64_t message)
{
	return store_int(store,
			 "SELECT notice IS NOT NULL AND iif(channel = 'webhook',"
			 " json_type(snapshot, '$.webhook') = 'object',"
			 " json_type(snapshot, '$.mail') = 'object'"
			 " AND coalesce(snapshot ->> '$.mail.dry_run', 0) = (channel = 'file'))"
			 " FROM message JOIN job ON job.id = message.job"
			 " JOIN config ON config.id = " NEXT_CONFIG " WHERE message.id = ?",
			 sql_int(message));
}

static void compose_again(Store *store, int64_t message)
{
	store_exec(
		store,
		"INSERT INTO news (kind, job, event, hunt, sha, benchmark, cause, since, until,"
		" repeat_config) SELECT kind, job.id, event, notice ->> 'hunt', notice ->> 'sha',"
		" notice ->> 'benchmark', notice ->> 'cause', notice ->> 'since',"
		" notice ->> 'until', " NEXT_CONFIG
		" FROM message JOIN job ON job.id = message.job WHERE message.id = ?"
		" ON CONFLICT DO NOTHING",
		sql_int(message));
	store_exec(
		store,
		"DELETE FROM delivery WHERE message = ? AND +state = 'failed' AND NOT is_dropped",
		sql_int(message));
	if (store_int(store, "SELECT 1 FROM delivery WHERE message = ?", sql_int(message)))
		return;
	store_exec(store, "DELETE FROM message_finding WHERE message = ?", sql_int(message));
	store_exec(store, "DELETE FROM message WHERE id = ?", sql_int(message));
}

static void send_again(Store *store, int64_t message)
{
	store_exec(store,
		   "UPDATE delivery SET state = 'waiting', ended_at = NULL"
		   " WHERE message = ? AND +state = 'failed' AND NOT is_dropped",
		   sql_int(message));
	store_exec(store,
		   "UPDATE message SET job_config = (SELECT config FROM job WHERE id = message.job)"
		   " WHERE id = ?",
		   sql_int(message));
}

static void resend_messages(Store *store, const GArray *messages)
{
	for (unsigned i = 0; i < messages->len; i++) {
		int64_t message = g_array_index(messages, int64_t, i);

		if (can_compose_again(store, message))
			compose_again(store, message);
		else
			send_again(store, message);
	}
}

void store_resend_changed(Store *store, bool is_daemon)
{
	g_autoptr(GArray) messages =
		store_ints(store,
			   "SELECT DISTINCT message.id" UNDELIVERED
			   " WHERE state = 'failed' AND job.config IS NOT job_config"
			   " AND (? OR job.id NOT IN (SELECT job FROM watch)) ORDER BY 1",
			   sql_int(is_daemon));

	resend_messages(store, messages);
}

int64_t store_resend(Store *store, int64_t job)
{
	int64_t count = store_exec(store,
				   "UPDATE delivery SET retry_at = 0 WHERE id IN"
				   " (SELECT undelivered.id" UNDELIVERED " WHERE ? IN (0, job.id))",
				   sql_int(job));
	g_autoptr(GArray) messages =
		store_ints(store,
			   "SELECT DISTINCT message.id" UNDELIVERED
			   " WHERE state = 'failed' AND ? IN (0, job.id) ORDER BY 1",
			   sql_int(job));

	count += store_exec(
		store, "UPDATE news SET retry_at = 0 WHERE problem IS NOT NULL AND ? IN (0, job)",
		sql_int(job));
	resend_messages(store, messages);
	return count;
}

int64_t store_drop_undelivered(Store *store, int64_t job)
{
	int64_t count = store_exec(store,
				   "UPDATE delivery SET state = 'failed', is_dropped = 1,"
				   " ended_at = coalesce(ended_at, unixepoch()) WHERE id IN"
				   " (SELECT undelivered.id" UNDELIVERED " WHERE ? IN (0, job.id))",
				   sql_int(job));

	return count + store_exec(store,
				  "DELETE FROM news WHERE problem IS NOT NULL AND ? IN (0, job)",
				  sql_int(job));
}

UnheardMessage *store_unheard_messages(Store *store, Arena *arena, size_t *count)
{
	return store_records(
		store, arena, RECORD(UnheardMessage), count,
		"SELECT job, subject, problem FROM (SELECT job.name AS job, subject, problem,"
		" message.id AS place" UNDELIVERED " WHERE is_unheard AND problem IS NOT NULL"
		" AND (state = 'failed' OR is_denied OR composed_at < unixepoch('now', '-1 day'))"
		" GROUP BY message.id"
		" UNION ALL SELECT name, 'News of a ' || replace(kind, '_', ' '), problem, NULL"
		" FROM news JOIN job ON job.id = job WHERE problem IS NOT NULL)"
		" ORDER BY place NULLS LAST");
}
