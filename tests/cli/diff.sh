#!/bin/bash
# `bisect diff` and `bisect import`, on runs with fixed counts.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# make_runs FOLDER NAME=SAMPLES...: six runs, in which each count strays by up to 1%.
make_runs() {
	local folder=$1 run place function
	shift
	mkdir "$folder"
	for run in 1 2 3 4 5 6; do
		place=0
		for function; do
			place=$((place + 1))
			echo "main;${function%=*} $((${function#*=} * (995 + (run * place * 3 + place) % 11) / 1000))"
		done >"$folder/$run"
	done
}

make_sides() {
	make_runs old parse=2000 match=30000 emit=20000 sort=10000
	make_runs new parse=2500 match=30000 emit=20000 sort=10000
}

expect_verdicts() {
	expect_equal "$(jq -r '[.comparisons[].functions[] | select(.verdict != "unproven") |
		"\(.name)=\(.verdict)"] | join(" ")' out)" "$1"
}

make_repository() {
	git init -q project
	git -C project commit -q --allow-empty -m First
	git -C project commit -q --allow-empty -m Second
	first=$(git -C project rev-parse --short HEAD~1)
	second=$(git -C project rev-parse --short HEAD)
}

test_repeated_runs_show_a_function_that_the_total_hides() {
	make_sides
	expect_status 1 bisect diff --json old new
	expect_verdicts parse=slower
	expect_json out '.comparisons[0] | .total.verdict == "unproven" and .runs == [6, 6] and
		(.functions[0] | .interval[0] > 0.1 and .interval[0] < 0.25 and .interval[1] > 0.25)'
	expect_status 0 bisect diff --json new old
	expect_verdicts parse=faster
	expect_status 0 bisect diff --threshold 30 old new
	expect_status 1 bisect diff --before old/1 --before old/2 --before old/3 --after new
}

test_one_run_a_side_is_said_to_prove_little() {
	make_sides
	expect_status 0 bisect diff old/1 new/1
	expect_text err 'one run a side proves little'
	expect_text out parse
	for again in old/1 ./old/1 old; do
		expect_status 2 bisect diff --before old/1 --before "$again" --after new/1
		expect_text err 'given twice'
	done
}

test_cost_that_only_moved_is_no_regression() {
	make_runs old parse=2000 next_token=3000 match=30000 emit.part.0=20000
	make_runs new parse=5000 match=30000 emit=20000
	expect_status 0 bisect diff --json old new
	expect_verdicts 'parse=moved next_token=gone'
}

test_a_function_is_followed_into_a_program_of_another_name() {
	printf 'app 1 1.0: 1000 cycles:\n\t10 work (/bin/%s)\n\n' old >old
	printf 'app 1 1.0: 1500 cycles:u:\n\t10 work (/bin/%s)\n\n' new >new
	expect_status 0 bisect diff --json old new
	expect_json out '[.comparisons[0].functions[] | .name, (.after / .before * 10 | round)] == ["work", 15]'
}

test_runs_that_cannot_be_compared_are_refused() {
	printf 'app 1 1.0: 1000 %s:\n\t10 work (/bin/app)\n\n' cycles >cycles
	sed s/cycles/cpu-clock/ cycles >clock
	{ cat cycles && printf 'app 1 1.'; } >short
	expect_status 2 bisect diff cycles clock
	expect_text err 'cycles cannot be compared with cpu-clock'
	expect_status 2 bisect diff cycles short
	expect_text err 'truncated run'
}

test_imported_commits_compare_like_their_files() {
	make_sides
	make_repository
	bisect import old/* --repo project --commit HEAD~1
	(cd project && bisect import ../new/* --commit HEAD)
	expect_status 1 bisect diff --json old new
	jq '.comparisons[0].functions' out >expected
	expect_status 1 bisect diff --json "$first" "$second"
	jq '.comparisons[0].functions' out | diff - expected
	expect_json out '.comparisons[0].paired == false'
	expect_status 1 bisect diff "$first" new
	tr '\n' ' ' <out >line
	expect_text line 'were not paired'
	expect_status 2 bisect diff --before "$first" --after "$second" --after "${second:0:6}"
	expect_text err 'given twice'
	expect_status 0 bisect top --json "$second"
	expect_json out ".events[0].samples == $(cat new/* | awk '{ sum += $2 } END { print sum }')"
	expect_status 0 bisect status
}

test_a_profile_imported_twice_is_one_run() {
	make_sides
	make_repository
	bisect import old/1 --repo project --commit HEAD
	expect_status 0 bisect import --json old/1 old/2 --repo project --commit HEAD
	expect_json out '.imported == 1'
	expect_text err 'old/1 is stored there already'
}

test_an_import_with_a_bad_file_or_commit_stores_nothing() {
	make_sides
	make_repository
	echo nonsense >bad
	expect_status 2 bisect import old/1 bad --repo project --commit HEAD
	expect_status 2 bisect import old/1 --repo project --commit nowhere
	expect_text err nowhere
	expect_status 2 bisect top "$second"
	expect_text err 'no measurements'
}

test_a_jobs_benchmarks_and_boards_are_compared_each_with_itself() {
	make_sides
	make_repository
	jq -n '{name: "job", components: [{name: "cc", repo: "project", build: "true"}],
		benchmarks: [{name: ("a", "b"), build: "true", run: "true"}]}' >job.json
	expect_status 2 bisect import old/1 --job job.json --commit HEAD
	expect_text err '--benchmark from a, b'
	bisect import old/* --job job.json --benchmark a --commit cc=HEAD~1
	bisect import new/* --job job.json --benchmark a --board other --commit HEAD
	bisect import new/* --job job.json --benchmark b --commit HEAD
	expect_status 2 bisect diff "$first" "$second"
	expect_text err 'no benchmark that ran on the same board'
	bisect import old/* --job job.json --benchmark a --commit HEAD
	expect_status 0 bisect diff --json "$first" "$second"
	expect_json out '[.comparisons[] | .benchmark, .board] == ["a", "imported"]'
}

test_diff_agrees_with_run_on_a_board_that_drifts() {
	local good culprit later
	good=$(history_new)
	culprit=$(history_commit 'Optimize with more care' optimize=70000)
	later=$(history_commit 'Lex with more care' lex=20000)
	echo 100 >speed
	# shellcheck disable=SC2016
	history_job --arg speed "$PWD/speed" '.boards = [{name: "one"}, {name: "two"}] |
		.benchmarks[0].run += " && awk -v s=$(cat \($speed | @sh)) " +
		"\("{ print $1, $2 * 100 / s }" | @sh) OUT >SCALED && mv SCALED OUT"' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad "$culprit" --json
	jq '.regressions[] | select(.function == "optimize") | .change' out >found
	# The culprit's payload runs again when the board is twice as fast, and the good one does not.
	echo 200 >speed
	expect_status 1 bisect run job.json --good "$culprit" --bad "$later"
	expect_status 1 bisect diff --json "$good" "$culprit"
	expect_json out ".comparisons | length == 1 and (.[0] | .paired and .runs[0] == .runs[1] and
		(.total.change - 0.2 | fabs) < 0.01 and
		(.functions[0] | .name == \"optimize\" and (.before - 50000 | fabs) < 1 and
			(.change - $(cat found) | fabs) < 0.02))"
	expect_status 0 bisect diff --json "$culprit" "$good"
	expect_verdicts optimize=faster
	expect_status 0 bisect diff --json "$good" "$later"
	expect_json out 'all(.comparisons[]; .paired == false)'
}

run_tests
