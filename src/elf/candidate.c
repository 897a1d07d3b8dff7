#include "elf/candidate.h"

#include "sys/array.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void candidates_add(Candidates *candidates, Candidate candidate)
{
	if (candidates->count == candidates->capacity) {
		size_t capacity = candidates->capacity ? 2 * candidates->capacity : 256;
		Candidate *items = reallocarray(candidates->items, capacity, sizeof *items);

		if (!items) {
			candidates->out_of_memory = true;
			return;
		}
		candidates->items = items;
		candidates->capacity = capacity;
	}
	candidate.length = elf_name_length(candidate.name);
	candidate.stem_length = elf_name_stem_length(candidate.name, candidate.length);
	candidates->items[candidates->count++] = candidate;
}

/* Most calls find all in order but for a few that were added, so those are sorted and merged in. */
void candidates_sort(Candidates *candidates, int (*compare)(const void *, const void *))
{
	Candidate *items = candidates->items;
	size_t sorted = 1;

	while (sorted < candidates->count && compare(&items[sorted - 1], &items[sorted]) <= 0)
		sorted++;
	if (sorted >= candidates->count)
		return;
	size_t left = candidates->count - sorted;
	Candidate *rest = left < sorted ? malloc(left * sizeof *rest) : NULL;

	if (!rest) {
		qsort(items, candidates->count, sizeof *items, compare);
		return;
	}
	qsort(memcpy(rest, items + sorted, left * sizeof *rest), left, sizeof *rest, compare);
	for (size_t end = candidates->count; left > 0;) {
		bool takes_sorted = sorted > 0 && compare(&items[sorted - 1], &rest[left - 1]) > 0;

		items[--end] = takes_sorted ? items[--sorted] : rest[--left];
	}
	free(rest);
}

static int compare_stems(const Candidate *a, const Candidate *b)
{
	if (a->stem_length != b->stem_length)
		return COMPARE(a->stem_length, b->stem_length);
	return memcmp(a->name, b->name, a->stem_length);
}

static int compare_sources(const Candidate *a, const Candidate *b)
{
	return strcmp(a->source ? a->source : "", b->source ? b->source : "");
}

/* Namesakes end up together: the global one first, then unit by unit, shortest name first. */
static int compare_namesakes(const void *left, const void *right)
{
	const Candidate *a = left, *b = right;
	int order = compare_stems(a, b);

	if (!order)
		order = compare_sources(a, b);
	if (!order)
		order = COMPARE(a->unit, b->unit);
	return order ? order : COMPARE(a->length, b->length);
}

static void tell_namesakes_apart(Candidate *group, size_t count)
{
	bool has_global = group[0].unit == 0;
	const Candidate *previous = NULL;

	if (group[0].unit == group[count - 1].unit)
		return;
	for (size_t i = 0; i < count; i++) {
		Candidate *candidate = &group[i];

		if (previous && previous->unit == candidate->unit) {
			candidate->shows_source = previous->shows_source;
			candidate->ordinal = previous->ordinal;
			continue;
		}
		/* The clones of a global function are static, and must stay with it. */
		if (candidate->unit == 0 ||
		    (has_global && candidate->length > candidate->stem_length))
			continue;
		candidate->shows_source = candidate->source != NULL;
		if (previous && !compare_sources(previous, candidate))
			candidate->ordinal = previous->ordinal ? previous->ordinal + 1 : 2;
		else
			candidate->ordinal = candidate->source ? 0 : 1;
		previous = candidate;
	}
}

static void find_neighbors(Candidates *candidates, bool look_back)
{
	const Candidate *global = NULL;

	for (size_t i = 0; i < candidates->count; i++) {
		Candidate *candidate =
			&candidates->items[look_back ? i : candidates->count - 1 - i];

		if (candidate->binding == STB_GLOBAL && candidate->stem_length <= NAME_MAX &&
		    !memchr(candidate->name, '[', candidate->stem_length))
			global = candidate;
		if (candidate->unit && global) {
			candidate->neighbor = global->name;
			candidate->neighbor_length = global->stem_length;
		}
	}
}

static bool have_own_neighbors(const Candidate *files, size_t count)
{
	enum { MOST_COMPARED = 256 };

	if (count > MOST_COMPARED || files[0].unit == files[count - 1].unit)
		return false;
	for (const Candidate *a = files; a < ARRAY_END(files, count); a++) {
		if (!a->neighbor)
			return false;
		for (const Candidate *b = files; b < a; b++)
			if (a->unit != b->unit && a->neighbor == b->neighbor)
				return false;
	}
	return true;
}

/* Link order tells files of one name apart too, but another order would swap their functions. */
static void tell_files_apart(Candidate *group, size_t count)
{
	/* The first of a unit has the shortest name, and so is no cold part far away. */
	for (size_t i = 1; i < count; i++) {
		if (group[i].unit == group[i - 1].unit) {
			group[i].neighbor = group[i - 1].neighbor;
			group[i].neighbor_length = group[i - 1].neighbor_length;
		}
	}
	for (size_t first = 0, end; first < count; first = end) {
		end = first + 1;
		while (end < count && !compare_sources(&group[first], &group[end]))
			end++;
		if (have_own_neighbors(group + first, end - first))
			for (size_t i = first; i < end; i++)
				group[i].shows_neighbor = group[i].shows_source;
	}
}

void candidates_tell_apart(Candidates *candidates, bool callers_come_first)
{
	Candidate *items = candidates->items;

	find_neighbors(candidates, callers_come_first);
	candidates_sort(candidates, compare_namesakes);
	for (size_t first = 0, end; first < candidates->count; first = end) {
		end = first + 1;
		while (end < candidates->count && !compare_stems(&items[first], &items[end]))
			end++;
		tell_namesakes_apart(items + first, end - first);
		tell_files_apart(items + first, end - first);
	}
}
