/* Culprits at a glance: a card for each commit, which leads to its report in each job. */
#pragma once

#include "web/page.h"

/*
 * Sets page->reports to the findings of the newest `limit` commits that match, and `older` to the
 * `before` of the next page, or to 0 if that would be empty.
 */
const Reports *cards_load(Page *page, ReportQuery query, int64_t *older, GError **error);

/* The same for the open ones of a job, or with NULL of all. As JSON there are more than `most`. */
const Reports *cards_load_open(Page *page, const char *job, unsigned most, GError **error);

/* Of page->reports. */
void cards_write(Page *page, const char *if_none);

/* The open ones of a job, or with NULL of all; and a link if `count` is over `most`. */
void cards_write_open(Page *page, const char *job, int64_t count, size_t most);

/* A link for each job of the report, with its largest change. `current` may be NULL. */
void cards_write_jobs(Page *page, const Report *report, const char *current);
