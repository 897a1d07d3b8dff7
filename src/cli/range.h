/* The options with which `run` and `submit` name a range. */
#pragma once

#include "actions/request.h"

typedef struct {
	char **good, **bad, **benchmarks;
	gboolean fresh;
} RangeOptions;

void range_options_clear(RangeOptions *range);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RangeOptions, range_options_clear)

/* clang-format off */
#define RANGE_OPTION_ENTRIES(range) \
	{"good", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(range).good, \
	 "The older end; with several components, repeat it as NAME=REV", "REV"}, \
	{"bad", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(range).bad, \
	 "The newer end (default: the tip of the branch)", "REV"}, \
	SCOPE_OPTION_ENTRIES(range)

/* Those that need no ends. */
#define SCOPE_OPTION_ENTRIES(range) \
	{"benchmark", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(range).benchmarks, \
	 "Only this benchmark; may be repeated", "NAME"}, \
	{"fresh", 0, 0, G_OPTION_ARG_NONE, &(range).fresh, \
	 "Reuse no earlier verdict, build or run", NULL}
/* clang-format on */

/* Fills in the range of `request`, which has its job, and calls hunt_request(). */
int64_t range_request(Store *store, const char *state, const RangeOptions *range,
		      HuntRequest request, GError **error);

/* A hunt for each job of one file, all of the same commits. The list ends with 0. */
int64_t *range_request_all(Store *store, const char *state, const RangeOptions *range,
			   const GPtrArray *jobs, HuntRequest request, GError **error);
