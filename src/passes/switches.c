#include "passes/switches.h"

#include "passes/assembly.h"
#include "passes/pattern.h"
#include "passes/trace.h"
#include "sys/file.h"

typedef struct {
	const char *pass, *off, *on;
} Switch;

/* LLVM has no switch that works for any pass. */
static const Switch clang_switches[] = {
	{"InlinerPass", "-fno-inline-functions", "-finline-functions"},
	{"LoopVectorizePass", "-fno-vectorize", "-fvectorize"},
	{"SLPVectorizerPass", "-fno-slp-vectorize", "-fslp-vectorize"},
	{"VectorCombinePass", "-mllvm -disable-vector-combine"},
	{"LoopUnrollPass", "-fno-unroll-loops", "-funroll-loops"},
	{"LoopFullUnrollPass", "-fno-unroll-loops", "-funroll-loops"},
	{"LoopIdiomRecognizePass", "-mllvm -disable-loop-idiom-all"},
	{"LoopRotatePass", "-mllvm -rotation-max-header-size=0"},
	{"TailCallElimPass", "-fno-optimize-sibling-calls", "-foptimize-sibling-calls"},
	{"loop-reduce", "-mllvm -disable-lsr"},
	{"codegenprepare", "-mllvm -disable-cgp"},
	{"consthoist", "-mllvm -disable-constant-hoisting"},
	{"early-ifcvt", "-mllvm -disable-early-ifcvt"},
	{"early-tailduplication", "-mllvm -disable-early-taildup"},
	{"tailduplication", "-mllvm -disable-tail-duplicate"},
	{"early-machinelicm", "-mllvm -disable-machine-licm"},
	{"machinelicm", "-mllvm -disable-postra-machine-licm"},
	{"machine-cse", "-mllvm -disable-machine-cse"},
	{"machine-sink", "-mllvm -disable-machine-sink"},
	{"machine-cp", "-mllvm -disable-copyprop"},
	{"peephole-opt", "-mllvm -disable-peephole"},
	{"machine-scheduler", "-mllvm -enable-misched=false"},
	{"postmisched", "-mllvm -enable-post-misched=false"},
	{"post-RA-sched", "-mllvm -disable-post-ra"},
	{"branch-folder", "-mllvm -disable-branch-fold"},
	{"block-placement", "-mllvm -disable-block-placement"},
};

static Switch find_switch(const Compiler *compiler, const PassResult *result)
{
	if (compiler->family == FAMILY_GCC) {
		const char *stage = trace_gcc_stage_option(result->stage);

		return (Switch){.off = arena_printf(compiler->arena, "-fdisable-%s-%s", stage,
						    result->pass),
				.on = result->ran != PASS_RAN_BEFORE
					      ? NULL
					      : arena_printf(compiler->arena, "-fenable-%s-%s",
							     stage, result->pass)};
	}
	for (size_t i = 0; i < G_N_ELEMENTS(clang_switches); i++)
		if (g_str_equal(clang_switches[i].pass, result->pass))
			return clang_switches[i];
	return (Switch){0};
}

/* Leaves `code` NULL if the compiler refuses the option, or cannot do without the pass. */
static bool compile_with(const Compiler *compiler, const char *option, const char *function,
			 char **code, GError **error)
{
	if (!option)
		return true;

	g_auto(GStrv) words = g_strsplit(option, " ", 0);
	g_autoptr(GError) trouble = NULL;
	const char *assembly = compiler_run(compiler, (const char *const *)words, &trouble);
	if (assembly)
		*code = assembly_function(assembly, function);
	if (assembly || error_is(trouble, ERROR_FAILED))
		return true;
	g_propagate_error(error, g_steal_pointer(&trouble));
	return false;
}

static bool are_same(const char *one, const char *two)
{
	return one && two && *one && ir_equal(IR_ASSEMBLY, one, two);
}

static bool try_switch(const Compiler compilers[PASS_SIDES], const char *function, Switch known,
		       PassResult *result, GError **error)
{
	const Compiler *before = &compilers[PASS_BEFORE], *after = &compilers[PASS_AFTER];
	g_autofree char *old = assembly_function(before->assembly, function);
	g_autofree char *on = NULL, *off = NULL, *old_off = NULL;

	if (!compile_with(after, known.on, function, &on, error) ||
	    (!are_same(old, on) && !compile_with(after, known.off, function, &off, error)) ||
	    (off && !are_same(old, off) &&
	     !compile_with(before, known.off, function, &old_off, error)))
		return false;
	if (!on && !off)
		return true;
	result->switch_option = off ? known.off : known.on;
	result->switch_outcome = are_same(old, on) || are_same(old, off) ? SWITCH_RESTORES
				 : are_same(old_off, off)                ? SWITCH_EQUALISES
									 : SWITCH_FAILS;
	return true;
}

/* Turns off every instance of a pass of GCC's that left a dump, as tailr1 and tailr2; or NULL. */
static const char *disable_all_instances(const Compiler *compiler, const PassResult *result)
{
	g_autofree char *base = pattern_find("^(.*\\D)\\d$", result->pass);
	g_auto(GStrv) names = base ? file_list(compiler->folder, NULL) : NULL;
	g_autoptr(GString) options = g_string_new(NULL);
	const char *stage = trace_gcc_stage_option(result->stage);

	for (char **name = names; name && *name; name++) {
		g_autofree char *dump = pattern_find("\\.\\d{3}([tir]\\..*\\D)\\d$", *name);

		if (dump && *dump == *stage && g_str_equal(dump + 2, base))
			g_string_append_printf(options, " -fdisable-%s-%s", stage,
					       strrchr(*name, '.') + 1);
	}
	return options->len ? arena_text(compiler->arena, options->str + 1) : NULL;
}

bool switches_try(const Compiler compilers[PASS_SIDES], const char *function, PassResult *result,
		  GError **error)
{
	const Compiler *runs =
		&compilers[result->ran == PASS_RAN_BEFORE ? PASS_BEFORE : PASS_AFTER];

	if (!try_switch(compilers, function, find_switch(runs, result), result, error))
		return false;
	if (result->switch_outcome != SWITCH_FAILS || runs->family != FAMILY_GCC)
		return true;

	/* A later instance has the same change, and may do the same. */
	const Switch all = {.off = disable_all_instances(runs, result)};
	return try_switch(compilers, function, all, result, error);
}
