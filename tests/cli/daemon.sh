#!/bin/bash
# How `bisect daemon` follows a branch.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

watch() {
	history_new >/dev/null
	history_job "$@" >job.json
	quiet_pass
}

pass() {
	expect_status "$1" bisect daemon --once job.json
}

quiet_pass() {
	pass 0
	expect_equal "$(cat out err)" ''
}

expect_listed() {
	bisect list --json >listed
	expect_findings listed "$@"
}

baseline_is() {
	status_shows ".jobs[0].baseline == \"$(history_git rev-parse "$1")\""
}

start_daemon() {
	"$BISECT" daemon "$@" 2>daemon.err &
	daemon=$!
	trap 'kill "$daemon" 2>/dev/null || true' EXIT
}

test_the_first_look_only_records_the_tips() {
	history_slow >/dev/null
	history_job >job.json
	quiet_pass
	baseline_is main
	[ ! -e builds.log ] || fail "something was built"
}

test_new_commits_are_hunted_and_a_recovery_is_noticed() {
	watch
	history_pad 2
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 2
	quiet_pass
	expect_listed "confirmed:parse:$culprit"
	baseline_is main
	history_pad 1
	quiet_pass
	expect_equal "$(sqlite3 state/bisect.db 'SELECT triage FROM finding')" open
	history_commit 'Parse quickly again' parse=5000 >/dev/null
	quiet_pass
	expect_equal "$(sqlite3 state/bisect.db "SELECT triage FROM finding WHERE status = 'confirmed'")" fixed
}

test_every_nth_commit_shows_a_short_lived_regression() {
	watch '.watch = {every: 2}'
	history_pad 2
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 1
	history_commit 'Parse quickly again' parse=5000 >/dev/null
	history_pad 2
	quiet_pass
	baseline_is main
	expect_equal "$(sqlite3 state/bisect.db "SELECT first_bad, triage FROM finding
		WHERE status = 'confirmed'")" "$culprit|fixed"
}

test_backfill_goes_through_old_history() {
	culprit=$(history_slow)
	history_job '.watch = {backfill: 8, every: 3}' >job.json
	quiet_pass
	expect_listed "confirmed:parse:$culprit"
}

test_the_anchor_shows_creep() {
	watch '.watch = {anchor: 6, every: 1}'
	for samples in 5250 5500 5750 6000 6250 6500; do
		history_commit 'Check one more case' parse=$samples >/dev/null
	done
	quiet_pass
	bisect list --json >listed
	expect_json listed '[.regressions[].status] - ["dismissed"] == ["gradual"]'
	status_shows '.jobs[0] | .anchor == .baseline'
}

test_a_tip_that_does_not_build_holds_the_baseline_and_is_built_once() {
	watch
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_commit 'Break the build' BROKEN=1 >/dev/null
	pass 0
	expect_text err 'does not build'
	baseline_is main~2
	bisect status >shown
	expect_text shown 'does not build'
	rm builds.log
	quiet_pass
	[ ! -e builds.log ] || fail "the broken tip was built again"
	history_commit 'Mend the build' BROKEN=0 >/dev/null
	quiet_pass
	expect_listed "confirmed:parse:$culprit"
	status_shows '.jobs[0] | .problem == null and .broken == null and .behind == 0'
}

test_a_benchmark_that_crashes_at_the_baseline_does_not_stop_the_others() {
	watch '.benchmarks += [.benchmarks[0] | .name = "sturdy" | .run |= sub("read c <CRASH"; "c=0")]'
	crash=$(history_commit Crash CRASH=1)
	quiet_pass
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass 0
	expect_text err 'compile was not judged'
	expect_equal "$(sqlite3 state/bisect.db 'SELECT DISTINCT name FROM left_out
		JOIN benchmark ON id = benchmark')" compile
	expect_listed "confirmed:null:$crash" "confirmed:parse:$culprit"
	history_commit 'Stop crashing' CRASH=0 >/dev/null
	pass 0
	expect_equal "$(sqlite3 state/bisect.db "SELECT triage FROM finding WHERE kind = 'crashes'")" fixed
}

