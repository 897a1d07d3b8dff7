#include "store/catalog.h"

static const char *const variants[] = {[VARIANT_NONE] = "",
				       [VARIANT_FIX] = "fix",
				       [VARIANT_TRY] = "try",
				       [VARIANT_LAYOUT] = "layout",
				       [VARIANT_REVERT] = "revert"};

RECORD_DEFINE(Revision, FIELDS(Revision, sha, subject, author_name, author_email, committed_at,
			       reverts, original));

int64_t store_find_job(Store *store, const char *name)
{
	return store_int(store, "SELECT id FROM job WHERE name = ?", sql_text(name));
}

int64_t store_find_benchmark(Store *store, int64_t job, const char *name)
{
	return store_int(store, "SELECT id FROM benchmark WHERE job = ? AND name = ?", sql_int(job),
			 sql_text(name));
}

int64_t store_job(Store *store, const char *name)
{
	store_exec(store, "INSERT OR IGNORE INTO job (name) VALUES (?)", sql_text(name));
	return store_find_job(store, name);
}

int64_t store_benchmark(Store *store, int64_t job, const char *name)
{
	store_exec(store, "INSERT OR IGNORE INTO benchmark (job, name) VALUES (?, ?)", sql_int(job),
		   sql_text(name));
	return store_find_benchmark(store, job, name);
}

int64_t store_board(Store *store, const char *name)
{
	store_exec(store, "INSERT OR IGNORE INTO board (name) VALUES (?)", sql_text(name));
	return store_int(store, "SELECT id FROM board WHERE name = ?", sql_text(name));
}

int64_t store_payload(Store *store, const char *identity, uint64_t code_size)
{
	store_exec(store, "INSERT OR IGNORE INTO payload (identity, code_size) VALUES (?, ?)",
		   sql_text(identity), sql_int((int64_t)code_size));
	return store_int(store, "SELECT id FROM payload WHERE identity = ?", sql_text(identity));
}

char *store_payload_identity(Store *store, int64_t payload)
{
	return store_text(store, "SELECT identity FROM payload WHERE id = ?", sql_int(payload));
}

int64_t store_config(Store *store, int64_t job, const json_t *snapshot, bool newest)
{
	g_autofree char *text = json_to_text(snapshot);
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

	store_exec(store, "INSERT OR IGNORE INTO config (job, digest, snapshot) VALUES (?, ?, ?)",
		   sql_int(job), sql_text(digest), sql_text(text));
	int64_t config =
		store_int(store, "SELECT id FROM config WHERE digest = ?", sql_text(digest));
	if (newest)
		store_job_set_config(store, job, config);
	return config;
}

int64_t store_job_config(Store *store, int64_t job)
{
	return store_int(store, "SELECT config FROM job WHERE id = ?", sql_int(job));
}

void store_job_set_config(Store *store, int64_t job, int64_t config)
{
	store_exec(store, "UPDATE job SET config = ?1 WHERE id = ?2 AND config IS NOT ?1",
		   sql_int(config), sql_int(job));
}

json_t *store_config_snapshot(Store *store, int64_t config)
{
	return store_json(store, "SELECT snapshot FROM config WHERE id = ?", sql_int(config));
}

GArray *store_last_configs(Store *store, const char *job)
{
	return store_ints(store,
			  "SELECT max(config.id) FROM config JOIN job ON job.id = config.job"
			  " WHERE coalesce(name = ?, 1) GROUP BY job.id",
			  sql_text(job));
}

void store_revision(Store *store, const Revision *revision)
{
	/* The author is written anew, since .mailmap changes after the fact. */
	store_exec(store,
		   "INSERT INTO revision VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
		   " ON CONFLICT DO UPDATE SET author_name = ?3, author_email = ?4,"
		   " reverts = coalesce(?6, reverts)",
		   sql_text(revision->sha), sql_text(revision->subject),
		   sql_text(revision->author_name), sql_text(revision->author_email),
		   sql_int(revision->committed_at), sql_text(revision->reverts));
	if (revision->original)
		store_exec(store, "INSERT OR IGNORE INTO tried_commit VALUES (?, ?)",
			   sql_text(revision->sha), sql_text(revision->original));
}

int64_t store_point(Store *store, int64_t job, const json_t *commits, Variant variant,
		    const char *component)
{
	int64_t point = store_int(
		store, "SELECT id FROM point WHERE job = ? AND commits = ? AND variant = ?",
		sql_int(job), sql_json(commits), sql_text(variants[variant]));

	if (point)
		return point;
	return store_int(store,
			 "INSERT INTO point (job, commits, component, sha, committed_at, variant)"
			 " SELECT ?1, ?2, key, sha, max(committed_at) OVER (), ?4"
			 " FROM json_each(?2) JOIN revision ON sha = value"
			 " ORDER BY key IS ?3 DESC, committed_at DESC LIMIT 1 RETURNING id",
			 sql_int(job), sql_json(commits), sql_text(component),
			 sql_text(variants[variant]));
}

json_t *store_point_commits(Store *store, int64_t point)
{
	return store_json(store, "SELECT commits FROM point WHERE id = ?", sql_int(point));
}

bool store_point_is_tried(Store *store, int64_t point)
{
	return store_int(store, "SELECT variant = ? FROM point WHERE id = ?",
			 sql_text(variants[VARIANT_TRY]), sql_int(point));
}

char *store_point_sha(Store *store, int64_t point)
{
	return store_text(store, "SELECT sha FROM point WHERE id = ?", sql_int(point));
}

int64_t store_point_date(Store *store, int64_t point)
{
	return store_int(store, "SELECT committed_at FROM point WHERE id = ?", sql_int(point));
}

char *store_revision_reverts(Store *store, const char *sha)
{
	return store_text(store, "SELECT reverts FROM revision WHERE sha = ?", sql_text(sha));
}

char *store_revision_original(Store *store, const char *sha)
{
	return store_text(store,
			  "SELECT coalesce((SELECT original FROM tried_commit WHERE sha = ?1), ?1)",
			  sql_text(sha));
}
