/* What a report says and in which order, in any format. */
#pragma once

#include "render/document.h"
#include "report/render.h"

void layout_report(Document *document, const Report *report, const RenderOptions *options);

/* Its two halves: the verdict and what is affected; then the explanation and the rest. */
void layout_report_summary(Document *document, const Report *report, const RenderOptions *options);
void layout_report_details(Document *document, const Report *report, const RenderOptions *options);

/* Each real report in full, then the other findings, then the hunts. */
void layout_reports(Document *document, const Reports *reports, const RenderOptions *options);

/* Sections of a report. Each adds nothing if it has nothing to show. */
void layout_first_screen(Document *document, const Report *report, const RenderOptions *options);
void layout_why(Document *document, const ReportFinding *finding, bool is_first, bool is_brief);
void layout_evidence(Document *document, const ReportFinding *finding,
		     const RenderOptions *options);

void layout_configuration(Document *document, const Report *report, const ReportHunt *hunt,
			  const RenderOptions *options);

/* The terminal and mail lead with what matters, and leave the rest to --evidence and the page. */
bool layout_is_brief(const Document *document, const RenderOptions *options);

/* Adds a cell with a finding's function or value. */
void layout_place(Table *table, const ReportFinding *finding);

/* Each makes a table's last cell a link, if there is anywhere to link to. */
void layout_link_commit(Table *table, const ReportCommit *commit, const RenderOptions *options);
void layout_link_file(Table *table, const char *path, const RenderOptions *options);

/* A row for each finding of each report. */
void layout_list(Document *document, const Reports *reports);
