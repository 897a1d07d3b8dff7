/* The stored measurements that an export is about. */
#pragma once

#include "profile/profile.h"
#include "store/measured.h"

typedef struct {
	Store *store;
	const char *state;
	MeasuredFilter filter;
} Selection;

/* As store_points_at(), but fails, with the cause, for none or for an ambiguous commit. */
json_t *selection_points(const Selection *selection, GError **error);

/* The runs of one benchmark on one board at the selection's commit, summed. */
Profile *selection_profile(const Selection *selection, GError **error);

/* Fails, listing the values and naming `option`, unless all rows have the same value of `key`. */
bool selection_check_single(const json_t *rows, const char *key, const char *option,
			    GError **error);
