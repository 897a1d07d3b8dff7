/* Reports in version 2 of LNT's JSON format, for its default test suite, "nts". */
#pragma once

#include "export/selection.h"

/*
 * An array with a report for each board that ran a point of store_points_at(), or with one of its
 * builds alone if none did. `order` is the revision by which LNT sorts, or NULL for one that
 * follows history.
 */
json_t *lnt_reports(const Selection *selection, const MeasuredPoint *point, const char *order,
		    GError **error);

/*
 * Posts a report to a server's submitRun URL, in place of any of the same machine and revision.
 * Gives the address of its page.
 */
char *lnt_submit(const char *url, const json_t *report, GError **error);
