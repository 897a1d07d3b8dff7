#!/bin/bash
# Naming a pass, with the system's GCC and Clang. An option stands for a change to the compiler.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

need() {
	command -v "$1" >/dev/null || skip "$1 is missing"
}

# Clang prints its dumps a word at a time, so each unrolled loop costs seconds.
ROLLED=-fno-unroll-loops

write_source() {
	cat >sum.c <<-'END'
		static int square(int x) { return x * x + 3; }

		int sum(const int *values, int count, int factor)
		{
			int total = 0;
			for (int i = 0; i < count; i++)
				total += square(values[i]) * factor;
			return total;
		}

		int unrelated(int x) { return x / 7; }
	END
}

# compare STATUS COMMAND MORE_OPTIONS FILE FUNCTION [OPTION...]: leaves the JSON in ./out.
compare() {
	expect_status "$1" bisect passes --json --before "$2" --after "$2 $3" "${@:4}"
}

expect_pass() {
	expect_equal "$(jq -r '"\(.stage) \(.pass) \(.ran) \(.switch_outcome)"' out)" "$1"
}

expect_remark() {
	expect_json out --argjson new "$1" --arg text "$2" \
		'any(.remarks[]; .is_new == $new and (.text | test($text)))'
}

test_gcc_passes_are_named_early_and_late() {
	write_source
	compare 0 'gcc -O2' -fno-ivopts sum.c sum
	expect_pass 'GIMPLE ivopts before restores'
	expect_json out '.switch_option == "-fenable-tree-ivopts" and .options_added == "-fno-ivopts"
		and (.difference | test("\n-.*ivtmp"))'
	compare 0 'gcc -O2' -fno-inline sum.c sum
	expect_json out '.pass == "einline" and .callee == null'
	expect_remark false '^Inlining square into sum$'
	compare 0 'gcc -O2 -fdisable-rtl-bbro' -fenable-rtl-loop2_unroll\ -funroll-loops sum.c sum
	expect_json out '.stage == "RTL" and .pass == "loop2_unroll" and .ran == "after"'
}

test_every_instance_of_a_pass_is_switched_if_one_is_not_enough() {
	echo 'int depth(void **p) { return p ? 1 + depth(*p) : 0; }' >depth.c
	compare 0 'gcc -O1 -foptimize-sibling-calls' '-fdisable-tree-tailr1 -fdisable-tree-tailr2' depth.c depth
	expect_json out '.pass == "tailr1" and .switch_outcome == "equalises"
		and .switch_option == "-fdisable-tree-tailr1 -fdisable-tree-tailr2"'
}

test_more_spills_are_told() {
	local i sums='' registers
	for i in {0..9}; do sums+=" + a[$i] * b[i + $i]"; done
	echo "long dot(long *restrict a, long *restrict b, long *restrict c, long n)
		{ for (long i = 0; i < n; i++) c[i] = 0 $sums; return n; }" >dot.c
	case $(gcc -dumpmachine) in
	x86_64*) registers=$(echo -ffixed-r{10..15}) ;;
	aarch64*) registers=$(echo -ffixed-x{8..28}) ;;
	*) skip "the registers of this machine are not known" ;;
	esac
	compare 0 'gcc -O1' "$registers" dot.c dot
	expect_json out '.pass == "ira"'
	expect_remark true 'spilled registers: [1-9]'
}

test_clang_lost_vectorisation_comes_with_the_input_of_the_pass() {
	need clang
	write_source
	compare 0 "clang -O2 $ROLLED" -fno-vectorize sum.c sum --test-case case.tar.gz
	expect_pass 'LLVM IR LoopVectorizePass both restores'
	expect_remark false '^vectorized loop'
	tar xf case.tar.gz
	expect_no_text test-case/pass-input.ll vector.body
	expect_no_text test-case/pass-input.ll '@square('
	expect_text test-case/pass-input.ll '@unrelated('
	expect_status 0 sh test-case/run.sh clang clang
	if command -v opt >/dev/null; then
		opt -S -passes=loop-vectorize test-case/pass-input.ll >vectorized.ll
		expect_text vectorized.ll vector.body
	fi
}

