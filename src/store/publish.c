#include "store/publish.h"

RECORD_DEFINE(SideRun, FIELDS(SideRun, recording, repeat, instructions, cycles));
static RECORD_DEFINE(Explanation, FIELDS(Explanation, id, why, files));
RECORD_DEFINE(PublishedReport,
	      FIELDS(PublishedReport, sha, folder, commit_text, manifest, manifest_url, patch_id),
	      FIELD_LIST(PublishedReport, findings, finding_count, Explanation));

int64_t store_side_build(Store *store, int64_t finding, FindingSide side)
{
	return store_int(store,
			 "SELECT build.id FROM finding"
			 " CROSS JOIN hunt ON hunt.id = finding.hunt"
			 " CROSS JOIN observation ON observation.hunt = hunt.id"
			 " CROSS JOIN build ON build.id = observation.build"
			 " CROSS JOIN payload ON payload.id = build.payload"
			 " WHERE finding.id = ? AND build.benchmark = finding.benchmark AND point ="
			 " CASE ? WHEN 0 THEN hunt.good WHEN 1 THEN good_point ELSE bad_point END"
			 " ORDER BY observation.id DESC LIMIT 1",
			 sql_int(finding), sql_int(side));
}

const SideRun *store_side_runs(Store *store, Arena *arena, int64_t finding, FindingSide side,
			       unsigned limit, size_t *count)
{
	return store_records(store, arena, RECORD(SideRun), count,
			     "SELECT recording, repeat, instructions, cycles FROM finding_pair"
			     " CROSS JOIN pair ON pair.id = finding_pair.pair"
			     " CROSS JOIN run ON run.id = iif(?, run_b, run_a)"
			     " WHERE finding = ? AND outcome = 'ok' AND recording IS NOT NULL"
			     " ORDER BY pair.id DESC LIMIT ?",
			     sql_int(side == SIDE_FIRST_BAD), sql_int(finding), sql_int(limit));
}

void store_report_add(Store *store, int64_t hunt, const PublishedReport *report)
{
	store_exec(store, "INSERT OR REPLACE INTO report VALUES (?, ?, ?, ?, ?, ?)", sql_int(hunt),
		   sql_text(report->sha), sql_text(report->folder), sql_text(report->commit_text),
		   sql_text(report->manifest), sql_text(report->manifest_url));
	if (report->patch_id)
		store_exec(store, "INSERT OR REPLACE INTO patch VALUES (?, ?)",
			   sql_text(report->sha), sql_text(report->patch_id));
	for (size_t i = 0; i < report->finding_count; i++)
		store_exec(store, "INSERT OR REPLACE INTO dossier VALUES (?, ?, ?)",
			   sql_int(report->findings[i].id), sql_json(report->findings[i].why),
			   sql_json(report->findings[i].files));
}

void store_publish_later(Store *store, int64_t hunt, const char *problem, double when)
{
	store_exec(store,
		   "UPDATE hunt SET problem = ?, retry_at = ?, faults = faults + 1 WHERE id = ?",
		   sql_text(problem), sql_real(when), sql_int(hunt));
}
