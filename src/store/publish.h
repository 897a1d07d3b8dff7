/* From a hunt's findings to its published reports. */
#pragma once

#include "store/db.h"

typedef enum { SIDE_BASELINE, SIDE_LAST_GOOD, SIDE_FIRST_BAD } FindingSide;

/* The build of a finding's benchmark there, if it has a payload; else 0. */
int64_t store_side_build(Store *store, int64_t finding, FindingSide side);

typedef struct {
	const char *recording;
	double repeat, instructions, cycles; /* NaN where the board has no counters */
} SideRun;
RECORD_DECLARE(SideRun);

/* The newest runs behind its estimate. */
const SideRun *store_side_runs(Store *store, Arena *arena, int64_t finding, FindingSide side,
			       unsigned limit, size_t *count);

/* What explains a finding. sql/002-hunts.sql describes the members, as the table "dossier". */
typedef struct {
	int64_t id;
	const json_t *why, *files;
} Explanation;

typedef struct {
	const char *sha, *folder, *commit_text, *manifest, *manifest_url;
	const char *patch_id; /* of a confirmed culprit */
	Explanation *findings;
	size_t finding_count;
} PublishedReport;
RECORD_DECLARE(PublishedReport);

void store_report_add(Store *store, int64_t hunt, const PublishedReport *report);
void store_publish_later(Store *store, int64_t hunt, const char *problem, double when);
