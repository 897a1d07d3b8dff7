/*
 * Where an offset completes an address, every path that can be taken brings the page to it. So one
 * visit to each instruction is enough, provided that the surest paths are walked first: a call may
 * never return, and nothing says where a jump table leads.
 */
#include "code/aarch64.h"

#include <stdlib.h>

#define FIRST_PRESERVED 19
#define FRAME_POINTER 29
#define STACK_POINTER 31 /* as a base; as a value, it is the zero register */
#define SPILL_LIMIT 24
#define NO_PAGE UINT64_MAX
#define SOME_PAGE                                                                                  \
	(UINT64_C(1) << 63) /* at which nothing lies, so that its offsets are just masked */

typedef struct {
	uint64_t slot, page;
} Spill;

/* What is known on arriving at a word. */
typedef struct {
	size_t index;
	uint64_t registers[32];
	Spill spills[SPILL_LIMIT];
	unsigned spill_count;
} State;

typedef struct {
	Word *words;
	size_t count;
	bool *visited, *is_target;
	GArray *sure, *doubtful; /* States to carry on from */
	GArray *table_jumps;     /* States at indirect jumps */
	State any_call;          /* what a landing pad may find */
	bool has_call;
} Trace;

static void set_register(State *state, unsigned number, uint64_t page)
{
	if (number != STACK_POINTER)
		state->registers[number] = page;
}

/* Moves a whole register to or from the stack. Any other load just overwrites it. */
static void transfer(State *state, bool is_load, unsigned number, unsigned base, uint64_t offset)
{
	uint64_t slot = offset * 32 + base;
	unsigned i = 0;

	if (base != STACK_POINTER && base != FRAME_POINTER) {
		if (is_load)
			set_register(state, number, NO_PAGE);
		return;
	}
	while (i < state->spill_count && state->spills[i].slot != slot)
		i++;
	if (is_load)
		set_register(state, number,
			     i < state->spill_count ? state->spills[i].page : NO_PAGE);
	else if (i < state->spill_count)
		state->spills[i].page = state->registers[number];
	else if (i < SPILL_LIMIT && state->registers[number] != NO_PAGE)
		state->spills[state->spill_count++] = (Spill){slot, state->registers[number]};
}

static void step_memory(State *state, uint32_t bits)
{
	unsigned first = a64_destination(bits), second = a64_field(bits, 10, 5);
	unsigned base = a64_base(bits);
	bool is_load = a64_field(bits, 22, 1);

	if ((bits & 0xff800000) == 0xf9000000) { /* ldr, str */
		transfer(state, is_load, first, base, 8 * a64_field(bits, 10, 12));
	} else if ((bits & 0xffa00c00) == 0xf8000000) { /* ldur, stur */
		transfer(state, is_load, first, base, a64_signed_field(bits, 12, 9));
	} else if ((bits & 0xff800000) == 0xa9000000) { /* ldp, stp */
		transfer(state, is_load, first, base, 8 * a64_signed_field(bits, 15, 7));
		transfer(state, is_load, second, base, 8 * a64_signed_field(bits, 15, 7) + 8);
	} else if ((bits & 0x3e400000) == 0x28400000) { /* other loads of a pair */
		set_register(state, first, NO_PAGE);
		set_register(state, second, NO_PAGE);
	} else if ((bits & 0x3e000000) == 0x38000000) { /* other single registers */
		bool is_prefetch = (bits & 0xc0c00000) == 0xc0800000;
		bool is_atomic = (bits & 0x01200c00) == 0x00200000;

		if (is_atomic || (a64_field(bits, 22, 2) && !is_prefetch))
			set_register(state, first, NO_PAGE);
	} else if ((bits & 0x3f000000) == 0x18000000 || /* literal */
		   (bits & 0x3f400000) == 0x08400000) { /* exclusive, acquire */
		set_register(state, first, NO_PAGE);
	}
}

static bool is_call(uint32_t bits)
{
	return (bits & 0xfc000000) == 0x94000000 || (bits & 0xfeff0000) == 0xd63f0000;
}

static bool writes_destination(uint32_t bits)
{
	if ((bits & 0x1fe00000) == 0x1a400000) /* ccmp, ccmn */
		return false;
	if ((bits & 0x5f20fc00) == 0x1e200000) /* between integer and floating point */
		return (bits & 0x60000) != 0x20000 && (bits & 0x70000) != 0x70000;
	return (bits & 0x1c000000) == 0x10000000 || /* arithmetic with a constant */
	       (bits & 0x0e000000) == 0x0a000000 || /* arithmetic on registers */
	       (bits & 0xbfe0ec00) == 0x0e002c00 || /* umov, smov */
	       (bits & 0xfff00000) == 0xd5300000;   /* mrs */
}

