/* The pieces that pages are made of. Each adds to page->out, and all text stays text. */
#pragma once

#include "render/html.h"
#include "render/short_name.h"
#include "web/page.h"

/* The way from the home page: pairs of a label and an address. */
void part_trail(Page *page, ...) G_GNUC_NULL_TERMINATED;

/* Also names the page. `note` may be NULL. */
void part_title(Page *page, const char *title, const char *note);

/* With a link beside it, unless `url` is NULL. */
void part_heading(Page *page, const char *heading, const char *label, const char *url);

/* A faint line; nothing for NULL. */
void part_remark(Page *page, const char *text);

/* Stands where there is nothing to show. */
void part_empty(Page *page, const char *text);

/* A word such as "confirmed" or "set_aside", coloured by what it means. */
void part_state(Page *page, const char *state);
const char *part_tone(const char *state);

/* A link that looks like a button; nothing if `url` is NULL. */
void part_button(Page *page, const char *label, const char *url);

/* An abbreviated id that leads to the commit's page; nothing for NULL. */
void part_commit(Page *page, const char *commit);

void part_range(Page *page, const char *good, const char *bad);

/* "3 min ago", from Unix seconds. */
void part_age(Page *page, OptionalInt then);

/* A field of a form that offers `choices` and, unless it is NULL, `any` for none of them. */
void part_select(Page *page, const char *name, const char *any, const char *const *choices,
		 const char *chosen);
void part_select_job(Page *page, const char *any, const char *chosen);

/*
 * `headings` is separated by "|". One that starts with ">" is of numbers; with "?", its column is
 * left out of a narrow window. Then each cell is begun with part_cell(), which starts rows itself.
 */
typedef struct {
	Page *page;
	char **headings;
	const char *section; /* its heading, or NULL */
	unsigned cells;
	bool is_open;
} Grid;

Grid part_grid(Page *page, const char *headings);

/* A grid under a heading. Without any cell, neither is written. */
Grid part_section(Page *page, const char *heading, const char *headings);

void part_cell(Grid *grid, const char *class);
void part_grid_end(Grid *grid);

/* A whole cell. `url` and `text` may be NULL. */
void part_text_cell(Grid *grid, const char *class, const char *text, const char *url);
void part_count_cell(Grid *grid, OptionalInt count);
void part_age_cell(Grid *grid, OptionalInt then);

/* A function's name, as short as `names` allows. */
void part_name_cell(Grid *grid, ShortNames *names, const char *name, const char *url);

/* Its name, and how its numbers are to be read. */
void part_quantity_cell(Grid *grid, const Quantity *quantity, const char *url);

#define COMMIT_HEADINGS "Commit|Subject|?Author|?Committed"
void part_commit_cells(Grid *grid, const CommitRow *row);

/* "2026-01-31". */
const char *part_date(Page *page, int64_t unix_seconds);

/* "+17%", or "" for NaN. */
const char *part_percent(Page *page, double fraction);

/* "1.25 G" of an event, or "120 ms" of a clock. */
const char *part_amount(Page *page, double value, const char *event, int digits);
