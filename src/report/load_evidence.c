/* The runs behind a finding, and each commit that its search looked at. */
#include "code/map.h"
#include "report/loader.h"
#include "state/paths.h"

#include <math.h>

enum { DEEPEST_MERGE = 16, FITTING_ROUNDS = 200 };

/* What the pairs say of one payload. Each step has one, and equal payloads use the first. */
typedef struct {
	int64_t payload;
	unsigned runs, good_runs;
	double cost;
	double level; /* the logarithm of its cost over the good end's; NaN if no pairs link them */
	const char *failure;
} Measured;

typedef struct {
	Measured *a, *b;
	double log_ratio;
} Link;

static Measured *find_measured(GArray *all, int64_t payload)
{
	for (guint i = 0; payload && i < all->len; i++)
		if (g_array_index(all, Measured, i).payload == payload)
			return &g_array_index(all, Measured, i);
	return NULL;
}

static const char *describe_outcome(const char *outcome)
{
	if (g_str_equal(outcome, "crashed"))
		return "crashes";
	return g_str_equal(outcome, "timed_out") ? "runs out of time" : "gives wrong output";
}

/* Gives the run's cost, or NaN if it failed. */
static double count_run(Measured *measured, const char *outcome, double cost)
{
	measured->runs++;
	if (!g_str_equal(outcome, "ok")) {
		measured->failure = describe_outcome(outcome);
		return NAN;
	}
	measured->good_runs++;
	measured->cost += cost;
	return cost;
}

static GArray *count_pairs(GArray *all, const json_t *pairs)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
	const json_t *pair;
	size_t i;

	json_array_foreach (pairs, i, pair) {
		Link link = {find_measured(all, json_get_integer(pair, "a_payload")),
			     find_measured(all, json_get_integer(pair, "b_payload"))};

		if (!link.a || !link.b)
			continue;

		double a = count_run(link.a, json_get_text(pair, "a_outcome"),
				     json_get_number(pair, "a_cost"));
		double b = count_run(link.b, json_get_text(pair, "b_outcome"),
				     json_get_number(pair, "b_cost"));
		link.log_ratio = log(b / a);
		if (isfinite(link.log_ratio) && link.a != link.b)
			g_array_append_val(links, link);
	}
	return links;
}

static double level_from_neighbours(const Measured *measured, const GArray *links)
{
	double sum = 0, count = 0;

	for (guint i = 0; i < links->len; i++) {
		const Link *link = &g_array_index(links, Link, i);
		double level = NAN;

		if (link->b == measured)
			level = link->a->level + link->log_ratio;
		else if (link->a == measured)
			level = link->b->level - link->log_ratio;
		if (!isnan(level)) {
			sum += level;
			count++;
		}
	}
	return count ? sum / count : NAN;
}

/*
 * Boards differ and drift, so means of runs cannot be compared. This fits a level for each payload
 * to the ratios within pairs, by least squares.
 */
static void fit_levels(GArray *all, Measured *good_end, const GArray *links)
{
	if (!good_end)
		return;
	good_end->level = 0;
	for (int round = 0; round < FITTING_ROUNDS; round++) {
		for (guint i = 0; i < all->len; i++) {
			Measured *measured = &g_array_index(all, Measured, i);

			if (measured != good_end && measured->good_runs)
				measured->level = level_from_neighbours(measured, links);
		}
	}
}

/* A merged branch is spread over the gap before its merge. */
static double position_of(Store *store, int64_t hunt, const json_t *first)
{
	g_autoptr(json_t) place = json_incref((json_t *)first);
	double before = 0;

	for (int depth = 0; place && depth < DEEPEST_MERGE; depth++) {
		int64_t merge = json_get_integer(place, "merge");
		double position = json_get_number(place, "position") - before;
		double length = json_get_number(place, "length");

		if (!merge)
			return position / MAX(length, 1);
		before = 1 - position / (length + 1);
		json_decref(place);
		place = store_report_place(store, hunt, merge);
	}
	return 0;
}

static double size_of(Loader *loader, const ReportFinding *finding, const json_t *build)
{
	const char *identity = json_get_text(build, "identity");

	if (!identity || !finding->function)
		return json_get_number(build, "code_size");

	g_autofree char *path = state_payload_map(loader->state, identity);
	g_autoptr(CodeMap) map = code_map_load(path, NULL);
	const CodeFunction *function = code_map_find(map, NULL, finding->function);
	double size = function ? (double)function->size : 0;

	for (const char **member = finding->group; *member; member++) {
		function = code_map_find(map, NULL, *member);
		size += function ? (double)function->size : 0;
	}
	return map ? size : NAN;
}

