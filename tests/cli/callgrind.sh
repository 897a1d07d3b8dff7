#!/bin/bash
# The files of callgrind and cachegrind, as profiles.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# write_program FOLDER ROUNDS
write_program() {
	command -v valgrind >/dev/null || skip 'there is no valgrind'
	cat >"$1/main.c" <<-EOF
		volatile long sink;
		void other(void);
		long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
		static void step(int n) { while (n--) sink++; }
		void middle(void) { step(30000); }
		int main(void) { middle(); step(10000); other(); sink = fib(20); }
	EOF
	cat >"$1/other.c" <<-EOF
		extern volatile long sink;
		static void step(void) { for (int i = 0; i < $2; i++) sink--; }
		void other(void) { step(); }
	EOF
}

# count TOOL FILE [OPTION...]
count() {
	[ -e app ] || { write_program . 20000 && cc -g main.c other.c -o app; }
	valgrind -q --tool="$1" --"$1"-out-file="$2" "${@:3}" ./app 2>valgrind.log
}

# ours FILE FUNCTION [OPTION...]
ours() {
	bisect top --json "$1" "${@:3}" |
		jq --arg name "$2" '.events[0] | .samples as $all | .functions[] | select(.name == $name) |
			if .inclusive_share then .inclusive_share * $all | round else .samples end'
}

# theirs PATTERN: the sum of the first column of the annotator's rows.
theirs() {
	grep -E -- "$1" annotated | tr -d , | awk '{ sum += $1 } END { print sum }'
}

write_example() {
	printf '%s\n' 'events: Ticks Misses' 'fl=(1) a.c' 'fn=(1) main' '3 20 1' 'cfn=(2) walk' 'calls=1 9' \
		'+1 700 5' 'fn=(2)' '9 600' 'cfn=(2)' 'calls=4 9' '* 450' 'cfi=(2) b.c' 'cfn=(3) leaf' \
		'calls=2 0x20' '-1 100 5' 'fl=(2)' 'fn=(3)' '0x20 0x64 5' 'totals: 720 6' >example
}

test_callgrind_agrees_with_its_annotator() {
	count callgrind plain
	callgrind_annotate --auto=no --threshold=100 plain >annotated
	expect_equal "$(bisect top --json plain | jq '.events[0].samples')" "$(theirs 'PROGRAM TOTALS')"
	expect_equal "$(ours plain fib)" "$(theirs "main.c:fib('2)? ")"
	expect_equal "$(ours plain 'step [main.c]')" "$(theirs 'main.c:step ')"
	expect_equal "$(ours plain 'step [other.c]')" "$(theirs 'other.c:step ')"
	callgrind_annotate --auto=no --threshold=100 --inclusive=yes plain >annotated
	for name in main middle fib; do
		expect_equal "$(ours plain "$name" --inclusive)" "$(theirs "main.c:$name \[")"
	done

	# However it is dumped, the run is the same.
	count callgrind 'split' --dump-instr=yes --collect-jumps=yes --separate-callers=2 \
		--separate-recs=1 --dump-before=other
	cat split split.1 >joined
	for name in main fib 'step [main.c]'; do
		expect_equal "$(ours joined "$name")" "$(ours plain "$name")"
		expect_equal "$(ours joined "$name" --inclusive)" "$(ours plain "$name" --inclusive)"
	done
	expect_status 0 bisect top joined --json --callers 'step [main.c]'
	expect_no_text err 'only a part'
	expect_json out '.events[0].functions[0].callers | map(.name) == ["middle", "main"]
		and (.[0].samples / .[1].samples | round) == 3'
	expect_status 0 bisect top split.1
	expect_text err 'only a part of its run'

	head -n 2000 plain >short
	expect_status 2 bisect diff plain short
	expect_text err 'truncated'
}

test_cachegrind_agrees_with_its_annotator() {
	count cachegrind counts --cache-sim=yes
	for event in Ir Dw; do
		cg_annotate --auto=no --threshold=0 --show=$event --sort=$event counts >annotated
		expect_equal "$(ours counts fib --event $event)" "$(theirs 'main.c:fib$')"
		expect_equal "$(ours counts step --event $event)" "$(theirs '(main|other).c:step$')"
	done
	head -n -1 counts >short
	expect_status 0 bisect top --json short
	expect_json out .truncated
}

test_calls_are_inclusive_and_recursion_counts_once() {
	write_example
	expect_equal "$(ours example main) $(ours example walk) $(ours example leaf)" '20 600 100'
	expect_equal "$(ours example main -i) $(ours example walk -i)" '720 700'
	expect_equal "$(ours example main -i --event Misses)" 6
}

test_damage_is_named() {
	write_example
	while IFS='|' read -r edit message; do
		sed "$edit" example >damaged
		expect_status 2 bisect top damaged
		expect_text err "$message"
	done <<-'EOF'
		/^9 600/d|total of 720 Ticks, but the costs add up to 120
		s/^fn=(3)/fn=(4)/|line 18 uses a number that no line has defined
		s/^9 600/9 -600/|line 9 has a cost below zero
		s/^9 600/9 6,00/|line 9 has a cost that is not a whole number
		s/^9 600/9 600 0 1/|line 9 has more costs than there are events
		/^+1 700/d|line 7 should have the costs of the call
	EOF
}

test_a_hunt_by_counts_names_the_commit_and_the_exact_change() {
	git init -q -b main project
	for rounds in 50000 50001 65000 65001; do
		write_program project $rounds
		git -C project add -A
		git -C project commit -q -m "Do $rounds rounds"
	done
	# shellcheck disable=SC2016
	jq -n '{name: "exact",
		components: [{name: "app", repo: "project", build: "cc -g main.c other.c -o $BISECT_PREFIX/app"}],
		benchmarks: [{name: "app", build: "cp $BISECT_PREFIX/app .", profile: "counts",
			run: "rm -f cg.*; valgrind -q --tool=callgrind --trace-children=yes --callgrind-out-file=cg.%p ./app && cat cg.* >counts"}]}' >job.json
	expect_status 1 bisect run job.json --good main~3 --bad main --json
	expect_json out --arg sha "$(git -C project rev-parse main~1)" \
		'[.regressions[] | select(.function) | [.function, .first_bad, (.change * 100 | round)]]
		== [["step [other.c]", $sha, 30]]'
}

test_a_commit_that_records_another_event_is_not_blamed() {
	git init -q -b main project
	for counts in 'Dr 100000' 'Ir 300000'; do
		printf 'events: %s\nfn=work\n1 %s\n' "${counts% *}" "${counts#* }" >project/counts
		git -C project add -A
		git -C project commit -q -m "Count $counts"
	done
	# shellcheck disable=SC2016
	jq -n '{name: "events", components: [{name: "app", repo: "project", build: "cp counts $BISECT_PREFIX"}],
		benchmarks: [{name: "app", build: "cp $BISECT_PREFIX/counts .", run: "cp counts out", profile: "out"}]}' >job.json
	expect_status 2 bisect run job.json --good main~1 --json
	expect_json out '.error | contains("counts Dr at one commit and Ir at another")'
}

run_tests
