/* What a hunt as a whole has shown, and what it could not tell. Each sentence is to be freed. */
#pragma once

#include "report/report.h"

typedef enum {
	VERDICT_CLEAR, /* every benchmark was judged at its thresholds, and nothing is real */
	VERDICT_REGRESSED,
	VERDICT_UNPROVEN,
} RangeVerdict;

/* Never clear unless they are all the findings of their hunts. */
RangeVerdict reports_verdict(const Reports *reports);
const char *verdict_name(RangeVerdict verdict);

/* The verdict in a sentence or two, for reports of which none is real. */
char *verdict_headline(const Reports *reports);

/* Why a benchmark of the hunt was not judged at its thresholds; NULL if it was. */
char *verdict_doubt(const Reports *reports, const ReportHunt *hunt,
		    const ReportBenchmark *benchmark);

typedef struct {
	const ReportHunt *hunt;
	const ReportBenchmark *benchmark;
	char *text; /* starts with the job's name, if there are several */
} Doubt;

/* The same for every benchmark behind the verdict: an array of Doubt. */
GArray *verdict_doubts(const Reports *reports);

/* What the runs at the ends of the range showed of it, and could have shown. */
char *verdict_coverage(const Reports *reports, const ReportHunt *hunt,
		       const ReportBenchmark *benchmark);

/* That it fails now and then at any commit; NULL if it does not. */
char *verdict_flakiness(const ReportBenchmark *benchmark);
