/* Finds the reports that someone means by a commit's id. */
#pragma once

#include "report/report.h"

/* Fails, with the cause, unless `id` is 4 to 40 hexadecimal digits. */
bool report_check_id(const char *id, GError **error);

/* Like reports_load(). If that finds nothing, hunts of any kind count, such as reproductions. */
Reports *reports_about(Store *store, const char *state, ReportQuery query, GError **error);

/* The same, but fails if query->commit names no commit with a finding, or several. */
Reports *reports_choose(Store *store, const char *state, const ReportQuery *query, GError **error);
