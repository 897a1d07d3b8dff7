/* A function after each pass of one compiler. */
#pragma once

#include "passes/compiler.h"
#include "passes/ir.h"

typedef struct Step {
	const char *pass;
	const char *stage; /* as in PassResult */
	IrKind kind;
	const char *text; /* cleaned */
	/* Orders the work on all functions of the file, at least as far as inlining needs. */
	unsigned time;
	bool is_numbered;  /* `time` is the pass's own number for Clang's -opt-bisect-limit */
	unsigned instance; /* how often a pass of Clang's back end has run before */
	bool is_back_end;
	/* LLVM's loop passes print their loop alone. These ran since the step before. */
	const struct Step *loops;
	size_t loop_count;
} Step;

typedef struct {
	const char *symbol, *function; /* given by the caller */
	const Step *steps;
	size_t step_count;
	const PassRemark *remarks;
	size_t remark_count;
} Trace;

/* Each fills the traces, and gives the assembly that came with them. */
const char *trace_gcc(Compiler *compiler, Trace *traces, size_t count, GError **error);
const char *trace_clang(Compiler *compiler, Trace *traces, size_t count, GError **error);

/* The word for a stage in GCC's options: "tree", "ipa" or "rtl". */
const char *trace_gcc_stage_option(const char *stage);