static ReportStep read_step(Loader *loader, const ReportFinding *finding, const json_t *build,
			    const json_t *place)
{
	ReportStep step = {
		.component = loader_text(loader, place, "component"),
		.position = position_of(loader->store, finding->hunt->id, place),
		.reason = loader_text(loader, build, "reason"),
		.log = loader_text(loader, build, "log"),
		.samples = NAN,
		.change = NAN,
	};

	step.commit = loader_commit(loader, finding->hunt, step.component,
				    json_get_text(place, "sha"), json_get_text(place, "subject"));
	if (!g_str_equal(json_get_text(build, "outcome"), "ok")) {
		g_autofree char *failure =
			g_strjoin(": ", "does not build", json_get_text(build, "failure"), NULL);

		step.failure = arena_line(loader->arena, failure);
	}
	if (!metric_needs_runs(finding->hunt->metric))
		step.samples = size_of(loader, finding, build);
	return step;
}

static void describe_runs(ReportStep *steps, GArray *all)
{
	for (guint i = 0; i < all->len; i++) {
		const Measured *measured =
			find_measured(all, g_array_index(all, Measured, i).payload);
		size_t first = measured ? (size_t)(measured - (Measured *)all->data) : i;

		if (first != i)
			steps[i].same_as = steps[first].commit.id;
		if (!measured || !measured->runs)
			continue;
		steps[i].runs = measured->runs;
		steps[i].failure = measured->failure;
		steps[i].samples = measured->good_runs ? measured->cost / measured->good_runs : NAN;
		steps[i].change = expm1(measured->level);
	}
}

static int compare_positions(const void *one, const void *other)
{
	const ReportStep *a = one, *b = other;

	if (a->position != b->position)
		return a->position < b->position ? -1 : 1;
	return (int)a->order - (int)b->order;
}

static void load_steps(Loader *loader, ReportFinding *finding, const json_t *row,
		       const json_t *pairs)
{
	g_autoptr(json_t) builds = store_report_builds(loader->store, finding->id);
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Measured));
	ReportStep *steps = arena_array(loader->arena, ReportStep, json_array_size(builds));
	int64_t good_payload = 0;
	double good_size = NAN;
	const json_t *build;
	size_t i;

	json_array_foreach (builds, i, build) {
		int64_t point = json_get_integer(build, "point");
		g_autoptr(json_t) place =
			store_report_place(loader->store, finding->hunt->id, point);
		Measured measured = {.payload = json_get_integer(build, "payload"), .level = NAN};
		ReportStep *step = &steps[all->len];

		if (!place)
			continue;
		g_array_append_val(all, measured);
		*step = read_step(loader, finding, build, place);
		step->order = all->len;
		step->is_last_good = point == json_get_integer(row, "good_point");
		step->is_first_bad = point == json_get_integer(row, "bad_point");
		if (point == ((const LoadedHunt *)finding->hunt)->good_point) {
			good_payload = measured.payload;
			good_size = step->samples;
		}
	}
	for (i = 0; good_size > 0 && i < all->len; i++)
		steps[i].change = steps[i].samples / good_size - 1;

	g_autoptr(GArray) links = count_pairs(all, pairs);
	fit_levels(all, find_measured(all, good_payload), links);
	describe_runs(steps, all);
	qsort(steps, all->len, sizeof *steps, compare_positions);
	finding->steps = steps;
	finding->step_count = all->len;
}

void loader_add_evidence(Loader *loader, ReportFinding *finding, const json_t *row)
{
	g_autoptr(json_t) rows = store_report_pairs(loader->store, finding->id);
	ReportPair *pairs = arena_array(loader->arena, ReportPair, json_array_size(rows));
	const json_t *pair;
	size_t i;

	finding->pairs = pairs;
	finding->pair_count = 0;
	json_array_foreach (rows, i, pair) {
		if (!json_get_integer(pair, "is_evidence"))
			continue;
		pairs[finding->pair_count++] = (ReportPair){json_get_number(pair, "a_cost"),
							    json_get_number(pair, "b_cost"),
							    loader_text(loader, pair, "board")};
		if (!finding->detail && report_finding_is_failure(finding))
			finding->detail = loader_text(loader, pair, "detail");
	}
	load_steps(loader, finding, row, rows);
}
