/* What a command asks to have hunted, in each job of a file. */
#pragma once

#include "actions/request.h"

typedef struct Range Range;

/* Sets the kind and the ends of a request that has all else. What they need goes into the arena. */
typedef bool RangeEnds(const Range *range, HuntRequest *request, Arena *arena, GError **error);

struct Range {
	RangeEnds *set_ends;
	const void *data; /* for `set_ends` */
	char **good, **bad, **benchmarks;
	gboolean fresh;
};

void range_clear(Range *range);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Range, range_clear)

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

/* From --good to --bad. */
RangeEnds range_of_history;

/* A hunt like `model` for each job, all of the same commits. The list ends with 0. */
int64_t *range_request(Store *store, const char *state, const Range *range, const GPtrArray *jobs,
		       HuntRequest model, GError **error);