test_after_a_force_push_the_new_commits_are_judged_from_the_fork() {
	watch
	history_pad 3
	quiet_pass
	history_git reset -q --hard main~2
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass 0
	expect_text err force-pushed
	expect_listed "confirmed:parse:$culprit"
}

test_a_remote_that_is_gone_is_shown_and_stalls_the_job_until_it_is_back() {
	watch
	mv repo away
	pass 2
	status_shows '.jobs[0] | .problem != null and .stalled_at == null'
	sqlite3 state/bisect.db 'UPDATE watch SET progressed_at = progressed_at - 3 * 86400'
	pass 2
	status_shows '.jobs[0].stalled_at != null'
	mv away repo
	quiet_pass
	status_shows '.jobs[0] | .problem == null and .stalled_at == null'
}

test_a_long_pause_between_passes_is_no_stall() {
	watch
	sqlite3 state/bisect.db 'UPDATE watch SET progressed_at = progressed_at - 30 * 86400'
	history_pad 1
	quiet_pass
}

test_a_pass_without_a_board_is_trouble_and_loses_nothing() {
	watch '.boards = [{name: "b", work_dir: "\(env.PWD)/b", lock: "\(env.PWD)/b.lock",
		exec: ["sh", "-c", "[ -e \"$0\" ] && exec \"$@\"", "\(env.PWD)/up"]}]'
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass 2
	expect_text err 'no board to run on'
	touch up
	quiet_pass
	expect_listed "confirmed:parse:$culprit"
}

test_a_pass_that_overlaps_another_leaves_its_job_to_that_one() {
	watch "$history_hold .benchmarks[0].run |= hold"
	history_job '.name = "other"' >other.json
	history_pad 1
	touch hold
	start_daemon --once job.json
	wait_until test -s held
	expect_status 0 bisect daemon --once other.json
	expect_equal "$(cat out err)" ''
	expect_status 2 bisect daemon job.json
	expect_text err 'another daemon'
	rm hold
	wait "$daemon"
	status_shows '[.jobs[].baseline != null] == [true, true]'
}

test_submitted_work_waits_for_a_daemon() {
	culprit=$(history_slow)
	history_job >job.json
	expect_status 0 bisect submit job.json --good good --json
	expect_json out '. == {hunt: 1, hunts: [1], daemon: false}'
	bisect status >shown
	expect_text shown 'waits for a daemon'
	expect_status 0 bisect daemon --once
	expect_listed "confirmed:parse:$culprit"
}

test_a_running_daemon_takes_requests_reloads_and_stops_cleanly() {
	history_new >/dev/null
	history_job >job.json
	start_daemon job.json
	wait_until baseline_is main
	history_pad 1
	bisect submit job.json
	wait_until baseline_is main

	echo '{' >job.json
	kill -HUP "$daemon"
	wait_until grep -q 'stay as they were' daemon.err
	history_job "$history_hold .components[0].build |= hold" >job.json
	touch hold
	history_pad 1
	kill -HUP "$daemon"
	wait_until test -s held
	kill -TERM "$daemon"
	wait "$daemon"
	is_gone "$(cat held)" || fail "a process was left behind"
}

test_cancelling_the_daemons_hunt_skips_its_commits() {
	watch "$history_hold .benchmarks[0].run |= hold"
	history_commit 'Parse with more care' parse=6500 >/dev/null
	touch hold
	start_daemon --once job.json
	wait_until test -s held
	bisect cancel 1 >/dev/null
	wait "$daemon"
	baseline_is main
	status_shows '.jobs[0].notice | test("cancelled")'
}

test_jobs_take_turns_on_a_shared_board() {
	history_slow >/dev/null
	for name in one two; do
		history_job --arg name $name "$history_hold"' .name = $name |
			.benchmarks[0].run |= hold' >$name.json
		bisect submit $name.json --good main~5 --bad main~4 --quiet >/dev/null
	done
	touch hold
	start_daemon --once
	wait_until status_shows '[.hunts[].builds] == [2, 2]'
	rm hold
	wait "$daemon"
	# Each had been on the board before the other was done with it.
	expect_equal "$(sqlite3 state/bisect.db 'SELECT max(first) < min(last) FROM
		(SELECT min(id) AS first, max(id) AS last FROM pair GROUP BY hunt)')" 1
}

run_tests
