/* From a hunt's findings to its published reports. Rows are JSON objects, as from store_rows(). */
#pragma once

#include "store/db.h"

/* "id", "config" and "retry_at" of each hunt that waits for its reports. */
json_t *store_concluded_hunts(Store *store);

typedef enum { SIDE_BASELINE, SIDE_LAST_GOOD, SIDE_FIRST_BAD } FindingSide;

/* "identity", "log", "component_logs" and "artifacts" of a finding's benchmark there; or NULL. */
json_t *store_side_build(Store *store, int64_t finding, FindingSide side);

/* "recording", "repeat", "instructions" and "cycles" of the newest runs behind its estimate. */
json_t *store_side_runs(Store *store, int64_t finding, FindingSide side, unsigned limit);

/* `report` has the columns of the report table, but for the hunt. */
void store_report_add(Store *store, int64_t hunt, const json_t *report);
void store_dossier_add(Store *store, int64_t finding, const json_t *why, const json_t *files);

void store_publish_later(Store *store, int64_t hunt, const char *problem, double when);
void store_publish_done(Store *store, int64_t hunt);