test_clang_passes_over_loops_and_of_the_back_end_are_named() {
	need clang
	write_source
	compare 0 'clang -O1' '-mllvm -rotation-max-header-size=0' sum.c sum
	expect_json out '.pass == "LoopRotatePass"'
	compare 0 'clang -O1' '-mllvm -disable-lsr' sum.c sum --test-case case.tar.gz
	expect_json out '.pass == "loop-reduce" and .ran == "before"'
	tar xf case.tar.gz
	expect_text test-case/pass-input.ll '@sum('
	expect_no_text test-case/pass-input.ll lsr.iv
	clang -c test-case/pass-input.ll
	compare 0 'clang -O1' '-mllvm -disable-block-placement' sum.c sum --test-case case.tar.gz
	expect_json out '.stage == "machine IR" and .pass == "block-placement"'
	tar xf case.tar.gz
	expect_text test-case/pass-input.mir 'bb.0'
}

# The function has all that it calls inlined, and so first differs after the inliner.
test_the_inliner_is_not_blamed_for_what_it_brings_in() {
	need clang
	cat >nest.c <<-'END'
		static int pick(int x)
		{
			switch (x) { case 0: return 5; case 1: return 9; case 2: return 2; case 3: return 77;
			case 4: return 13; case 5: return 4; default: return 0; }
		}
		static int four(int *p) { int s = 1; for (int i = 0; i < 4; i++) s = s * p[i] + i; return s; }
		int outer(int *p) { return four(p) + pick(*p); }
	END
	compare 0 'gcc -O2' -fno-tree-switch-conversion nest.c outer
	expect_json out '.pass == "switchconv" and .callee == "pick"'
	compare 0 'clang -O2' -fno-unroll-loops nest.c outer
	expect_json out '.pass == "LoopFullUnrollPass" and .callee == "four"'
}

test_a_function_that_one_side_inlined_is_examined_in_its_caller() {
	need clang
	cat >shape.cc <<-'END'
		namespace { struct Shape { int side; int area(int k) const { return side * side * k; } }; }
		int total(int side, int k) { return Shape{side}.area(k) + 1; }
	END
	compare 0 'clang++ -O2' -fno-inline-functions\ -fno-inline shape.cc \
		'(anonymous namespace)::Shape::area(int) const'
	expect_json out '.pass == "InlinerPass" and .caller == "total(int, int)"'
	expect_remark false "Shape::area.* inlined into 'total"
}

test_names_and_numbering_are_no_difference() {
	cat >names.c <<-'END'
		#ifdef MORE
		int first(int *p, int n) { while (n--) p[n] = p[n] ? n : 2; return *p; }
		#define total renamed
		#endif
		int sum(int *p, int n) { int total = 0; for (int i = 0; i < n; i++) total += p[i]; return total; }
	END
	compare 3 'gcc -O2' -DMORE names.c sum
	expect_json out '.outcome == "same_code" and .pass == null'
	compare 0 'gcc -O2' '-DMORE -fno-ivopts' names.c sum
	expect_json out '.pass == "ivopts" and (.source_differs | not)'
}

test_no_pass_is_blamed_for_a_change_of_source() {
	echo 'int scale(int x) { return x * FACTOR; }' >scale.c
	expect_status 3 bisect passes --before 'gcc -O2 -DFACTOR=2' --after 'gcc -O2 -DFACTOR=77' \
		scale.c scale --test-case case.tar.gz --reduce 100
	expect_text out 'for scale: its source itself differs'
	expect_text out '+int scale(int x) { return x * 77; }'
	tar xf case.tar.gz
	expect_status 0 sh test-case/run.sh gcc gcc
	echo 'int negative(char c) { return c < 0; }' >sign.c
	compare 3 'gcc -O2 -fsigned-char' -funsigned-char sign.c negative
	expect_json out '.outcome == "front_end" and .pass == null'
}

test_what_cannot_be_told_has_its_reason() {
	write_source
	compare 3 'gcc -O2' -falign-loops=128 sum.c sum
	expect_json out '.pass == null and (.reason | test("agree after every pass"))'
	compare 3 'gcc -O2' -fno-ivopts sum.c absent
	expect_json out '.reason | test("neither compiler makes a function absent")'
	compare 2 'gcc -O2' -fno-such-option sum.c sum
	expect_text err no-such-option
	expect_status 2 bisect passes --before gcc sum.c sum
	expect_text err 'give both compilers'
}

