/* Findings in the formats of CI systems and spreadsheets. Untrusted text stays text in each. */
#pragma once

#include "report/report.h"

/*
 * A suite for each hunt and a case for each of its benchmarks: failed if it has a real regression,
 * skipped if the hunt could not tell.
 */
char *export_junit(const Reports *reports);

/* One case with an error, for a run that ended in trouble. */
char *export_junit_trouble(const char *job, const char *message);

/* GitHub-flavoured Markdown, which GitLab reads too. */
char *export_markdown(const Reports *reports);
char *export_markdown_trouble(const char *job, const char *message);

/* A row for each finding. */
char *export_findings_csv(const Reports *reports);
