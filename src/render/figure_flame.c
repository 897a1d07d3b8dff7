#include "render/figure.h"

#include "render/html.h"
#include "render/short_name.h"

#include <math.h>

enum { ROW_HEIGHT = 20, DEEPEST = 64 };
static const double NARROWEST = 0.002; /* of the whole width */

typedef struct {
	char *name;
	double before, after; /* with its callees */
	double own_change;    /* without them */
	GTree *callees;       /* by name */
} Frame;

typedef struct {
	GString *out;
	double total, largest_change;
	unsigned rows;
} Graph;

static void frame_free(Frame *frame)
{
	g_tree_unref(frame->callees);
	g_free(frame->name);
	g_free(frame);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

static int compare_names(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

static Frame *frame_new(const char *name)
{
	Frame *frame = g_new0(Frame, 1);

	frame->name = g_strdup(name);
	frame->callees = g_tree_new_full(compare_names, NULL, NULL, (GDestroyNotify)frame_free);
	return frame;
}

/* Returns the innermost frame. */
static const Frame *add_stack(Frame *frame, const char *stack, double before, double after)
{
	g_auto(GStrv) names = g_strsplit(stack ? stack : "", ";", -1);

	for (unsigned depth = 0;; depth++) {
		frame->before += before;
		frame->after += after;
		if (!names[depth] || depth == DEEPEST)
			break;

		Frame *callee = g_tree_lookup(frame->callees, names[depth]);
		if (!callee) {
			callee = frame_new(names[depth]);
			g_tree_insert(frame->callees, callee->name, callee);
		}
		frame = callee;
	}
	frame->own_change += after - before;
	return frame;
}

static void draw_frame(Graph *graph, const Frame *frame, double left, unsigned depth)
{
	double width = frame->after / graph->total;

	if (width < NARROWEST)
		return;

	g_autofree char *label = name_shorten(frame->name);
	/* A nested picture cuts a long name off at its box. */
	html_add(graph->out,
		 "<svg x=\"%.3f%%\" y=\"%u\" width=\"%.3f%%\" height=\"%d\">"
		 "<title>%s: %.1f to %.1f samples a run</title>"
		 "<rect class=\"frame\" width=\"100%%\" height=\"100%%\"/>"
		 "<rect class=\"%s\" width=\"100%%\" height=\"100%%\" fill-opacity=\"%.2f\"/>"
		 "<text x=\"4\" y=\"14\">%s</text></svg>\n",
		 100 * left, depth * ROW_HEIGHT, 100 * width, ROW_HEIGHT, frame->name,
		 frame->before, frame->after, frame->own_change > 0 ? "bad" : "good",
		 0.7 * fmin(fabs(frame->own_change) / graph->largest_change, 1), label);
	graph->rows = MAX(graph->rows, depth + 1);

	for (GTreeNode *node = g_tree_node_first(frame->callees); node;
	     node = g_tree_node_next(node)) {
		const Frame *callee = g_tree_node_value(node);

		draw_frame(graph, callee, left, depth + 1);
		left += callee->after / graph->total;
	}
}

void figure_flame_graph(GString *out, const json_t *stacks)
{
	g_autoptr(Frame) root = frame_new("all");
	g_autoptr(GString) frames = g_string_new(NULL);
	Graph graph = {frames, .largest_change = G_MINDOUBLE};
	const json_t *stack;
	size_t i;

	json_array_foreach (stacks, i, stack) {
		const Frame *innermost =
			add_stack(root, json_string_value(json_array_get(stack, 0)),
				  json_number_value(json_array_get(stack, 1)),
				  json_number_value(json_array_get(stack, 2)));

		graph.largest_change = fmax(graph.largest_change, fabs(innermost->own_change));
	}
	if (root->after <= 0)
		return;

	graph.total = root->after;
	draw_frame(&graph, root, 0, 0);
	html_add(out,
		 "<figure><svg class=\"flame\" width=\"100%%\" height=\"%u\" role=\"img\" "
		 "aria-label=\"Differential flame graph\">\n",
		 graph.rows * ROW_HEIGHT);
	g_string_append(out, frames->str);
	html_add(out,
		 "</svg><figcaption>Call chains at first bad, callers on top. A function's own "
		 "cost grew where it is red and shrank where it is blue.</figcaption></figure>\n");
}
