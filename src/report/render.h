/* Reports as text, HTML and JSON. Every result is owned by the caller. */
#pragma once

#include "report/report.h"

typedef struct {
	/*
	 * The state folder, for a reader on this machine: files are named by their full paths.
	 * NULL for a reader elsewhere, who is given URLs where there are any.
	 */
	const char *state;
	bool travels; /* it may be read elsewhere too, so an address is better than that folder */
	const char *from;   /* what follows --from in the command, such as "MESSAGE.eml"; or NULL */
	const char *root;   /* on the dashboard: its home page, under which files are linked */
	const char *served; /* with it: the state folder, where `gc` may have removed them */
	const char *site;   /* that page as a whole URL, for jobs that name no dashboard */
	bool has_login;     /* a command cannot fetch from it */
	const char *note;   /* a paragraph to put under the title, or NULL */
	bool evidence;      /* every function, whole names, and each commit and run */
	bool no_commit;     /* leave out the commit's own text */
	bool color;         /* for a terminal */
} RenderOptions;

/* Plain text. Prose is wrapped at 78 columns; commands, tables and code never are. */
char *report_to_text(const Report *report, const RenderOptions *options);

/* A page for mail: inline styles only, and no SVG, script or outside asset. */
char *report_to_mail_html(const Report *report, const RenderOptions *options);

/*
 * All that `bisect run` prints: each real report in full, a line for each other finding, and what
 * each hunt spent and could have seen.
 */
char *reports_to_text(const Reports *reports, const RenderOptions *options);

/* The same as one self-contained page, light and dark, with its figures. */
char *reports_to_html(const Reports *reports, const RenderOptions *options);

/* A table with a row for each finding. */
char *reports_to_list(const Reports *reports);

/* {"version": 1, "regressions": [...], "improvements": [...], "hunts": [...]} */
json_t *reports_to_json(const Reports *reports);

/* One entry of "regressions". */
json_t *report_finding_to_json(const Report *report, const ReportFinding *finding);

/* {"component": "full id", ...}, from a commit for each of the hunt's components. */
json_t *report_point_to_json(const ReportHunt *hunt, const char *const *commits);

/* What the first hunt of `subject` found at its commit, for manifest_complete(). */
json_t *report_to_manifest(const Reports *reports, const Report *subject);
