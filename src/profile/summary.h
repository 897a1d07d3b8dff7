/* An event's cost by function, by call and by instruction. */
#pragma once

#include "profile/profile.h"

typedef enum {
	/* Each symbol by itself, demangled. Namesakes stay apart wherever the profile allows. */
	SUMMARY_BY_SYMBOL,
	/*
	 * By what holds from one build to the next: the object's name and the function's canonical
	 * name (code/names.h). Clones are folded; namesakes stay apart only by source file.
	 */
	SUMMARY_BY_CANONICAL_NAME,
} SummaryGrouping;

typedef struct {
	char *name;         /* PROFILE_UNKNOWN for all that is unresolved in the object */
	const char *symbol; /* as the profile spells it; NULL if unresolved or grouped */
	const char *object; /* its name, not its path */
	const char *note;   /* see ProfileFunction */
	uint64_t start;
	bool has_namesake; /* in the same object */
	unsigned index;    /* in Summary.functions */
	bool resolved;
	ProfileCost self;
	ProfileCost inclusive; /* with its callees, recursion counted once; `self` without chains */
} SummaryFunction;

typedef struct {
	const char *name;
	ProfileCost self;
} SummaryObject;

typedef struct {
	const SummaryFunction *caller, *callee;
	ProfileCost self;      /* spent in the callee itself when called from there */
	ProfileCost inclusive; /* with the callee's callees */
} SummaryCall;

typedef struct {
	const ProfileFunction *function; /* the symbol: one of the clones, if they were folded */
	uint64_t offset;                 /* in the object's file */
	ProfileCost self;
} SummaryOffset;

/* Borrows from the profile, which must outlive it. */
typedef struct {
	const Profile *profile;
	const ProfileEvent *event;
	GPtrArray *functions; /* SummaryFunction, by falling self weight; callers with none too */
	GPtrArray *objects;   /* SummaryObject, by falling weight */
	SummaryFunction *
		*rows; /* by ProfileFunction.index; NULL if it is in no stack of the event */
} Summary;

Summary *summary_new(const Profile *profile, const ProfileEvent *event, SummaryGrouping grouping);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

/* The row of a stack's innermost frame. */
SummaryFunction *summary_row(const Summary *summary, const ProfileStack *stack);

/* The costliest function of that name, or NULL. A NULL `object` matches any. */
const SummaryFunction *summary_find(const Summary *summary, const char *name, const char *object);

/* A weight as a fraction of the event's. */
double summary_share(const Summary *summary, ProfileCost cost);

/*
 * The SummaryCalls into `callee`, or with NULL all calls, by falling inclusive weight. Empty
 * without chains. A function's calls to itself are left out: their cost goes to its caller.
 */
GArray *summary_calls(const Summary *summary, const SummaryFunction *callee);

/* The SummaryOffsets at which a function was sampled, rising. Empty if the format has none. */
GArray *summary_offsets(const Summary *summary, const SummaryFunction *function);

/*
 * The event's stacks as "outer;inner" names (owned strings) -> ProfileCost, for flame graphs.
 * A semicolon within a name becomes a colon.
 */
GHashTable *summary_stacks(const Summary *summary);
