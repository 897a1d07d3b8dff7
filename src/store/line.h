/* The points that a hunt chooses from. `merge` is 0 for its range, else names a merged branch. */
#pragma once

#include "store/catalog.h"
#include "store/hunt.h"

typedef struct {
	const json_t *commits; /* maps each component to a full id */
	const char *component; /* the one that moved from the point before */
	bool merge;
	Revision *revisions; /* those of `commits` that the point before lacks */
	size_t revision_count;
	Variant variant;
	int64_t place; /* in history (repo/place.h), if git was asked; else 0 */
	int64_t id;    /* once it is stored */
} LinePoint;
RECORD_DECLARE(LinePoint);

typedef struct {
	LinePoint *points;
	size_t count;
} Line;

#define FIELD_LINE(Type, member)                                                                   \
	{                                                                                          \
#member, FIELD_TYPE_LIST, offsetof(Type, member) + offsetof(Line, points),         \
			offsetof(Type, member) + offsetof(Line, count),                            \
			.record = RECORD(LinePoint)                                                \
	}

/* Stores the points, and sets their ids. */
void store_line_points(Store *store, int64_t job, Line line);

/* The same for points that a hunt adds to its line: those of a try stay out of history. */
void store_line_points_of(Store *store, const HuntRow *hunt, Line line);

/* Gives a hunt a line whose points are stored. If it is of history, that follows the line. */
void store_line_add(Store *store, int64_t hunt, int64_t merge, Line line);

/* A GArray of SearchPoint. The branches of an octopus merge come one after the other. */
GArray *store_line_load(Store *store, int64_t hunt, int64_t merge);

/* The index in that array at which each branch begins, as int64_t. */
GArray *store_line_starts(Store *store, int64_t hunt, int64_t merge);

/* The component that moved to reach a point of a hunt. */
char *store_line_component(Store *store, int64_t hunt, int64_t point);

/* The point before this one on its line. */
int64_t store_line_previous(Store *store, int64_t hunt, int64_t point);

/* The `merge` of the branch that has this point; 0 if none has. */
int64_t store_line_branch_of(Store *store, int64_t hunt, int64_t point);

/* The point after this one in the hunt's range. */
int64_t store_line_next(Store *store, int64_t hunt, int64_t point);

/* The range from one point to another, in either order, without revisions; empty if one is off it.
 */
Line store_line_between(Store *store, Arena *arena, int64_t hunt, int64_t one, int64_t other);

/* Puts a line of stored points in the place of one of that length which begins at the same point.
 */
void store_line_replace(Store *store, int64_t hunt, Line line);

/* A point for people: its abbreviated commit, after the component if the job has several. */
char *store_line_label(Store *store, int64_t hunt, int64_t point);