static void step(State *state, Word *word)
{
	uint32_t bits = word->bits;
	uint64_t page;

	if (a64_is_add_offset(bits) || a64_is_offset_access(bits)) {
		word->page = state->registers[a64_base(bits)];
		word->has_page = word->page != NO_PAGE;
	}
	if (a64_address(word, &page) == REFERENCE_PAGE) {
		set_register(state, a64_destination(bits), page);
	} else if ((bits & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
		set_register(state, a64_destination(bits),
			     state->registers[a64_field(bits, 16, 5)]);
	} else if (is_call(bits) || (bits & 0xffe0001f) == 0xd4000001) { /* or svc */
		/* Only the result is new: a compiler that knows the callee keeps the rest. */
		set_register(state, 0, NO_PAGE);
	} else if ((bits & 0x0a000000) == 0x08000000) {
		step_memory(state, bits);
	} else if (writes_destination(bits)) {
		set_register(state, a64_destination(bits), NO_PAGE);
	}
}

static int compare_address_to_word(const void *key, const void *word)
{
	uint64_t a = *(const uint64_t *)key, b = ((const Word *)word)->address;

	return (a > b) - (a < b);
}

static bool find_branch_target(const Trace *trace, const Word *word, size_t *index)
{
	uint64_t address;

	if (word->is_data || is_call(word->bits) || !a64_branch(word, &address))
		return false;

	const Word *target = bsearch(&address, trace->words, trace->count, sizeof(Word),
				     compare_address_to_word);
	if (target)
		*index = target - trace->words;
	return target != NULL;
}

static void postpone(const Trace *trace, GArray *queue, const State *state, size_t index)
{
	if (trace->visited[index])
		return;
	g_array_append_vals(queue, state, 1);
	g_array_index(queue, State, queue->len - 1).index = index;
}

/* Which call an exception came from is not known, so a register that differs has no known page. */
static void note_call(Trace *trace, const State *state)
{
	State merged = *state;

	for (size_t i = 0; trace->has_call && i < G_N_ELEMENTS(merged.registers); i++)
		if (merged.registers[i] != trace->any_call.registers[i])
			merged.registers[i] = SOME_PAGE;
	for (unsigned i = 0; i < FIRST_PRESERVED; i++)
		merged.registers[i] = NO_PAGE;
	trace->any_call = merged;
	trace->has_call = true;
}

static void walk(Trace *trace, State state)
{
	for (; state.index < trace->count && !trace->visited[state.index]; state.index++) {
		Word *word = &trace->words[state.index];
		size_t next = state.index + 1, target;

		trace->visited[state.index] = true;
		if (word->is_data)
			return;
		step(&state, word);
		if (find_branch_target(trace, word, &target))
			postpone(trace, trace->sure, &state, target);
		if ((word->bits & 0xfffffc1f) == 0xd61f0000) /* br */
			g_array_append_val(trace->table_jumps, state);
		if (is_call(word->bits)) {
			note_call(trace, &state);
			if (next < trace->count && trace->is_target[next]) {
				postpone(trace, trace->doubtful, &state, next);
				return;
			}
		} else if (a64_is_jump(word->bits) || (word->bits & 0xfe000000) == 0xd6000000 ||
			   (word->bits & 0xffe0001f) == 0xd4200000) { /* br, ret, brk */
			return;
		}
	}
}

static void walk_from(Trace *trace, State state)
{
	walk(trace, state);
	while (trace->sure->len || trace->doubtful->len) {
		GArray *queue = trace->sure->len ? trace->sure : trace->doubtful;

		state = g_array_index(queue, State, queue->len - 1);
		g_array_set_size(queue, queue->len - 1);
		walk(trace, state);
	}
}

/* Code that no branch reaches is a case of the nearest switch before it, or a landing pad. */
static State guess_state(const Trace *trace, size_t index)
{
	const State *nearest = NULL;

	for (size_t i = 0; i < trace->table_jumps->len; i++) {
		const State *jump = &g_array_index(trace->table_jumps, State, i);

		if (!nearest || index - jump->index < index - nearest->index)
			nearest = jump;
	}
	State state = nearest ? *nearest : trace->any_call;
	state.index = index;
	return state;
}

void aarch64_trace_pages(Word *words, size_t count)
{
	g_autofree bool *visited = g_new0(bool, count);
	g_autofree bool *is_target = g_new0(bool, count);
	g_autoptr(GArray) sure = g_array_new(false, false, sizeof(State));
	g_autoptr(GArray) doubtful = g_array_new(false, false, sizeof(State));
	g_autoptr(GArray) table_jumps = g_array_new(false, false, sizeof(State));
	Trace trace = {words, count, visited, is_target, sure, doubtful, table_jumps};
	size_t target;

	for (size_t i = 0; i < G_N_ELEMENTS(trace.any_call.registers); i++)
		trace.any_call.registers[i] = NO_PAGE;
	for (size_t i = 0; i < count; i++)
		if (find_branch_target(&trace, &words[i], &target))
			is_target[target] = true;
	/* Code that a branch leads to is best entered through that branch. */
	for (size_t i = 0; i < count; i++)
		if (!visited[i] && (i == 0 || (!is_target[i] && words[i].bits != A64_NOP)))
			walk_from(&trace, guess_state(&trace, i));
	for (size_t i = 0; i < count; i++)
		if (!visited[i])
			walk_from(&trace, guess_state(&trace, i));
}
