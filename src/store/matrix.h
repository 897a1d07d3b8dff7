/* What another job of a matrix knows of a finding's commit. */
#pragma once

#include "store/db.h"

typedef struct {
	bool is_confirmed; /* that job blames it too */
	/* Its best hunt of a range with that commit, a finished one if there is any; or 0. */
	int64_t hunt;
	bool is_suspected; /* that hunt has a finding which may be this commit's */
	bool holds_fix;    /* its range also has the commit that undid this one */
} SiblingRow;

SiblingRow *store_sibling(Store *store, Arena *arena, int64_t finding, const char *job);

/* Whether one of the jobs has lately built a point with all of `commits`, by component. */
bool store_has_built(Store *store, const char *const *jobs, const json_t *commits);
