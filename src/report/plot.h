/* The figures of a finding's evidence, made as those of render/figure.h are. */
#pragma once

#include "report/report.h"

/* Each run at last good and at first bad, as dots, board by board. */
void plot_runs(GString *out, const ReportFinding *finding);

/* The commits looked at, along the range, numbered in the order of the search. */
void plot_search_path(GString *out, const ReportFinding *finding);
