/*
 * Seeded simulation of the layout experiment, from the counts of its runs to its ruling.
 * usage: layouts [CASES_OF_EACH_KIND [SEED]]
 *
 * A loop pays a penalty while it crosses a line. Layouts put it at random, and a commit may move
 * it, and may make it slower wherever it lies. Only what a hunt would report is kept.
 */
#include "compare/experiment.h"
#include "compare/two_builds.h"
#include "sim/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LAYOUTS = 24, LINE = 64, FUNCTIONS = 4 };

static const Thresholds THRESHOLDS = {0.02, 0.1, 0.03};
static const char *const NAMES[FUNCTIONS] = {"hot", "second", "third", "rest"};

typedef enum { LUCK, REAL, REAL_AND_CLIFF, ALL_SLOWER, KINDS } Kind;

static const char *const KIND_NAMES[] = {"luck", "real", "real, on a cliff", "all slower"};

typedef struct {
	Kind kind;
	double real, penalty; /* logs */
	unsigned shift, length, line;
	double samples; /* of the hot function */
	Noise noise;
	double jitter; /* what any layout does to any function */
} Case;

static bool crosses(const Case *c, unsigned place, int side)
{
	return (place + side * c->shift) % c->line + c->length > c->line;
}

static double cost_of_hot(const Case *c, unsigned place, int side)
{
	return side * c->real + c->penalty * crosses(c, place, side);
}

static Case draw_case(Random *random, Kind kind)
{
	bool is_noisy = random_chance(random, 0.5);
	unsigned line = random_chance(random, 0.5) ? LINE : LINE / 2;

	return (Case){kind,
		      kind == LUCK ? 0 : log1p(0.15 * pow(4, random_between(random, 0, 1))),
		      kind == REAL ? 0 : log1p(random_between(random, 0.12, 0.5)),
		      4 * (1 + random_below(random, random_chance(random, 0.5) ? 2 : 15)),
		      4 * (2 + random_below(random, line / 4 - 3)),
		      line,
		      300 * pow(30, random_between(random, 0, 1)),
		      {is_noisy ? 0.05 : 0.01, is_noisy ? 0.03 : 0.005, 40},
		      random_between(random, 0, 0.03)};
}

static ObservedRun run(Random *random, const Case *c, const double *costs, ObservedCount *counts)
{
	double common = c->noise.common * random_heavy(random);

	for (int f = 0; f < FUNCTIONS; f++)
		counts[f] = (ObservedCount){
			NAMES[f],
			random_count(random, (f + 1) * c->samples *
						     exp(costs[f] + common +
							 c->noise.own * random_heavy(random)))};
	return (ObservedRun){.counts = counts, .n_counts = FUNCTIONS};
}

static LayoutEffect measure(Random *random, const Case *c, unsigned pairs)
{
	TwoBuilds *two = two_builds_new((ObservedBuild[2]){0}, THRESHOLDS);
	unsigned place = 2 * random_below(random, LINE / 2);
	double costs[2][FUNCTIONS];

	for (int side = 0; side < 2; side++) {
		for (int f = 0; f < FUNCTIONS; f++)
			costs[side][f] = c->jitter * random_normal(random) +
					 (f && c->kind == ALL_SLOWER) * side * c->real;
		costs[side][0] += cost_of_hot(c, place, side);
	}
	while (pairs-- > 0) {
		ObservedCount counts[2][FUNCTIONS];
		ObservedPair pair = {.repeat = 1, .a = run(random, c, costs[0], counts[0])};

		pair.b = run(random, c, costs[1], counts[1]);
		two_builds_add_pair(two, &pair, c->noise);
	}

	CostChange seen = two_builds_read(two, &(NamedCost){NAMES[0]});

	two_builds_free(two);
	return (LayoutEffect){seen.change.mean, seen.change.error, seen.raw};
}

static Ruling experiment(Random *random, Kind kind, size_t *count)
{
	Slowdown found = {0, log1p(THRESHOLDS.function_threshold)};
	LayoutEffect layouts[LAYOUTS];
	Ruling ruling = RULING_OPEN;
	double size = 0;
	Case c = {0};

	while (size <= found.threshold || found.size <= found.threshold) {
		unsigned place = 4 * random_below(random, LINE / 4);

		c = draw_case(random, kind);
		size = cost_of_hot(&c, place, 1) - cost_of_hot(&c, place, 0);
		/* A hunt knows a size to within a quarter, 19 times in 20. */
		found.size = size * (1 + 0.125 * random_normal(random));
	}
	for (*count = 0; ruling == RULING_OPEN;) {
		layouts[(*count)++] = measure(random, &c, c.noise.own > 0.01 ? 2 : 1);
		ruling = layouts_rule(layouts, *count, found, *count == LAYOUTS);
	}
	return ruling;
}

int main(int argc, char **argv)
{
	long cases = argc > 1 ? strtol(argv[1], NULL, 10) : 2000;
	Random random = {argc > 2 ? strtoull(argv[2], NULL, 10) : 1};
	bool passes = cases > 0;

	printf("%-18s %9s %9s %9s %8s\n", "truth", "survives", "luck", "undecided", "layouts");
	for (Kind kind = 0; kind < KINDS; kind++) {
		double shares[RULING_CANNOT_TELL + 1] = {0}, layouts = 0;

		for (long i = 0; i < cases; i++) {
			size_t count;

			shares[experiment(&random, kind, &count)] += 1.0 / (double)cases;
			layouts += (double)count / (double)cases;
		}
		printf("%-18s %8.2f%% %8.2f%% %8.2f%% %8.1f\n", KIND_NAMES[kind],
		       100 * shares[RULING_YES], 100 * shares[RULING_NO],
		       100 * shares[RULING_CANNOT_TELL], layouts);
		if (kind == LUCK)
			passes &= shares[RULING_NO] > 0.9 && shares[RULING_YES] < 0.05;
		else
			passes &= shares[RULING_NO] < 0.01 && shares[RULING_YES] > 0.9;
	}
	return !passes;
}