test_the_script_of_a_test_case_fails_without_the_difference() {
	write_source
	printf '#!/bin/sh\nexec gcc "$@" -fno-ivopts\n' >new-gcc
	chmod +x new-gcc
	expect_status 0 bisect passes --before 'gcc -O2' --after './new-gcc -O2' sum.c sum \
		--test-case case.tar.gz
	rm sum.c
	tar xf case.tar.gz
	expect_status 0 sh test-case/run.sh gcc ./new-gcc
	cmp before/all.s test-case/before.s
	cmp after/all.s test-case/after.s
	expect_status 1 sh test-case/run.sh gcc gcc
	expect_status 2 sh test-case/run.sh gcc false
}

# C-Vise takes minutes, so tests/lab/passes runs it. This one makes two attempts, as C-Vise would.
test_a_reduction_keeps_the_difference() {
	{
		printf '#include <stdlib.h>\nstatic int unrelated;\nvoid clear(size_t *p, int n) {\n'
		printf '(void)sizeof(rand() + %d);\n' {1..40}
		printf 'for (int i = 0; i < n; i++)\np[i] += 3;\n}\n'
	} >long.c
	mkdir bin
	cat >bin/cvise <<-'END'
		#!/bin/bash
		check=${*: -2:1} file=${*: -1}
		for edit in 's/^for .*/int i = n;/' '/rand() +/d'; do
			cp "$file" kept
			sed -i "$edit" "$file"
			"$check" || mv kept "$file"
		done
	END
	chmod +x bin/cvise
	PATH=$PWD/bin:$PATH compare 0 'gcc -O2' -fno-ivopts long.c clear --test-case case.tar.gz --reduce 600
	expect_json out '.test_case | .reducer == "cvise" and .lines > 100 and .reduced_lines < 10
		and (.reduced | contains("for (") and contains("typedef") and (contains("unrelated") | not))'
	tar xf case.tar.gz
	expect_status 0 sh test-case/run.sh gcc gcc
	cmp after/all.s test-case/reduced-after.s
}

# reduce_padded LINES: a function that has so many lines which its IR lacks.
reduce_padded() {
	{
		echo 'int mix(int a, int b, int c, int d) { return a * b + (a - c) * (b - d) + c * d + (0'
		printf '+ 0 * %d\n' $(seq "$1")
		echo '); }'
	} >padded.c
	PATH=$PWD/bin compare 0 'clang -O0' '-mllvm -optimize-regalloc -mllvm -regalloc=basic' padded.c mix \
		--test-case case.tar.gz --reduce 600
}

test_what_llvm_reduce_leaves_is_kept_only_if_it_is_shorter_than_the_source() {
	need clang
	mkdir bin
	ln -s "$(realpath "$(command -v clang)")" bin/clang
	ln -s "$(command -v sed)" "$(command -v cat)" bin
	printf '#!/bin/sh\nsed -i "/^source_filename/d" "$4"\n' >bin/llvm-reduce
	chmod +x bin/llvm-reduce
	reduce_padded 30
	expect_json out '.test_case | .reducer == null and .reduced_lines == 32 and (.note | contains("no shorter"))'
	tar tf case.tar.gz >names
	expect_no_text names reduced.ll
	reduce_padded 90
	expect_json out '.test_case | .reducer == "llvm-reduce" and .reduced_lines < 90 and .note == null'
	tar xf case.tar.gz
	expect_no_text test-case/reduced.ll source_filename
	expect_status 0 sh test-case/run.sh clang clang
}

test_a_static_function_is_kept_with_its_callers() {
	write_source
	sed -i 's/^int sum/__attribute__((noinline)) static &/; 1i #include <stdio.h>' sum.c
	echo 'static int twice(int *p) { return 2 * sum(p, *p, p[1]); }
		int start(int *p) { return twice(p); }' >>sum.c
	compare 0 'gcc -O2' -fno-ivopts sum.c sum --test-case case.tar.gz --reduce 600
	expect_json out '.test_case | .reducer == null and .reduced_lines == 10'
}

