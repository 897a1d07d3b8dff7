/* A made-up history: what each commit makes of each benchmark, and who is to blame. */
#pragma once

#include "search/search.h"
#include "sim/random.h"

enum { MAX_BENCHMARKS = 8, MAX_FUNCTIONS = 16, MAX_EDITS = 128, NOBODY = -1 };

extern const char *const FUNCTION_NAMES[MAX_FUNCTIONS];

typedef struct {
	double cost; /* expected samples a run; 0 if the function does not exist */
	uint32_t code, size;
	int caller;
	int shift;       /* from its slot to the number in its name */
	int folded_into; /* with a cost of 0: one more than the function whose alias it is */
} Function;

typedef struct {
	Function functions[MAX_FUNCTIONS];
	uint32_t padding;
	unsigned version;       /* of the namespace of all functions; 0 for none */
	double waiting, memory; /* in samples; and the part that it has grown by */
	double work;            /* the log of what it has been multiplied by */
	bool lambdas;           /* functions are named by their order */
	SearchOutcome failure;
	double failure_rate;
} Program;

typedef enum {
	EDIT_CODE,      /* a function is rewritten, and its cost multiplied by `amount` */
	EDIT_DATA,      /* the same cost, with the code left alone */
	EDIT_LAYOUT,    /* the same cost, with all functions moved */
	EDIT_ALL_BUT,   /* the cost of all other functions is multiplied */
	EDIT_ROUNDS,    /* the work is multiplied, and so all costs but that of the function */
	EDIT_INLINE,    /* `other` takes over the part `amount` of the function's cost */
	EDIT_OUTLINE,   /* the function passes that part to `other`, which is new */
	EDIT_RENAME,    /* to `other` */
	EDIT_ADD,       /* `other` is new, and called by the function; it costs `amount` */
	EDIT_GROW,      /* a function's size is multiplied */
	EDIT_NAMESPACE, /* all functions get a new one */
	EDIT_SWAP,      /* the function and `other` swap names */
	EDIT_FOLD,      /* `other` does the function's work too, with the code that it had */
	EDIT_WAIT,      /* the run waits for this part of its cost */
	EDIT_ALLOCATE,  /* it takes this part more memory than at first */
	EDIT_FAIL,      /* the part `amount` of all runs ends in the outcome `other` */
} EditKind;

typedef struct {
	EditKind kind;
	size_t benchmark;
	int function;
	double amount;
	int other;
	bool guilty;
	size_t commit;
	bool excused;   /* guilty, but it need not be found */
	size_t reverts; /* the commit that its message says it undoes; or 0 */
} Edit;

typedef struct {
	bool broken;
	size_t programs[MAX_BENCHMARKS]; /* indices, which also serve as payload ids */
} Commit;

/* Commit 0 is the good end and commit `length` the bad end. A commit's id is its index. */
typedef struct {
	size_t length, benchmarks;
	double codegen_rate; /* the share of commits that change a benchmark's code at no cost */
	double churn;        /* the chance that such a commit rewrites any one function */
	bool hide_calls, hide_symbols;
	bool has_values;      /* runs give their elapsed time, memory and speed */
	double fixed_samples; /* if not 0, a run goes on until it has about this many */
	bool gives_work;
	Program start[MAX_BENCHMARKS];
	Edit edits[MAX_EDITS];
	size_t n_edits;
	size_t broken_from[8], broken_to[8], n_broken;

	/* With a `merge`, the ids after `length` are a branch that forks at `fork`. Edits with
	 * those ids reach the main line at the merge. */
	size_t merge, fork, branch_length;

	/* With `accused`, the search is skipped and this claim goes straight to trial. */
	bool accused;
	SearchClaim claim;

	bool is_world;         /* guilt follows from the costs: see worlds.h */
	SearchStatus expected; /* for the guilty edits */

	Commit *commits;
	Program *programs;
	size_t n_programs;
} History;

/* A history without edits, whose benchmarks have profiles of random shapes. */
History history_plan(size_t length, size_t benchmarks, Random *random);

/* Fills in `commits` and `programs`. */
void history_write(History *history, Random *random);
void history_deinit(History *history);

enum { NAME_SIZE = 48 };

/* Every name ends with "f" and a number, or holds "#" and a number. */
const char *program_name(const Program *program, int function, char name[NAME_SIZE]);
double program_cost(const Program *program);
