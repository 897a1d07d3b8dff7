#include "search/ladder.h"

#include <math.h>
#include <stdlib.h>

#include "stats/memory.h"

/* How often a function's slowdown comes with a change of its code. */
static const double BY_CODE = 0.8;
/* Of the rest, layout is a likelier cause than data. */
static const double UNMOVED_PART = 0.4;
/* The rates of change per commit that are weighed: 2, 1/2, 1/8 and so on. */
enum { RATES = 7 };

typedef struct {
	double commits;
	bool happened;
	double surprise; /* the expected inverse of the chance that it would happen here anyway */
} Stretch;

Ladder ladder_new(const Line *line, size_t from, size_t to, size_t benchmark, bool with_failing)
{
	Ladder ladder = {NEW(Rung, line->n_marks)};

	for (size_t i = 0; i < line->n_marks; i++) {
		Payload *payload = line->marks[i].build->products[benchmark].payload;
		size_t at = line->marks[i].at;

		if (at < from || at > to || !payload ||
		    (!with_failing && payload_is_unusable(payload)))
			continue;
		if (ladder.n_rungs && ladder.rungs[ladder.n_rungs - 1].payload == payload)
			ladder.rungs[ladder.n_rungs - 1].last = at;
		else
			ladder.rungs[ladder.n_rungs++] = (Rung){payload, at, at};
	}
	return ladder;
}

size_t ladder_find(const Ladder *ladder, size_t start, const Payload *payload)
{
	for (size_t r = start; r < ladder->n_rungs; r++)
		if (ladder->rungs[r].payload == payload)
			return r;
	return NOWHERE;
}

/* A change tells the more, the rarer such changes are. Their rate is learned from the stretches
 * in which one happened, and from the number of `calm` commits that had none. */
static void weigh_surprise(Stretch *stretches, size_t count, double calm)
{
	double *chances = NEW(double, count), total = 0;

	for (int step = 0; step < RATES; step++) {
		double rate = ldexp(2, -2 * step), likelihood = exp(-fmin(rate * calm, 300));

		for (size_t i = 0; i < count; i++) {
			chances[i] =
				stretches[i].happened ? -expm1(-rate * stretches[i].commits) : 1;
			likelihood *= chances[i];
		}
		total += likelihood;
		for (size_t i = 0; i < count; i++)
			stretches[i].surprise += likelihood / chances[i];
	}
	for (size_t i = 0; i < count; i++)
		stretches[i].surprise = total > 0 ? stretches[i].surprise / total : 1;
	free(chances);
}

static SearchCode group_code(const Group *group, const Payload *before, const Payload *after)
{
	SearchCode code = SEARCH_CODE_UNKNOWN;

	for (size_t i = 0; i < group->count; i++) {
		SearchCode member = payload_code(before, after, group->members[i]);

		if (member && (!code || member < code))
			code = member;
	}
	return code;
}

static double hint_weight(const Line *line, size_t low, size_t high)
{
	double weight = 0;

	for (size_t i = 0; i < line->n_hints; i++)
		if (line->hints[i] > low && line->hints[i] <= high)
			weight += (double)line->length / line->n_hints;
	return weight;
}

void ladder_priors(const Ladder *ladder, const Line *line, const Group *group, double *priors)
{
	size_t gaps = ladder->n_rungs - 1;
	Stretch *code = NEW(Stretch, 2 * gaps), *rest = code + gaps;
	double equal = 0, unchanged = 0, total = 0;

	for (size_t r = 0; r < ladder->n_rungs; r++)
		equal += ladder->rungs[r].last - ladder->rungs[r].first;
	for (size_t g = 0; g < gaps; g++) {
		SearchCode seen =
			group_code(group, ladder->rungs[g].payload, ladder->rungs[g + 1].payload);
		double commits = ladder_high(ladder, g) - ladder_low(ladder, g);

		code[g] = (Stretch){commits, seen == SEARCH_CODE_CHANGED};
		rest[g] = (Stretch){commits, seen != SEARCH_CODE_CHANGED};
		unchanged += rest[g].happened ? commits : 0;
		priors[g] =
			(1 - BY_CODE) * (seen == SEARCH_CODE_CHANGED || seen == SEARCH_CODE_MOVED
						 ? 1
						 : UNMOVED_PART);
	}
	weigh_surprise(code, gaps, equal + unchanged);
	weigh_surprise(rest, gaps, equal);
	for (size_t g = 0; g < gaps; g++) {
		priors[g] *= rest[g].surprise;
		priors[g] += code[g].happened ? BY_CODE * code[g].surprise : 0;
		priors[g] *= code[g].commits +
			     hint_weight(line, ladder_low(ladder, g), ladder_high(ladder, g));
		total += priors[g];
	}
	for (size_t g = 0; g < gaps; g++)
		priors[g] /= total;
	free(code);
}
