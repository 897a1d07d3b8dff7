/* The stored measurements that an export is about. */
#pragma once

#include "profile/profile.h"
#include "store/measured.h"

typedef struct {
	Store *store;
	const char *state;
	MeasuredFilter filter;
} Selection;

/*
 * As store_points_at(), but fails, with the cause, for none or for an ambiguous commit; and with
 * `of_one_job`, for points of several jobs.
 */
MeasuredPoint *selection_points(const Selection *selection, Arena *arena, bool of_one_job,
				size_t *count, GError **error);

/* The runs of one benchmark on one board at the selection's commit, summed. */
Profile *selection_profile(const Selection *selection, GError **error);
