#!/bin/bash
# A hunt through signals, lost boards and other processes on its state folder.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

start_hunt() {
	"$BISECT" run job.json --good good --json >"${1:-out}" 2>"${1:-out}.err" &
	hunter=$!
}

expect_end() {
	local status=0
	wait "$1" || status=$?
	expect_equal "$status" "$2"
}

held_job() {
	culprit=$(history_slow)
	history_job "$history_hold $1 |= hold" >job.json
	touch hold
}

# A board that works while ./NAME.up exists.
flaky_board() {
	jq -n --arg name "$1" '{name: $name, work_dir: "\(env.PWD)/\($name)",
		lock: "\(env.PWD)/\($name).lock",
		exec: ["sh", "-c", "[ -e \"$0\" ] && exec \"$@\"", "\(env.PWD)/\($name).up"]}'
}

interrupt_and_resume() {
	start_hunt
	wait_until test -s held
	kill -INT "$hunter"
	expect_end "$hunter" 2
	is_gone "$(cat held)" || fail "a process was left behind"
	expect_text out.err 'the same command carries on'
	rm hold
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
}

# The last one is the audit's, of a side of the culprit.
expect_no_build_was_lost() {
	expect_equal "$(head -n -1 builds.log | sort | uniq -d)" ''
	expect_equal "$(sort builds.log | uniq -d)" "$(tail -n 1 builds.log)"
}

test_ctrl_c_during_a_build_leaves_nothing_behind() {
	held_job '.components[0].build'
	interrupt_and_resume
}

test_ctrl_c_during_a_run_loses_no_build() {
	held_job '.benchmarks[0].run'
	interrupt_and_resume
	expect_no_build_was_lost
}

test_a_build_outlives_a_killed_command_and_is_not_done_twice() {
	held_job '.components[0].build'
	start_hunt
	wait_until test -s held
	kill -KILL "$hunter"
	expect_end "$hunter" 137
	start_hunt
	wait_until status_shows '.hunts[0].served'
	! is_gone "$(cat held)" || fail "the build was stopped"
	rm hold
	expect_end "$hunter" 1
	expect_no_build_was_lost
}

test_a_killed_worker_does_not_count_against_its_commit() {
	held_job '.components[0].build'
	start_hunt
	wait_until test -s held
	kill -KILL "$(bisect status --json | jq '.work[0].pid')"
	wait_until is_gone "$(cat held)"
	rm hold
	expect_end "$hunter" 1
	expect_findings out "confirmed:parse:$culprit"
}

test_two_commands_share_one_hunt() {
	held_job '.benchmarks[0].run'
	start_hunt first
	first=$hunter
	wait_until test -s held
	start_hunt second
	wait_until grep -qs 'run compile' second.err
	rm hold
	expect_end "$first" 1
	expect_end "$hunter" 1
	cmp first second
}

test_a_command_makes_way_for_a_daemon_and_follows_it() {
	held_job '.benchmarks[0].run'
	start_hunt
	wait_until test -s held
	"$BISECT" daemon 2>daemon.err &
	daemon=$!
	trap 'kill "$daemon" && wait' EXIT
	wait_until grep -q following daemon.err
	rm hold
	expect_end "$hunter" 1
	expect_findings out "confirmed:parse:$culprit"
}

test_ctrl_c_stops_the_work_that_a_daemon_does_for_a_command() {
	held_job '.components[0].build'
	"$BISECT" daemon 2>daemon.err &
	daemon=$!
	trap 'kill "$daemon" && wait' EXIT
	wait_until grep -q following daemon.err
	interrupt_and_resume
}

test_cancel_ends_a_waiting_command() {
	held_job '.components[0].build'
	start_hunt
	wait_until test -s held
	bisect cancel toy >/dev/null
	expect_end "$hunter" 2
	expect_text out.err 'was cancelled'
	is_gone "$(cat held)" || fail "a process was left behind"
	expect_status 2 bisect cancel 1
}

test_the_work_of_a_dead_board_moves_elsewhere() {
	culprit=$(history_slow)
	history_job --argjson dead "$(flaky_board dead)" --argjson live "$(flaky_board live)" \
		'.boards = [$dead, $live]' >job.json
	touch live.up
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
	status_shows '.boards[0] | .name == "dead" and .state != "up"'
}

test_without_a_board_the_hunt_is_trouble_and_can_be_taken_up_again() {
	culprit=$(history_slow)
	history_job --argjson board "$(flaky_board only)" '.boards = [$board]' >job.json
	expect_status 2 bisect run job.json --good good
	expect_text err 'no board to run on'
	touch only.up
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
	expect_no_build_was_lost
}

test_a_board_that_is_set_aside_is_probed_until_it_returns() {
	culprit=$(history_slow)
	history_job --argjson board "$(flaky_board only)" '.boards = [$board] |
		.benchmarks[0].run += " && rm -f \(env.PWD | @sh)/only.up\"$(cat \(env.PWD | @sh)/spare)\""' \
		>job.json
	touch only.up spare
	start_hunt
	wait_until status_shows '.boards[0].state == "set_aside"'
	echo .not >spare
	touch only.up
	expect_end "$hunter" 1
	expect_findings out "confirmed:parse:$culprit"
	status_shows '.boards[0].state == "up"'
}

# Trying a broken commit again puts its failure after all the pairs, so the search meets them early.
test_a_hunt_that_starts_over_keeps_its_tests_whole() {
	history_git tag good "$(history_new)"
	history_pad 1
	first=$(history_commit 'Parse with more care' parse=9000)
	history_commit 'Break the build' BROKEN=1 >/dev/null
	hidden=$(history_commit 'Mend it slowly' BROKEN=0 lex=21000)
	second=$(history_commit 'Emit twice' emit=36000)
	third=$(history_commit 'Optimize harder' optimize=58000)
	history_job >job.json
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$first" "narrowed:lex:$hidden" "confirmed:emit:$second" \
		"confirmed:optimize:$third"
	expect_json out '[.regressions[] | .pairs - .size_pairs] | unique == [4]'
	expect_equal "$(sqlite3 state/bisect.db 'SELECT purpose FROM pair ORDER BY id DESC LIMIT 1')" size
}

run_tests
