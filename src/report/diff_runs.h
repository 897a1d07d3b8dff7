/* Which runs `diff` and the dashboard compare with which. */
#pragma once

#include "profile/diff.h"
#include "store/measured.h"

/* Adds the DiffRuns of a point, as yet without counts. `event` may be NULL. */
void diff_runs_add_point(GPtrArray *runs, Store *store, int64_t point, const MeasuredFilter *filter,
			 const char *event);

/*
 * The DiffSets in which two sides can be compared; they borrow the runs. With `by_pairs`, a
 * benchmark whose runs make pairs is compared on those alone, whatever their boards. Otherwise each
 * benchmark, board and event is compared with itself, and with any run that came from a file.
 */
GPtrArray *diff_runs_match(GPtrArray *const sides[2], bool by_pairs);

/* Loads the counts of the set's stored runs, and compares them. Without any, `store` may be NULL.
 */
Diff *diff_runs_compare(Store *store, const DiffSet *set, Thresholds thresholds, GError **error);
