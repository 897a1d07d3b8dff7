/* What a report says and in which order, in any format. */
#pragma once

#include "report/document.h"
#include "report/render.h"

void layout_report(Document *document, const Report *report, const RenderOptions *options);

/* Each real report in full, then the other findings, then the hunts. */
void layout_reports(Document *document, const Reports *reports, const RenderOptions *options);

/* Sections of a report. Each adds nothing if it has nothing to show. */
void layout_why(Document *document, const ReportFinding *finding);
void layout_evidence(Document *document, const ReportFinding *finding);

/* A row for each finding of each report. */
void layout_list(Document *document, const Reports *reports);
