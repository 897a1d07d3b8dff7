/* What the experiments on a confirmed finding showed, in words and as JSON. Results are freed. */
#pragma once

#include "render/document.h"
#include "report/render.h"

/* The outcome for the first screen, or how to get one. NULL if there is nothing to say. */
char *cause_summary(const ReportFinding *finding);

/* The section with what is behind that. It adds nothing unless an experiment was made. */
void layout_cause(Document *document, const Report *report, const RenderOptions *options);

/* The text of a message that follows the report. */
char *cause_sequel_to_text(const Report *report, const char *title);

/* JSON's null unless the finding is confirmed. */
json_t *cause_to_json(const ReportFinding *finding);
