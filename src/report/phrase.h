/* The words of a report, the same in every format. Each result is one line, to be freed. */
#pragma once

#include "render/number.h"
#include "report/report.h"

/* "+17% [+13%, +21%]", or the change alone if it is exact. */
char *phrase_change(SearchChange change);

/* The change alone and with its interval, or "new" if its function had no cost before. */
char *phrase_finding_percent(const ReportFinding *finding);
char *phrase_finding_change(const ReportFinding *finding);

/* "find_class is 17% slower in regex", "regex crashes". */
char *phrase_effect(const ReportFinding *finding);

/* For a subject line: "find_class is 17% slower in regex after cc 0123456789ab (and 2 more)". */
char *phrase_title(const Report *report);

/* The verdict, in one sentence. */
char *phrase_verdict(const Report *report);

/* Sentences on how much, how sure, and what happened to the code. The first is NULL for a failure.
 */
char *phrase_amount(const ReportFinding *finding);
char *phrase_certainty(const ReportFinding *finding);
char *phrase_code(const ReportFinding *finding);

/* Its function's short name, or its value such as "elapsed time"; NULL for a whole benchmark. */
char *phrase_place(const ReportFinding *finding);

/* A cost of its kind, such as "644" or "12.5 MiB"; and what that is: "samples", "peak memory". */
char *phrase_cost(const ReportFinding *finding, double cost);
char *phrase_unit(const ReportFinding *finding);

/* What phrase_effect() says of a value. */
char *phrase_value_effect(const ReportFinding *finding);

/* Where the elapsed time went; NULL if that is not known. */
char *phrase_usage(const ReportFinding *finding);

/* "reverted by 0123456789ab" or "fixed by" it; or NULL if nothing is known to undo it. */
char *phrase_fix(const ReportFinding *finding);

/* Of a whole benchmark: how much of it one function explains. NULL if that is not known. */
char *phrase_spread(const ReportFinding *finding);

/* The source line and the new instructions that took the added samples; NULL if none stands out. */
char *phrase_growth(const ReportFinding *finding);

/* Whether it runs more instructions or slower ones; NULL without counters. */
char *phrase_counters(const ReportFinding *finding);

/* The caller whose share of a shared routine grew; NULL if there is nothing to tell. */
char *phrase_caller(const ReportFinding *finding);

/* "open" if all its findings are; else such as "2 open, 1 invalid". */
char *phrase_triage(const Report *report);

/* "invalid: NOTE (by ann at TIME)"; NULL while nobody has touched it. */
char *phrase_decision(const ReportFinding *finding);
