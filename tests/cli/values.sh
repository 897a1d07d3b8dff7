#!/bin/bash
# Elapsed time, memory, scores and work. Each commit holds a script, go, which is the benchmark.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

EXACT='echo "main;f 900000" >out'
OWN='profile: "out"'
SPEED='scores: [{name: "speed", pattern: "([0-9.]+) MB/s", better: "higher"}]'

# history BEFORE AFTER: the second of three commits changes the script.
history() {
	local subject script=$1
	rm -rf repo state
	git init -q -b main repo
	for subject in good culprit later; do
		[ "$subject" != culprit ] || script=$2
		printf '%s\n' "$script" >repo/go
		git -C repo add -A
		git -C repo commit -q --allow-empty -m "$subject"
	done
}

# job BENCHMARK_KEYS [JOB_KEYS]
job() {
	[ -e costs ] || cc -O1 -pthread "$BISECT_SOURCE/tests/support/costs.c" -o costs
	jq -n '{name: "values",
		components: [{name: "app", repo: "repo", branch: "main", build: "cp go $BISECT_PREFIX"}],
		benchmarks: [{name: "b", build: "cp $BISECT_PREFIX/go $BISECT_JOB_DIR/costs .",
			run: ". ./go", '"$1"'}], '"${2-}"'}' >job.json
}

# hunt STATUS BENCHMARK_KEYS [JOB_KEYS]
hunt() {
	job "$2" "${3-}"
	expect_status "$1" bisect run job.json --good main~2 --bad main --json
}

sql() {
	sqlite3 state/bisect.db "$1"
}

# expect_blamed "METRIC|SCORE|FUNCTION" LEAST_CHANGE MOST_CHANGE
expect_blamed() {
	expect_equal "$(sql "SELECT subject, metric, score, function, change BETWEEN $2 AND $3
		FROM finding JOIN revision ON sha = first_bad WHERE status = 'confirmed'")" "culprit|$1|1"
}

# Of one pass of the runs of the newer payload, less that of the older.
expect_growth() {
	expect_equal "$(sql "SELECT avg(1.0 * b.$1 / b.repeat - 1.0 * a.$1 / a.repeat) > $2
		FROM pair JOIN run AS a ON a.id = run_a JOIN run AS b ON b.id = run_b")" 1
}

test_a_sleep_is_found_as_waiting() {
	need_sampling
	history "$EXACT" "$EXACT; sleep 0.2"
	hunt 1 "$OWN" 'thresholds: {elapsed: "50%"}'
	expect_blamed 'elapsed||' 0.5 1e9
	expect_growth waiting_seconds 0.1
}

test_elapsed_time_is_not_judged_unasked_beside_an_own_profile() {
	history "$EXACT" "$EXACT; sleep 0.1"
	hunt 0 "$OWN"
	expect_equal "$(sql "SELECT max(value) > 0.05 FROM run_value WHERE metric = 'elapsed'")" 1
}

test_a_contended_lock_is_found_by_default() {
	need_sampling
	# Without some work, each run would be repeated 16 times for its samples.
	history 'STEPS=40000000 HOLD_MS=150 ./costs' 'STEPS=40000000 HOLD_MS=150 ONE_LOCK=1 ./costs'
	hunt 1 ''
	expect_blamed 'elapsed||' 0.3 3
	expect_growth waiting_seconds 0.05
}

test_a_doubled_allocation_in_a_child_is_found() {
	history "MEGABYTES=16 ./costs; $EXACT" "MEGABYTES=32 ./costs; $EXACT"
	hunt 1 "$OWN" 'thresholds: {memory: "10%"}'
	expect_blamed 'memory||' 0.7 1.1
	expect_growth page_faults 0
}

test_a_speed_that_halves_is_a_change_of_one() {
	history "$EXACT; echo 400 MB/s" "$EXACT; echo 200 MB/s >&2"
	hunt 1 "$OWN, $SPEED"
	expect_blamed 'score|speed|' 0.999 1.001
	# Another job's threshold applies to the pairs that it shares.
	hunt 0 "$OWN, $SPEED" 'thresholds: {score: "200%"}'
	expect_equal "$(sql 'SELECT count(*) > 0 FROM observation WHERE hunt = 2 AND pair AND earlier')" 1
	history "$EXACT; echo 200 MB/s" "$EXACT; echo 400 MB/s"
	hunt 0 "$OWN, $SPEED"
}

test_costs_are_divided_by_work() {
	history "$EXACT; echo 100 rounds" "$EXACT; echo 50 rounds"
	hunt 1 "$OWN"', work: "([0-9]+) rounds"'
	expect_equal "$(sql "SELECT round(change, 2) FROM finding WHERE function = 'f' AND status = 'confirmed'")" 1.0
}

