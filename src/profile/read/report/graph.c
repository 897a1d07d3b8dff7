#include "profile/read/report/graph.h"

#include "profile/read/report/rows.h"

#include <string.h>

/* Percentages have two decimals, so their sums are a little off. */
#define ROUNDING 0.5

enum { GRAPH_INDENT = 8, FLAT_INDENT = 11 };

typedef struct {
	size_t column;
	unsigned last; /* node */
} Branch;

Graph graph_new(void)
{
	return (Graph){g_array_new(FALSE, FALSE, sizeof(GraphNode)),
		       g_array_new(FALSE, FALSE, sizeof(Branch))};
}

void graph_clear(Graph *graph)
{
	g_array_unref(graph->nodes);
	g_array_unref(graph->branches);
}

void graph_start_row(Graph *graph)
{
	g_array_set_size(graph->branches, 0);
}

static GraphNode *node_at(const Graph *graph, unsigned index)
{
	return &g_array_index(graph->nodes, GraphNode, index);
}

static Branch *open_branch(const Graph *graph)
{
	GArray *branches = graph->branches;
	return branches->len > 0 ? &g_array_index(branches, Branch, branches->len - 1) : NULL;
}

static void add_branch(Graph *graph, size_t column, GraphNode node)
{
	while (open_branch(graph) && open_branch(graph)->column >= column)
		g_array_set_size(graph->branches, graph->branches->len - 1);
	Branch branch = {column, graph->nodes->len};

	node.parent = open_branch(graph) ? open_branch(graph)->last : GRAPH_ROOT;
	g_array_append_val(graph->nodes, node);
	g_array_append_val(graph->branches, branch);
}

static void extend_branch(Graph *graph, const char *name)
{
	Branch *branch = open_branch(graph);
	GraphNode node = {.name = name, .parent = branch->last, .value = -1};

	branch->last = graph->nodes->len;
	g_array_append_val(graph->nodes, node);
}

static bool scan_value(char **text, GraphNode *node)
{
	node->is_count = !scan_percentage(text, &node->value);
	return !node->is_count || scan_real(text, &node->value);
}

/* "118 main;parse;helper", in the first column. */
static bool read_folded(Graph *graph, Profile *profile, char *line)
{
	GraphNode node = {0};

	if (!scan_value(&line, &node) || *line++ != ' ' || *line == ' ')
		return false;
	add_branch(graph, 0, node);
	for (const char *name; (name = strsep(&line, ";"));)
		extend_branch(graph, profile_string(profile, name));
	return true;
}

/* "---name" has all of its row; "--12.34%--name" has a part. */
static bool read_branch(Graph *graph, Profile *profile, char *dashes, size_t column)
{
	GraphNode node = {.value = -1};
	char *name = dashes + strlen("--");

	if (*name == '-') {
		name++;
		column--; /* it stands where the others have their bar */
	} else {
		name = skip_space(name);
		if (!scan_value(&name, &node) || !g_str_has_prefix(name, "--"))
			return false;
		name += strlen("--");
	}
	node.name = profile_string(profile, skip_space(name));
	add_branch(graph, column, node);
	return true;
}

bool graph_read_line(Graph *graph, Profile *profile, char *line)
{
	size_t indent = strspn(line, " |");
	char *text = line + indent, *end = text;
	GraphNode head = {0};

	if (indent == 0)
		return !report_row_is_evident(line) && read_folded(graph, profile, line);
	if (!*text)
		return true;
	if (g_str_has_prefix(text, "--"))
		return read_branch(graph, profile, text, indent);
	if (indent < GRAPH_INDENT)
		return false;
	if (scan_value(&end, &head) && (!*end || *end == ' ')) {
		if (!*end && indent >= FLAT_INDENT)
			add_branch(graph, 0, head);
		return !*end;
	}
	if (open_branch(graph))
		extend_branch(graph, profile_string(profile, text));
	return open_branch(graph) != NULL;
}

bool graph_is_relative(const Graph *graph, GraphSpan span)
{
	double whole = span.percentage;
	/* What each node has, by the absolute reading, less what its children have taken. */
	g_autofree double *left = g_new0(double, span.end - span.first + 1);

	for (unsigned i = span.first; i < span.end; i++) {
		const GraphNode *node = node_at(graph, i);
		double *parent =
			node->parent == GRAPH_ROOT ? &whole : &left[node->parent - span.first];

		if (node->is_count)
			return false;
		left[i - span.first] = node->value < 0 ? *parent : node->value;
		*parent -= left[i - span.first];
		/* A recursive function can be counted twice at the top of a Children graph. */
		if (*parent < -ROUNDING - span.percentage * (node->parent == GRAPH_ROOT) / 2)
			return true;
	}
	return false;
}

void graph_weigh(Graph *graph, GraphSpan span, bool relative)
{
	g_autofree double *whole = g_new0(double, span.end - span.first + 1);

	for (unsigned i = span.first; i < span.end; i++) {
		GraphNode *node = node_at(graph, i);
		double parent = node->parent == GRAPH_ROOT ? 1 : whole[node->parent - span.first];
		double row = node->is_count ? (double)span.samples : span.percentage;

		if (node->value < 0)
			node->share = parent;
		else if (relative && !node->is_count)
			node->share = parent * node->value / 100;
		else
			node->share = row > 0 ? node->value / row : 0;
		whole[i - span.first] = node->share = MIN(node->share, parent);
		if (node->parent != GRAPH_ROOT)
			node_at(graph, node->parent)->share -= node->share;
	}
}

void graph_path(const Graph *graph, unsigned node, GPtrArray *names)
{
	g_ptr_array_set_size(names, 0);
	for (; node != GRAPH_ROOT && names->len < PROFILE_MAX_DEPTH;
	     node = node_at(graph, node)->parent) {
		const char *name = node_at(graph, node)->name;

		if (name && !g_str_has_suffix(name, " (inlined)") && !g_str_equal(name, "[...]"))
			g_ptr_array_add(names, (void *)name);
	}
}
