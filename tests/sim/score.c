#include "sim/score.h"

#include "sim/worlds.h"

#include <stdlib.h>
#include <string.h>

void score_add(Score *sum, Score more)
{
	sum->histories += more.histories;
	sum->planted += more.planted;
	sum->found += more.found;
	sum->builds += more.builds;
	sum->runs += more.runs;
	sum->wrong += more.wrong;
	sum->alarms += more.alarms;
	sum->functions += more.functions;
	sum->listed += more.listed;
	sum->covered += more.covered;
	sum->sharp += more.sharp;
	sum->open += more.open;
}

static bool holds(const SearchFinding *finding, size_t commit)
{
	for (size_t i = 0; i < finding->n_candidates; i++)
		if (finding->candidates[i] == (int64_t)commit)
			return true;
	return false;
}

static int number_in(const char *name)
{
	const char *mark = strchr(name, '#');

	return (int)strtol((mark ? mark : strrchr(name, 'f')) + 1, NULL, 10);
}

static bool names(const SearchFinding *finding, const Edit *edit)
{
	int function = edit->kind == EDIT_ADD ? edit->other : edit->function;

	if (function == NOBODY || !finding->function)
		return function == NOBODY;

	bool named = number_in(finding->function) == function;

	for (size_t i = 0; i < finding->n_group; i++)
		named |= number_in(finding->group[i]) == function;
	return named;
}

static bool is_found(const History *history, const SearchResults *results, const Edit *edit)
{
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];

		if (finding->status == history->expected && finding->benchmark == edit->benchmark &&
		    (finding->status == SEARCH_GRADUAL ||
		     (holds(finding, edit->commit) && names(finding, edit))))
			return true;
	}
	return false;
}

static void score_finding(Score *score, const SearchFinding *finding, bool just)
{
	score->wrong |= !just && finding->status == SEARCH_CONFIRMED;
	score->alarms |=
		!just && (finding->status == SEARCH_NARROWED || finding->status == SEARCH_GRADUAL);
	score->open |= finding->status == SEARCH_INCONCLUSIVE;
}

static int slot_of(const SearchFinding *finding)
{
	return finding->function ? number_in(finding->function) : NOBODY;
}

static bool slows(const History *history, size_t benchmark, size_t commit)
{
	for (int f = 0; f < MAX_FUNCTIONS; f++)
		if (world_step(history, benchmark, commit, f) > 1)
			return true;
	return false;
}

static void score_commit(Score *score, const History *history, const SearchResults *results,
			 size_t benchmark, size_t commit)
{
	Score own = {0};

	for (int f = 0; f < MAX_FUNCTIONS; f++) {
		if (!world_must_find(history, benchmark, commit, f))
			continue;
		own.planted = 1;
		own.functions++;
		for (size_t i = 0; i < results->n_findings; i++) {
			const SearchFinding *finding = &results->findings[i];
			double truth = world_step(history, benchmark, commit, f) - 1;

			if (finding->status != SEARCH_CONFIRMED ||
			    finding->first_bad != (int64_t)commit)
				continue;
			own.found = 1;
			if (slot_of(finding) != f)
				continue;
			own.listed++;
			own.covered +=
				finding->change.low <= truth && truth <= finding->change.high;
			own.sharp += finding->change.high - finding->change.low <= 2 * 0.3 * truth;
		}
	}
	own.functions *= own.found;
	score_add(score, own);
}

static Score score_world(Score score, const History *history, const SearchResults *results)
{
	for (size_t b = 0; b < history->benchmarks; b++)
		for (size_t commit = 1; commit <= history->length; commit++)
			score_commit(&score, history, results, b, commit);
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];
		bool just = false;

		for (size_t c = 0; c < finding->n_candidates; c++)
			just |= slows(history, finding->benchmark, finding->candidates[c]);
		score_finding(&score, finding, just);
	}
	return score;
}

Score score_hunt(const History *history, const SearchResults *results, SearchProgress progress)
{
	Score score = {1, .builds = progress.builds, .runs = progress.runs};
	bool creep = history->expected == SEARCH_GRADUAL;

	if (history->is_world)
		return score_world(score, history, results);
	for (size_t e = 0; e < history->n_edits; e++) {
		if ((history->edits[e].guilty && !history->edits[e].excused) || (creep && e == 0)) {
			score.planted++;
			score.found += is_found(history, results, &history->edits[e]);
		}
	}
	for (size_t i = 0; i < results->n_findings; i++) {
		const SearchFinding *finding = &results->findings[i];
		bool just = creep && finding->status == SEARCH_GRADUAL;

		/* A merge that brings the culprit in is slower than its first parent too. */
		for (size_t e = 0; e < history->n_edits; e++)
			just |= history->edits[e].guilty &&
				(holds(finding, history->edits[e].commit) ||
				 holds(finding, history->merge));
		score_finding(&score, finding, just);
	}
	return score;
}