test_setup_is_not_blamed_when_a_commit_cuts_the_rounds() {
	# copy serves both the setup and the rounds.
	history "printf 'load 300000\ncopy 400000\nf 600000\n' >out; echo 100 rounds" \
		"printf 'load 300000\ncopy 300000\nf 300000\n' >out; echo 50 rounds"
	hunt 0 "$OWN"', work: "([0-9]+) rounds"'
	expect_json out '.verdict == "unproven"'
	expect_text out 'setup alone would look so'
}

test_a_harness_of_fixed_time_is_judged_by_its_results() {
	history "$EXACT; echo BenchmarkA 9 100 ns/op >r" "echo 'main;f 2000000' >out; echo BenchmarkA 9 150 ns/op >r"
	hunt 1 "$OWN"', results: "r"'
	expect_blamed 'score|BenchmarkA|' 0.499 0.501
	history "$EXACT; echo BenchmarkA 9 100 ns/op >r" "echo 'main;f 2000000' >out; echo BenchmarkA 18 100 ns/op >r"
	hunt 0 "$OWN"', results: "r"'
	expect_json out '.verdict == "clear"'
}

test_without_work_a_fixed_time_is_unproven() {
	history "printf 'main;f 750000\nmain;g 250000\n' >out" "printf 'main;f 500000\nmain;g 500000\n' >out"
	hunt 0 "$OWN"
	expect_json out '.verdict == "unproven" and any(.hunts[].warnings[]; test("work of b is not fixed"))'
}

test_a_missing_number_is_an_error_that_names_it_and_blames_nobody() {
	history "$EXACT; echo 400 MB/s" "$EXACT; echo 0.4 GB/s"
	hunt 2 "$OWN, $SPEED"
	expect_text out 'the score \"speed\": nothing that `run` printed matches'
	expect_text out '0.4 GB/s'
	hunt 2 "$OWN"', work: "([0-9]+) rounds"'
	expect_text out 'the key \"work\"'
	hunt 2 "$OWN"', results: "costs"'
	expect_text out 'did not leave that file'
	expect_equal "$(sql 'SELECT count(*) FROM finding')" 0
	history "$EXACT; head -c 17000000 /dev/zero" "$EXACT"
	hunt 2 "$OWN, $SPEED"
	expect_text out 'more than 16 MiB'
}

test_a_number_that_changes_its_unit_is_neither_blamed_nor_cleared() {
	local time='scores: [{name: "time", pattern: "took ([0-9.]+)", better: "lower"}]'
	history "$EXACT; echo took 1.1 ms" "$EXACT; echo took 900 us"
	hunt 2 "$OWN, $time"
	expect_text out '\"1.1 ms\"'
	expect_text out '\"900 us\"'
	history "$EXACT; echo took 900 us" "$EXACT; echo took 2.5 ms"
	hunt 2 "$OWN, $time"
	history "$EXACT; echo did 950 rounds" "$EXACT; echo did 1.2k rounds"
	hunt 2 "$OWN"', work: "did ([0-9.]+)"'
	expect_text out 'different units'
	expect_equal "$(sql 'SELECT count(*) FROM finding')" 0
}

test_builds_and_timed_pairs_take_turns() {
	local name waiters=()
	history "$EXACT; echo 400 MB/s" "$EXACT; echo 200 MB/s"
	job "$OWN, $SPEED"
	for name in one two; do
		jq --arg name $name --arg log "$PWD/turns" '.name = $name | .builders.count = 2 |
			.env.LOG = $log | .benchmarks[0].run_env.LOG = $log |
			.benchmarks[0].build += "; echo build 1 >>$LOG; sleep 0.2; echo build -1 >>$LOG" |
			.benchmarks[0].run += "; echo run 1 >>$LOG; sleep 0.02; echo run -1 >>$LOG"' job.json >$name.json
		bisect run $name.json --good main~2 --bad main >$name.out 2>&1 &
		waiters+=($!)
	done
	for name in "${waiters[@]}"; do
		expect_status 1 wait "$name"
	done
	awk '{ open[$1] += $2 } open["build"] && open["run"] { exit 1 }' turns || fail "$(cat turns)"
}

test_doctor_finds_a_fixed_time_out() {
	need_sampling
	history '' 'FIXED_MS=1000 ./costs'
	job ''
	expect_status 0 bisect doctor job.json --build
	expect_text out 'seems to run for a fixed time'
}

run_tests
