/* The two ends of a try or a comparison side by side, and what got better. */
#pragma once

#include "render/document.h"
#include "report/report.h"

typedef struct {
	SearchChange change;    /* NaN if no benchmark has it */
	size_t count, left_out; /* benchmarks */
} Geomean;

/*
 * Over the benchmarks of some hunts, of one metric. With NULL, of what stands for each benchmark:
 * the geometric mean of its scores if it has any, else the job's metric. Equal payloads count as no
 * change.
 */
Geomean overview_geomean(const ReportHunt *const *hunts, size_t count, const Metric *metric);

/* Each adds its members, if the hunts compare their ends. */
void overview_add_geomean(json_t *entry, const ReportHunt *const *hunts, size_t count);
void overview_add_benchmark(json_t *entry, const ReportBenchmark *benchmark);

/* A sentence or two on the geometric mean, to be freed; NULL if there is none. */
char *phrase_geomean(const Reports *reports);

/* Sections, which add nothing for other hunts. They also serve for Markdown. */
void layout_overview(Document *document, const Reports *reports);
void layout_gains(Document *document, const Reports *reports);

/* Whether layout_gains() shows it. */
bool overview_shows_gain(const ReportFinding *finding);
