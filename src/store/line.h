/* The points that a hunt chooses from. `merge` is 0 for its range, else names a merged branch. */
#pragma once

#include "store/db.h"

/* Stores the points of a line (see hunt/lines.h), and gives their ids as int64_t. */
GArray *store_line_points(Store *store, int64_t job, const json_t *line);

/* Gives a hunt the entries `from` to `to` of a line whose stored points are `points`. */
void store_line_add(Store *store, int64_t hunt, int64_t merge, const json_t *line,
		    const GArray *points, size_t from, size_t to);

/* A GArray of SearchPoint. */
GArray *store_line_load(Store *store, int64_t hunt, int64_t merge);

/* The component that moved to reach a point of a hunt. */
char *store_line_component(Store *store, int64_t hunt, int64_t point);

/* The point before this one on its line. */
int64_t store_line_previous(Store *store, int64_t hunt, int64_t point);

/* A point for people: its abbreviated commit, after the component if the job has several. */
char *store_line_label(Store *store, int64_t hunt, int64_t point);
