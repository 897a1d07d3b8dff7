/* A review's answer in words. What a pull request can shape stays text, and mentions nobody. */
#pragma once

#include "forge/forge.h"
#include "report/report.h"

typedef struct {
	const char *verdict; /* static: as verdict_name() spells it, or "trouble" */
	CheckState state;
	char *summary;    /* one line in our own words, for the status too */
	char *base;       /* the commit that it was merged into, or NULL */
	GString *details; /* Markdown */
} Comment;

/* `reports` are all those of a try of `component`. */
Comment comment_of_reports(const Reports *reports, const char *component);
Comment comment_of_trouble(const char *problem);

void comment_clear(Comment *comment);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comment, comment_clear)

/* As Markdown. `link` may be NULL. */
char *comment_text(const Comment *comment, const char *job, const char *head, const char *link);
