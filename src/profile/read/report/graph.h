/* The call graph under a row of `perf report`: as a tree, flat or folded. */
#pragma once

#include "profile/profile.h"

#define GRAPH_ROOT G_MAXUINT

typedef struct {
	const char *name; /* NULL for a mere percentage, which heads a flat chain */
	unsigned parent;  /* an earlier node, or GRAPH_ROOT */
	double value;     /* as printed; negative: all of the parent's */
	bool is_count;    /* of samples; otherwise a percentage */
	double share;     /* after graph_weigh(): the fraction of the row whose path ends here */
} GraphNode;

/* The nodes of all of an event's rows. Each row owns a stretch of them. */
typedef struct {
	GArray *nodes;
	GArray *branches; /* that the next line may continue */
} Graph;

typedef struct {
	unsigned first, end;
	double percentage; /* of the row: Children if there is such a column */
	uint64_t samples;  /* of the row, or 0 */
} GraphSpan;

Graph graph_new(void);
void graph_clear(Graph *graph);

void graph_start_row(Graph *graph);

/* False if the line is no part of a graph. Names are kept in the profile. */
bool graph_read_line(Graph *graph, Profile *profile, char *line);

/* Whether percentages must be of the parent ("fractal"), since they outgrow it. */
bool graph_is_relative(const Graph *graph, GraphSpan span);

void graph_weigh(Graph *graph, GraphSpan span, bool relative);

/* Fills `names` with the path that ends at a node, from that node to the root. */
void graph_path(const Graph *graph, unsigned node, GPtrArray *names);
