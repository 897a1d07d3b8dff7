#!/bin/bash
# Hunts over real ssh on an arm64 kernel, where a cycle is an instruction and counts are exact.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
. "$BISECT_SOURCE/tests/support/board.sh"

phases=$BISECT_SOURCE/tests/lab/phases.c

# Eight commits that each change the program. The fifth, `culprit`, adds 3 instructions to 25.
make_history() {
	local n
	git init -q -b main project
	cp "$phases" project/
	for n in {0..8}; do
		echo "int release = $n;" >project/release.c
		[ "$n" != 5 ] || sed -i 's/define EXTRA 0/define EXTRA 3/' project/phases.c
		git -C project add .
		git -C project commit -q -m "Change $n"
	done
	culprit=$(git -C project rev-parse main~3)
	cat >job.json <<-'END'
		{"name": "cross", "boards": ["a57"],
		 "components": [{"name": "project", "repo": "project", "branch": "main",
		   "build": "aarch64-linux-gnu-gcc -O2 -g *.c -o \"$BISECT_PREFIX/phases\""}],
		 "benchmarks": [{"name": "phases", "build": "cp \"$BISECT_PREFIX/phases\" .",
		   "run": "./phases", "period": 10007, "objects": ["phases"]}]}
	END
}

expect_planted_regression() {
	expect_json "$1" --arg culprit "$culprit" '.regressions | length == 1 and (.[0] |
		.status == "confirmed" and .first_bad == $culprit and .function == "select_lanes" and
		.hidden and .code == "changed" and (.change - 0.12 | fabs) < 0.005)'
}

query() {
	sqlite3 -cmd '.timeout 10000' "file:state/bisect.db?mode=ro" "$1"
}

has_at_least() {
	[ "$(query "$2" 2>/dev/null || echo 0)" -ge "$1" ]
}

test_a_hidden_regression_of_12_percent_is_found_and_reproduced() {
	make_history
	board_start
	expect_status 1 bisect run job.json --good main~8 --bad main --json
	expect_planted_regression out
	expect_equal "$(query 'SELECT DISTINCT event FROM run')" cycles
	expect_status 1 bisect reproduce "${culprit:0:10}" --yes --json
	expect_planted_regression out
}

# Two emulated cores are too slow for every run of the tests: give this case by name.
slow_a_hunt_succeeds_on_a_nohz_full_core() {
	make_history
	board_start --nohz-full
	expect_equal "$(board ssh -- cat /sys/devices/system/cpu/nohz_full)" 1
	expect_status 1 bisect run job.json --good main~4 --bad main~2 --json
	expect_planted_regression out
	expect_equal "$(query 'SELECT max(throttled), min(samples) > 1000 FROM run')" '0|1'
}

test_a_hunt_survives_a_board_that_is_killed_and_restarted() {
	local hunt status=0
	make_history
	board_start
	"$BISECT" run job.json --good main~5 --bad main~2 --json >out 2>err &
	hunt=$!
	trap 'kill "$hunt" 2>/dev/null; board stop' EXIT
	wait_until has_at_least 1 'SELECT count(*) FROM pair'
	board stop
	board start >/dev/null
	wait "$hunt" || status=$?
	trap 'board stop' EXIT
	[ "$status" = 1 ] || fail "status $status: $(cat out err)"
	expect_text err 'a57'
	expect_planted_regression out
	expect_equal "$(query "SELECT count(*) FROM run WHERE outcome != 'ok'")" 0
}

# expect_counts_of_perf PROGRAM: for each function with 2% of the samples, which are four.
expect_counts_of_perf() {
	board ssh -- "cat >/tmp/$1 && chmod +x /tmp/$1" <"$1"
	board ssh -- "perf record -q --no-bpf-event -B -N -e cycles:u -c 10007 -o /tmp/data /tmp/$1 x &&
		perf report -i /tmp/data --stdio -q -n --sort symbol --percent-limit 2" >perf.txt
	expect_status 0 bisect record --board a57 --event cycles --period 10007 -o profile -- "/tmp/$1" x
	expect_status 0 bisect top profile --json
	awk 'NF { print "{\"name\": \"" $4 "\", \"samples\": " $2 "}" }' perf.txt | tee perf.json
	jq -c '.events[0].functions[:4][] | {name, samples}' out
	expect_json out --slurpfile perf perf.json '(.events[0].functions | INDEX(.name)) as $ours |
		($perf | length == 4) and all($perf[]; ($ours[.name].samples / .samples - 1 | fabs) < 0.01)'
}

test_counts_match_those_of_perf_for_gnu_ld_and_lld() {
	aarch64-linux-gnu-gcc -O2 -static "$phases" -o by-ld
	clang --target=aarch64-linux-gnu -O2 -static-pie -fuse-ld=lld "$phases" -o by-lld
	board_start
	expect_counts_of_perf by-ld
	expect_counts_of_perf by-lld
}

run_tests
