/* What was learnt by compiling one function's file with two compilers. */
#pragma once

#include "sys/record.h"

typedef enum { PASS_BEFORE, PASS_AFTER, PASS_SIDES } PassSide;

typedef enum {
	PASS_UNKNOWN,   /* see `reason` */
	PASS_FOUND,     /* see `pass` */
	PASS_SAME_CODE, /* the function's assembly did not change */
	PASS_SOURCE,    /* it differs before any pass, as its source does */
	PASS_FRONT_END, /* it differs before any pass, and its source does not */
} PassOutcome;

typedef enum { PASS_RAN_BOTH, PASS_RAN_BEFORE, PASS_RAN_AFTER } PassRan;

typedef enum {
	SWITCH_NONE,      /* no switch is known, or the compiler refused it */
	SWITCH_RESTORES,  /* with it, the new compiler gives the old code */
	SWITCH_EQUALISES, /* with it, both give the same code */
	SWITCH_FAILS,     /* neither */
} SwitchOutcome;

typedef enum { REMARK_OPTIMIZED, REMARK_MISSED, REMARK_ANALYSIS } RemarkKind;

typedef struct {
	bool is_new; /* or else gone */
	RemarkKind kind;
	const char *pass, *place, *text;
} PassRemark;
RECORD_DECLARE(PassRemark);

typedef struct {
	const char *version; /* the first line of --version */
	const char *command; /* that compiles the test case */
} PassCompiler;
RECORD_DECLARE(PassCompiler);

typedef struct {
	bool exists; /* as an archive */
	unsigned lines;
	unsigned reduced_lines; /* 0 if it was not reduced */
	const char *reducer;    /* NULL if only unused declarations were dropped */
	const char *reduced;    /* its text, if that is short */
	const char *note;       /* why there is none, or why it is not reduced further; or NULL */
} PassTestCase;
RECORD_DECLARE(PassTestCase);

/* Text that is not known is NULL. All of it is untrusted. */
typedef struct {
	PassOutcome outcome;
	const char *reason;
	const char *function, *file;
	const char *caller;  /* examined instead, since only one side has the function on its own */
	const char *callee;  /* inlined into the function; it is this whose versions part */
	bool source_differs; /* in a way that changes the function's code */
	PassCompiler before, after;
	const char *options_removed, *options_added;

	const char *pass;
	const char *stage; /* "GIMPLE", "IPA", "RTL", "LLVM IR" or "machine IR" */
	PassRan ran;
	const char *dump_option;  /* that shows the pass's work */
	const char *earlier_pass; /* the first after which they differed, only to agree again */
	const char *one_sided;    /* other passes, up to there, that ran on one side only */
	const char *difference;   /* the start of a unified diff */
	PassRemark *remarks;
	size_t remark_count;
	unsigned more_remarks;
	const char *switch_option;
	SwitchOutcome switch_outcome;
	PassTestCase test_case;
} PassResult;
RECORD_DECLARE(PassResult);

/* Why no pass is named, as a clause; NULL if one is. */
const char *pass_reason(const PassResult *result);

/* The pass, where it ran, and the gist of the first optimisation lost or gained; or NULL. */
char *pass_signature(const PassResult *result);

extern const char *const pass_side_words[], *const remark_kind_words[];
