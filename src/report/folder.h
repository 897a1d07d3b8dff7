/* The reports that are left in the state folder, for people without the command. */
#pragma once

#include "report/report.h"

/* "reports/JOB/HUNT-COMMIT", relative to the state folder. */
char *report_folder_name(const ReportHunt *hunt, const char *commit);

/* Writes report.txt, report.html and report.json about one commit of a hunt. */
bool report_folder_write(Store *store, const char *state, int64_t hunt, const char *commit,
			 GError **error);
