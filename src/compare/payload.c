#include "compare/payload.h"

#include <stdlib.h>
#include <string.h>

#include "stats/memory.h"
#include "stats/run_table.h"

/* Derived: a benchmark that fails 3 times in 10 is given up once in 400. */
enum { FAILURES_TO_GIVE_UP = 5 };

static uint64_t call_key(Name caller, Name callee)
{
	return (uint64_t)callee << 32 | caller;
}

static int by_key(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static int by_name(const void *left, const void *right)
{
	Name a = ((const Symbol *)left)->name, b = ((const Symbol *)right)->name;

	return (a > b) - (a < b);
}

Payload *payload_new(const ObservedBuild *build, Catalog *catalog)
{
	const ObservedFunction *functions = build->functions;
	size_t count = build->n_functions;
	Payload *payload = NEW(Payload, 1);
	Symbol *symbols = NEW(Symbol, count);
	Mention *mentions = NEW(Mention, count);

	*payload = (Payload){build->payload, catalog, .symbols = symbols, .n_symbols = count,
			     .code_size = build->code_size};
	for (size_t i = 0; i < count; i++)
		mentions[i] = (Mention){functions[i].name, functions[i].fingerprint, true};
	catalog_identify(catalog, &payload->meanings, mentions, count);
	for (size_t i = 0; i < count; i++) {
		symbols[i] = (Symbol){mentions[i].function, functions[i].fingerprint,
				      functions[i].address, functions[i].size};
		for (size_t c = 0; c < functions[i].n_callees; c++)
			APPEND(payload->calls, payload->n_calls,
			       call_key(symbols[i].name,
					mentions[functions[i].callees[c]].function));
	}
	if (payload->calls)
		qsort(payload->calls, payload->n_calls, sizeof *payload->calls, by_key);
	qsort(symbols, count, sizeof *symbols, by_name);
	free(mentions);
	return payload;
}

void payload_free(Payload *payload)
{
	free(payload->symbols);
	free(payload->calls);
	free(payload->meanings.functions);
	free(payload);
}

static bool find_call(const Payload *payload, uint64_t key, size_t *place)
{
	size_t low = 0, high = payload->n_calls;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (payload->calls[middle] < key)
			low = middle + 1;
		else
			high = middle;
	}
	*place = low;
	return low < payload->n_calls && payload->calls[low] == key;
}

/* Only a payload's first run can show that a function is missing, and so may have been renamed. */
static void identify_run(Payload *payload, const ObservedRun *run)
{
	Mention *mentions = NEW(Mention, run->n_counts + 2 * run->n_calls), *calls;

	for (size_t i = 0; i < run->n_counts; i++)
		mentions[i] = (Mention){run->counts[i].name,
					.solid = !payload->passes[SEARCH_RAN] &&
						 (run->counts[i].samples == 0 ||
						  run->counts[i].samples >= FEWEST_SAMPLES)};
	catalog_identify(payload->catalog, &payload->meanings, mentions, run->n_counts);
	calls = mentions + run->n_counts;
	for (size_t i = 0; i < run->n_calls; i++) {
		calls[2 * i].text = run->calls[i].caller;
		calls[2 * i + 1].text = run->calls[i].callee;
	}
	catalog_identify(payload->catalog, &payload->meanings, calls, 2 * run->n_calls);
	for (size_t i = 0, place; i < run->n_calls; i++) {
		uint64_t key = call_key(calls[2 * i].function, calls[2 * i + 1].function);

		if (!find_call(payload, key, &place))
			INSERT(payload->calls, payload->n_calls, place, key);
	}
	free(mentions);
}

void payload_add_run(Payload *payload, const ObservedRun *run, unsigned repeat)
{
	if (run->outcome == SEARCH_RAN) {
		identify_run(payload, run);
		payload->passes[SEARCH_RAN] += repeat ? repeat : 1;
	} else {
		/* One pass failed; of the others, as many ran before it as its record suggests. */
		if (payload->passes[SEARCH_RAN])
			payload->passes[SEARCH_RAN] += repeat / 2;
		payload->passes[run->outcome]++;
	}
}

Name payload_function(const Payload *payload, const char *text)
{
	return catalog_meaning(payload->catalog, &payload->meanings, text);
}

const Symbol *payload_symbol(const Payload *payload, Name name)
{
	return bsearch(&(Symbol){.name = name}, payload->symbols, payload->n_symbols,
		       sizeof(Symbol), by_name);
}

bool payload_calls(const Payload *payload, Name caller, Name callee)
{
	size_t place;

	return find_call(payload, call_key(caller, callee), &place);
}

Name payload_caller(const Payload *payload, Name callee, size_t index)
{
	size_t place;

	find_call(payload, call_key(0, callee), &place);
	place += index;
	return place < payload->n_calls && payload->calls[place] >> 32 == callee
		       ? (Name)payload->calls[place]
		       : NO_NAME;
}

SearchCode payload_code(const Payload *before, const Payload *after, Name name)
{
	const Symbol *old = payload_symbol(before, name), *new = payload_symbol(after, name);

	if (!old || !new)
		return (old || new) && before->n_symbols && after->n_symbols ? SEARCH_CODE_CHANGED
									     : SEARCH_CODE_UNKNOWN;
	if (!old->fingerprint || !new->fingerprint)
		return SEARCH_CODE_UNKNOWN;
	if (old->fingerprint != new->fingerprint)
		return SEARCH_CODE_CHANGED;
	return old->address == new->address ? SEARCH_CODE_IDENTICAL : SEARCH_CODE_MOVED;
}

bool payload_folds(const Payload *payload, Name one, Name other)
{
	const Symbol *a = payload_symbol(payload, one), *b = payload_symbol(payload, other);

	return a && b && a->address == b->address;
}

bool outcome_is_as_bad(SearchOutcome outcome, SearchOutcome like)
{
	static const int severity[] = {
		[SEARCH_WRONG_OUTPUT] = 1, [SEARCH_TIMED_OUT] = 2, [SEARCH_CRASHED] = 3};

	return severity[outcome] >= severity[like];
}

unsigned payload_failures(const Payload *payload, SearchOutcome like)
{
	unsigned count = 0;

	for (SearchOutcome outcome = SEARCH_RAN; outcome <= SEARCH_TIMED_OUT; outcome++)
		count += outcome_is_as_bad(outcome, like) ? payload->passes[outcome] : 0;
	return count;
}

unsigned payload_passes(const Payload *payload)
{
	return payload_failures(payload, SEARCH_RAN);
}

SearchOutcome payload_usual_failure(const Payload *payload)
{
	SearchOutcome usual = SEARCH_CRASHED;

	for (SearchOutcome outcome = usual; outcome <= SEARCH_TIMED_OUT; outcome++)
		usual = payload->passes[outcome] > payload->passes[usual] ? outcome : usual;
	return payload->passes[usual] ? usual : SEARCH_RAN;
}

bool payload_is_unusable(const Payload *payload)
{
	unsigned ran = payload->passes[SEARCH_RAN], failed = payload_passes(payload) - ran;

	return failed >= FAILURES_TO_GIVE_UP && failed > 2 * ran;
}
