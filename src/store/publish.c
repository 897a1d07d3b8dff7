#include "store/publish.h"

json_t *store_concluded_hunts(Store *store)
{
	return store_rows(store, "SELECT id, config, retry_at FROM hunt WHERE state = 'concluded'");
}

json_t *store_side_build(Store *store, int64_t finding, FindingSide side)
{
	return store_row(store,
			 "SELECT identity, log, component_logs, artifacts FROM finding"
			 " CROSS JOIN hunt ON hunt.id = finding.hunt"
			 " CROSS JOIN observation ON observation.hunt = hunt.id"
			 " CROSS JOIN build ON build.id = observation.build"
			 " CROSS JOIN payload ON payload.id = build.payload"
			 " WHERE finding.id = ? AND build.benchmark = finding.benchmark AND point ="
			 " CASE ? WHEN 0 THEN hunt.good WHEN 1 THEN good_point ELSE bad_point END"
			 " ORDER BY observation.id DESC LIMIT 1",
			 sql_int(finding), sql_int(side));
}

json_t *store_side_runs(Store *store, int64_t finding, FindingSide side, unsigned limit)
{
	return store_rows(store,
			  "SELECT recording, repeat, instructions, cycles FROM finding_pair"
			  " CROSS JOIN pair ON pair.id = finding_pair.pair"
			  " CROSS JOIN run ON run.id = iif(?, run_b, run_a)"
			  " WHERE finding = ? AND outcome = 'ok' AND recording IS NOT NULL"
			  " ORDER BY pair.id DESC LIMIT ?",
			  sql_int(side == SIDE_FIRST_BAD), sql_int(finding), sql_int(limit));
}

void store_report_add(Store *store, int64_t hunt, const json_t *report)
{
	store_exec(store, "INSERT OR REPLACE INTO report VALUES (?, ?, ?, ?, ?, ?)", sql_int(hunt),
		   sql_text(json_get_text(report, "sha")),
		   sql_text(json_get_text(report, "folder")),
		   sql_text(json_get_text(report, "commit_text")),
		   sql_text(json_get_text(report, "manifest")),
		   sql_text(json_get_text(report, "manifest_url")));
}

void store_dossier_add(Store *store, int64_t finding, const json_t *why, const json_t *files)
{
	store_exec(store, "INSERT OR REPLACE INTO dossier VALUES (?, ?, ?)", sql_int(finding),
		   sql_json(why), sql_json(files));
}

void store_publish_later(Store *store, int64_t hunt, const char *problem, double when)
{
	store_exec(store,
		   "UPDATE hunt SET problem = ?, retry_at = ?, faults = faults + 1 WHERE id = ?",
		   sql_text(problem), sql_real(when), sql_int(hunt));
}

void store_publish_done(Store *store, int64_t hunt)
{
	store_exec(store,
		   "UPDATE hunt SET state = 'done', problem = NULL,"
		   " ended_at = coalesce(ended_at, CAST(strftime('%s') AS INTEGER))"
		   " WHERE id = ? AND state = 'concluded'",
		   sql_int(hunt));
}
