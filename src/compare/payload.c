#include "compare/payload.h"

#include <stdlib.h>
#include <string.h>

#include "stats/memory.h"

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

Payload *payload_new(const SearchBuild *build, Names *names)
{
	Payload *payload = NEW(Payload, 1);
	Symbol *symbols = NEW(Symbol, build->n_functions);

	*payload = (Payload){build->payload, symbols, build->n_functions,
			     .code_size = build->code_size};
	for (size_t i = 0; i < build->n_functions; i++) {
		const SearchFunction *function = &build->functions[i];

		symbols[i] = (Symbol){names_add(names, function->name), function->fingerprint,
				      function->address, function->size};
	}
	for (size_t i = 0; i < build->n_functions; i++)
		for (size_t c = 0; c < build->functions[i].n_callees; c++)
			APPEND(payload->calls, payload->n_calls,
			       call_key(symbols[i].name,
					symbols[build->functions[i].callees[c]].name));
	if (payload->calls)
		qsort(payload->calls, payload->n_calls, sizeof *payload->calls, by_key);
	qsort(symbols, payload->n_symbols, sizeof *symbols, by_name);
	return payload;
}

void payload_free(Payload *payload)
{
	free(payload->symbols);
	free(payload->calls);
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

void payload_add_run(Payload *payload, const SearchRun *run, Names *names)
{
	if (run->outcome != SEARCH_RAN) {
		payload->failed++;
		payload->failure = run->outcome;
		return;
	}
	payload->ran++;
	for (const SearchCall *call = run->calls; call && call < run->calls + run->n_calls;
	     call++) {
		Name caller = names_add(names, call->caller);
		uint64_t key = call_key(caller, names_add(names, call->callee));
		size_t place;

		if (!find_call(payload, key, &place))
			INSERT(payload->calls, payload->n_calls, place, key);
	}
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

bool payload_is_unusable(const Payload *payload)
{
	return payload->failed >= 3 && payload->failed > 2 * payload->ran;
}
