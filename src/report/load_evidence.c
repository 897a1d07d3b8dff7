/* The runs behind a finding, and each commit that its search looked at. */
#include "code/map.h"
#include "report/loader.h"
#include "state/paths.h"
#include "sys/array.h"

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

/* Gives the run's cost, or NaN if it failed. */
static double count_run(Measured *measured, const EvidenceRun *run)
{
	static const char *const failures[] = {
		[SEARCH_CRASHED] = "crashes",
		[SEARCH_WRONG_OUTPUT] = "gives wrong output",
		[SEARCH_TIMED_OUT] = "runs out of time",
	};

	measured->runs++;
	if (run->outcome != SEARCH_RAN) {
		measured->failure = failures[run->outcome];
		return NAN;
	}
	measured->good_runs++;
	measured->cost += run->cost;
	return run->cost;
}

static GArray *count_pairs(GArray *all, const EvidencePair *pairs, size_t count)
{
	GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));

	for (const EvidencePair *pair = pairs; pair < ARRAY_END(pairs, count); pair++) {
		Link link = {find_measured(all, pair->a.payload),
			     find_measured(all, pair->b.payload)};

		if (!link.a || !link.b)
			continue;

		double before = count_run(link.a, &pair->a);
		link.log_ratio = log(count_run(link.b, &pair->b) / before);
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
static double position_of(Loader *loader, int64_t hunt, const PlaceRow *place)
{
	double before = 0;

	for (int depth = 0; place && depth < DEEPEST_MERGE; depth++) {
		double position = place->position - before;

		if (!place->merge)
			return position / MAX(place->length, 1);
		before = 1 - position / (place->length + 1);
		place = store_report_place(loader->store, loader->arena, hunt, place->merge);
	}
	return 0;
}

static double size_of(Loader *loader, const ReportFinding *finding, const EvidenceBuild *build)
{
	if (!build->identity || !finding->function)
		return build->code_size;

	g_autofree char *path = state_payload_map(loader->state, build->identity);
	g_autoptr(CodeMap) map = code_map_load(path, NULL);
	const CodeFunction *function = code_map_find(map, NULL, finding->function);
	double size = function ? (double)function->size : 0;

	for (const char **member = finding->group; *member; member++) {
		function = code_map_find(map, NULL, *member);
		size += function ? (double)function->size : 0;
	}
	return map ? size : NAN;
}

static ReportStep read_step(Loader *loader, const ReportFinding *finding,
			    const EvidenceBuild *build, const PlaceRow *place)
{
	ReportStep step = {
		.component = arena_line(loader->arena, place->component),
		.commit = loader_commit(loader, finding->hunt, place->component, place->sha,
					place->subject),
		.position = position_of(loader, finding->hunt->id, place),
		.reason = arena_line(loader->arena, build->reason),
		.log = arena_line(loader->arena, build->log),
		.cost = metric_needs_runs(finding->metric) ? NAN : size_of(loader, finding, build),
		.change = NAN,
	};

	if (!build->payload) {
		g_autofree char *failure = g_strjoin(": ", "does not build", build->failure, NULL);

		step.failure = arena_line(loader->arena, failure);
	}
	return step;
}

static void describe_runs(ReportStep *steps, GArray *all, bool higher_is_better)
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
		steps[i].cost = measured->good_runs ? measured->cost / measured->good_runs : NAN;
		steps[i].change = expm1(higher_is_better ? -measured->level : measured->level);
	}
}

static int compare_positions(const void *one, const void *other)
{
	const ReportStep *a = one, *b = other;

	if (a->position != b->position)
		return a->position < b->position ? -1 : 1;
	return (int)a->order - (int)b->order;
}

static void set_share(ReportFinding *finding, double before, double after, double total)
{
	if (!finding->function || !(total > 0))
		return;
	finding->share = before / total;
	finding->loss = before > 0 ? finding->share * finding->change.change : after / total;
}

static void load_steps(Loader *loader, ReportFinding *finding, const FindingRow *row,
		       const EvidencePair *pairs, size_t pair_count)
{
	size_t count;
	const EvidenceBuild *builds =
		store_report_builds(loader->store, loader->arena, finding->id, &count);
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Measured));
	ReportStep *steps = arena_array(loader->arena, ReportStep, count);
	int64_t good_payload = 0;
	double good_size = NAN;

	for (const EvidenceBuild *build = builds; build < ARRAY_END(builds, count); build++) {
		const PlaceRow *place =
			store_report_place(loader->store, loader->arena, row->hunt, build->point);
		Measured measured = {.payload = build->payload, .level = NAN};
		ReportStep *step = &steps[all->len];

		if (!place)
			continue;
		g_array_append_val(all, measured);
		*step = read_step(loader, finding, build, place);
		step->order = all->len;
		step->is_last_good = build->point == row->good_point;
		step->is_first_bad = build->point == row->bad_point;
		if (step->is_last_good && !metric_needs_runs(finding->metric))
			set_share(finding, finding->before, finding->after, build->code_size);
		if (build->point == ((const LoadedHunt *)finding->hunt)->good_point) {
			good_payload = measured.payload;
			good_size = step->cost;
		}
	}
	for (guint i = 0; good_size > 0 && i < all->len; i++)
		steps[i].change = steps[i].cost / good_size - 1;

	g_autoptr(GArray) links = count_pairs(all, pairs, pair_count);
	fit_levels(all, find_measured(all, good_payload), links);
	describe_runs(steps, all, finding->quantity.higher_is_better);
	qsort(steps, all->len, sizeof *steps, compare_positions);
	finding->steps = steps;
	finding->step_count = all->len;
}

/* As the search does, brings the samples of both runs to the work between theirs. */
static void equalize_work(EvidencePair *pair)
{
	if (!(pair->a.work > 0 && pair->b.work > 0))
		return;

	double factor = sqrt(pair->b.work / pair->a.work);
	pair->a.cost *= factor;
	pair->a.total *= factor;
	pair->b.cost /= factor;
	pair->b.total /= factor;
}

void loader_add_evidence(Loader *loader, ReportFinding *finding, const FindingRow *row)
{
	size_t count;
	EvidencePair *all = store_report_pairs(loader->store, loader->arena, finding->id,
					       report_finding_is_value(finding), &count);
	ReportPair *pairs = arena_array(loader->arena, ReportPair, count);
	double before = 0, after = 0, total = 0;

	for (size_t i = 0; i < count && !report_finding_is_value(finding); i++)
		equalize_work(&all[i]);
	finding->pairs = pairs;
	finding->pair_count = 0;
	for (const EvidencePair *pair = all; pair < ARRAY_END(all, count); pair++) {
		if (!pair->is_evidence)
			continue;
		pairs[finding->pair_count++] = (ReportPair){
			pair->a.cost, pair->b.cost, arena_line(loader->arena, pair->board),
			pair->is_for_size && finding->size_pair_count};
		before += pair->a.cost;
		after += pair->b.cost;
		total += pair->a.total;
		if (!finding->detail && report_finding_is_failure(finding))
			finding->detail = arena_line(loader->arena, pair->detail);
	}
	if (report_finding_is_value(finding) &&
	    (finding->metric == &metric_elapsed || finding->metric == &metric_build_time))
		finding->usage = store_finding_usage(loader->store, loader->arena, finding->id);
	finding->recovery = store_report_recovery(loader->store, loader->arena, finding->id);
	set_share(finding, before, after, total);
	load_steps(loader, finding, row, all, count);
}
