/* What a report says of a timed build (see job/timed.h) where it differs from other benchmarks. */
#pragma once

#include "report/report.h"

/* "the build of zip" for a timed build; else the benchmark's name. */
char *build_time_subject(const ReportBenchmark *benchmark);

/* What a function of the toolchain means for the whole build: a sentence or two. */
char *build_time_overall(const ReportFinding *finding);

/* As verdict_doubt() and verdict_coverage(), for a timed build whose ends were compared. */
char *build_time_doubt(const ReportBenchmark *benchmark);
char *build_time_coverage(const ReportBenchmark *benchmark);