# compiler_history COMPILER OPTION: the culprit adds the option to a script that calls the compiler.
compiler_history() {
	git init -q -b main repo
	printf '#!/bin/sh\nexec %s "$@"\n' "$1" >repo/cc
	chmod +x repo/cc
	echo 'sum 1000' >repo/costs
	history_git tag good "$(history_commit Begin)"
	sed -i "s/\"\$@\"/& $2/" repo/cc
	echo 'sum 1500' >repo/costs
	history_commit 'Tune the compiler' >/dev/null
	write_source
	sed -i '1i #include "made.h"' sum.c
	echo 'int sum(const int *, int, int); int main(int n, char **v) { return sum((int *)v, n, 2); }' >main.c
}

# hunt OPTIONS [JQ_FILTER]: its build, as SPEC's, removes the sources that it copied and made.
hunt() {
	jq -n --arg options "$1" '{name: "toy", experiments: {layouts: 1},
		components: [{name: "cc", repo: "repo", build: "cp cc costs $BISECT_PREFIX"}],
		benchmarks: [{name: "sum", run: "cp costs OUT", profile: "OUT", sources: ["*.c"], build: (
			"mkdir w && cd w && cp $BISECT_JOB_DIR/*.c . && echo \"typedef int made;\" >made.h && " +
			"$BISECT_PREFIX/cc -O2 -g -Werror \($options) $BISECT_CFLAGS -o ../sum main.c sum.c && " +
			"cd .. && rm -r w && cp $BISECT_PREFIX/costs .")}]} | '"${2-.}" >job.json
	expect_status 1 bisect run job.json --good good --json
	jq '.regressions[] | select(.function == "sum").cause' out >cause
	bisect show "$(history_git rev-parse main)" | tr -s ' \n' ' ' >shown
}

test_a_hunt_names_the_pass_of_gcc_and_leaves_a_test_case() {
	compiler_history gcc -fno-ivopts
	hunt -pipe
	expect_json cause '.pass == "ivopts" and (.summary | contains("GIMPLE pass ivopts"))
		and (.pass_details | .file == "sum.c" and .options_added == "-fno-ivopts")'
	expect_text shown 'total += square(values[i]) * factor;'
	expect_text shown "$PWD/state/reports/toy/"
	mkdir empty
	tar xf "state/$(jq -r .pass_details.archive cause)" -C empty
	rm -r state sum.c
	cd empty
	expect_text test-case/case.i 'typedef int made;'
	expect_no_text test-case/reduced.i unrelated
	expect_status 0 sh test-case/run.sh gcc gcc
}

test_a_hunt_names_the_pass_of_clang_and_withholds_private_sources() {
	need clang
	# The newest, as from 15 on Clang gives its assembler more options. -gvn is no debug option.
	compiler_history "$(compgen -c clang | grep -E '^clang(-[0-9]+)?$' | sort -V | tail -1)" -fno-vectorize
	hunt "$ROLLED \${BISECT_CFLAGS:+-save-temps=obj} -mllvm -gvn-max-num-deps=99" '.private = ["sum.c"]'
	expect_json cause '.pass == "LoopVectorizePass" and (.pass_details | .file == "sum.c"
		and .archive == null and .difference == null and .test_case.reduced == null)'
	expect_text shown 'There is no test case: the sources are licensed.'
	expect_equal "$(find state -name 'test-case*' -o -name 'case.i')" ''
}

# The change is in a part of the compiler, which the other side's build replaces in the prefix.
test_a_hunt_keeps_both_compilers_and_knows_spec_unasked() {
	compiler_history "$(gcc -print-prog-name=cc1)" -fno-ivopts
	hunt -DSPEC '.components[0].build += "; cd $BISECT_PREFIX; mv cc cc1; " +
		"echo \"exec gcc -B$BISECT_PREFIX/ \\\"\\$@\\\"\" >cc; chmod +x cc"'
	expect_json cause '.pass_details.options_added == null'
	expect_json cause '.pass == "ivopts" and (.pass_details | .archive == null and .difference == null)'
}

test_a_hunt_says_why_it_cannot_look_inside() {
	compiler_history gcc -fno-ivopts
	hunt '-flto -fno-inline -fno-ipa-cp -fno-ipa-sra'
	expect_json cause '.pass == null and (.pass_details.reason | contains("-flto"))'
	expect_text shown 'as with a library'
}

run_tests
