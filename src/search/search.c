#include "search/search.h"

#include <stdlib.h>

#include "search/advance.h"
#include "search/board_noise.h"
#include "search/lead.h"
#include "stats/memory.h"

enum { DEFAULT_BUILD_COST = 4 };

static Line *add_line(Search *search, const SearchPoint *points, size_t length)
{
	Line *line = line_new(points, length, search->settings.hints, search->settings.n_hints);

	for (size_t i = 0; i < search->n_builds; i++)
		line_add_build(line, search->builds[i]);
	APPEND(search->lines, search->n_lines, line);
	return line;
}

/* A claim names a function as the newer side does. */
static void add_claim(Search *search, const SearchClaim *claim)
{
	Benchmark *benchmark = &search->benchmarks[claim->benchmark];
	Mention mention = {claim->function, .function = NO_NAME};
	Meanings scratch = {0};

	if (!claim->function && benchmark->metric->explains)
		mention.function = benchmark_whole(benchmark);
	else if (!claim->function && claim->metric && claim->metric->source == METRIC_FROM_RUN)
		mention.function = scalars_add(&benchmark->catalog.scalars,
					       &(ObservedValue){claim->metric, claim->score});
	else if (claim->function)
		catalog_identify(&benchmark->catalog, &scratch, &mention, 1);
	free(scratch.functions);

	Group group = group_of(mention.function);

	benchmark->wanted = true;
	lead_open(benchmark, (Lead){search->lines[0], 0, benchmark->end, .group = group,
				    .cut = benchmark_threshold(benchmark, &group)});
}

Search *search_new(const SearchSettings *settings, const SearchPoint *line, size_t length)
{
	Search *search = NEW(Search, 1);

	search->settings = (SearchSettings){
		.metric = settings->metric ? settings->metric : &metric_time,
		.thresholds = settings->thresholds,
		.benchmarks = settings->benchmarks,
		.max_runs = settings->max_runs,
		.max_builds = settings->max_builds,
		.build_cost = settings->build_cost > 0 ? settings->build_cost : DEFAULT_BUILD_COST,
		.hints = COPY(settings->hints, settings->n_hints),
		.n_hints = settings->n_hints,
		.n_claims = settings->n_claims,
		.weighs_ends = settings->weighs_ends,
	};
	add_line(search, line, length);
	search->benchmarks = NEW(Benchmark, settings->benchmarks);
	for (size_t b = 0; b < settings->benchmarks; b++) {
		SearchBenchmark own = settings->each ? settings->each[b]
						     : (SearchBenchmark){search->settings.metric,
									 settings->thresholds};

		search->benchmarks[b] = (Benchmark){b,
						    !settings->n_claims,
						    own.metric,
						    own.thresholds,
						    .end = length - 1,
						    .repeat = 1};
		/* It comes first, as benchmark_whole() expects. */
		if (own.metric->explains)
			scalars_add(&search->benchmarks[b].catalog.scalars,
				    &(ObservedValue){own.metric->explains});
	}
	for (size_t i = 0; i < settings->n_boards; i++)
		board_noise_add_known(search, &settings->boards[i]);
	for (size_t i = 0; i < settings->n_claims; i++)
		if (settings->claims[i].benchmark < settings->benchmarks)
			add_claim(search, &settings->claims[i]);
	return search;
}

static void benchmark_deinit(Benchmark *benchmark)
{
	for (size_t i = 0; i < benchmark->n_payloads; i++)
		payload_free(benchmark->payloads[i]);
	for (size_t i = 0; i < benchmark->n_sets; i++)
		pair_set_free(benchmark->sets[i]);
	for (size_t i = 0; i < benchmark->n_leads; i++)
		lead_free(benchmark->leads[i]);
	free(benchmark->payloads);
	free(benchmark->sets);
	free(benchmark->leads);
	free(benchmark->squares);
	catalog_deinit(&benchmark->catalog);
}

void search_free(Search *search)
{
	if (!search)
		return;
	for (size_t b = 0; b < search->settings.benchmarks; b++)
		benchmark_deinit(&search->benchmarks[b]);
	for (size_t i = 0; i < search->n_lines; i++)
		line_free(search->lines[i]);
	for (size_t i = 0; i < search->n_builds; i++) {
		free(search->builds[i]->products);
		free(search->builds[i]);
	}
	free(search->benchmarks);
	free(search->lines);
	free(search->builds);
	free(search->boards);
	free((void *)search->settings.hints);
	free(search);
}

static Build *build_at(Search *search, int64_t point)
{
	for (size_t i = 0; i < search->n_builds; i++)
		if (search->builds[i]->point == point)
			return search->builds[i];

	Build *build = NEW(Build, 1);

	*build = (Build){point, .products = NEW(Product, search->settings.benchmarks)};
	APPEND(search->builds, search->n_builds, build);
	for (size_t i = 0; i < search->n_lines; i++)
		line_add_build(search->lines[i], build);
	return build;
}

void search_add_build(Search *search, const ObservedBuild *build)
{
	if (build->benchmark >= search->settings.benchmarks)
		return;

	Benchmark *benchmark = &search->benchmarks[build->benchmark];
	Build *site = build_at(search, build->point);
	Product *product = &site->products[build->benchmark];
	Payload *payload = build->broken ? NULL : benchmark_payload(benchmark, build->payload);

	if (!build->broken && !payload) {
		payload = payload_new(build, &benchmark->catalog);
		APPEND(benchmark->payloads, benchmark->n_payloads, payload);
	}
	if (product->known)
		return;
	*product = (Product){true, payload};
	search->builds_spent += !build->earlier && !site->charged;
	site->charged |= !build->earlier;
	search_advance(search, benchmark);
}

void search_add_pair(Search *search, const ObservedPair *pair)
{
	if (pair->benchmark >= search->settings.benchmarks ||
	    !metric_needs_runs(search->benchmarks[pair->benchmark].metric) ||
	    (pair->earlier && search->settings.n_claims))
		return;

	Benchmark *benchmark = &search->benchmarks[pair->benchmark];
	Payload *a = benchmark_payload(benchmark, pair->a.payload);
	Payload *b = benchmark_payload(benchmark, pair->b.payload);

	search->runs_spent += pair->earlier ? 0 : 2;
	if (!a || !b)
		return;

	size_t board = board_noise_board(search, pair->board);

	payload_add_run(a, &pair->a, pair->repeat);
	payload_add_run(b, &pair->b, pair->repeat);
	pair_set_add_pair(benchmark_set(benchmark, a, b), pair, board,
			  board_noise_variances(search, benchmark, board));
	board_noise_update(search, benchmark);
	search_advance(search, benchmark);
}

void search_add_expansion(Search *search, int64_t merge, const SearchLine *branches, size_t count)
{
	if (!count)
		add_line(search, NULL, 0)->merge = merge;
	for (size_t i = 0; i < count; i++)
		add_line(search, branches[i].points, branches[i].length)->merge = merge;
	for (size_t b = 0; b < search->settings.benchmarks; b++)
		if (search->benchmarks[b].n_leads)
			search_advance(search, &search->benchmarks[b]);
}

bool search_knows_payload(const Search *search, size_t benchmark, int64_t payload)
{
	return benchmark < search->settings.benchmarks &&
	       benchmark_payload(&search->benchmarks[benchmark], payload);
}
