#!/bin/bash
# What happens on the host must not be laid at a commit's door, nor reach a report.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

DRY_MAIL='{from: "ci@example.org", to: ["list@example.org"], dry_run: true}'

# before_build COMMAND: prints a job that runs it first, in the build of $culprit alone.
before_build() {
	history_job --arg first "if [ \$BISECT_COMMIT = $culprit ]; then $1; fi && " \
		'.components[0].incremental = false | .components[0].build |= $first + .'
}

query() {
	sqlite3 -cmd '.timeout 60000' state/bisect.db "$1"
}

has_told_all() {
	[ "$(query "SELECT count(*), (SELECT count(*) FROM news) FROM hunt
		WHERE kind = 'watch' AND state = 'done'")" = '1|0' ]
}

test_a_compiler_that_the_kernel_killed_breaks_no_commit() {
	culprit=$(history_slow)
	before_build "! mkdir \"\$LOGS/once\" ||
		! echo 'g++: fatal error: Killed signal terminated program cc1plus'" >job.json
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
	expect_text err 'will be tried again'
}

test_a_commit_whose_build_is_always_killed_is_stepped_around() {
	culprit=$(history_slow)
	before_build 'kill -KILL $$' >job.json
	expect_status 1 bisect run job.json --good good --json
	expect_json out '[.regressions[].status] == ["narrowed"]'
}

test_a_build_that_ran_out_of_time_gets_another_chance() {
	culprit=$(history_slow)
	before_build true >job.json
	expect_status 1 bisect run job.json --good good
	query "UPDATE build SET outcome = 'timed_out', payload = NULL
		WHERE point = (SELECT id FROM point WHERE sha = '$culprit')"
	jq '.time_limits.build = "12h"' job.json >longer.json
	expect_status 1 bisect run longer.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
}

test_an_upgrade_of_the_hosts_compiler_blames_no_commit() {
	mkdir bin
	PATH=$PWD/bin:$PATH
	echo true >bin/host-cc
	chmod +x bin/host-cc
	history_new >/dev/null
	history_job '.components[0].build += " && host-cc"' >job.json
	for upgrade in true true "echo 6500 >\"\$BISECT_PREFIX/parse\""; do
		[ "$upgrade" = true ] || echo "$upgrade" >bin/host-cc
		history_pad 2
		expect_status 0 bisect daemon --once job.json
	done
	expect_equal "$(query 'SELECT count(*) FROM finding')" 0
	status_shows ".jobs[0].baseline == \"$(history_git rev-parse main)\""
}

test_each_run_keeps_its_own_recording_after_mail_was_composed() {
	history_new >/dev/null
	history_job ".mail = $DRY_MAIL | .watch.every = 1" >job.json
	expect_status 0 bisect daemon --once job.json
	history_commit 'Parse with more care' parse=6500 >/dev/null
	history_pad 6
	expect_status 0 bisect daemon --once job.json
	expect_equal "$(query 'SELECT count(*) FROM message')" 1
	expect_equal "$(query 'SELECT count(*) - count(DISTINCT recording) FROM run')" 0
}

test_no_build_or_run_inherits_the_secrets_of_any_job() {
	export OWN_TOKEN=own-s3cret OTHER_TOKEN=other-s3cret PLAIN=visible
	history_new >/dev/null
	history_job --arg spy "env >>$PWD/seen; " ".mail = $DRY_MAIL"' |
		.mail += {user: "ci", password_env: "OWN_TOKEN"} |
		(.components[0].build, .benchmarks[0].run) |= $spy + .' >job.json
	history_job ".mail = $DRY_MAIL"' | .name = "other" |
		.mail += {user: "ci", password_env: "OTHER_TOKEN"}' >other.json
	expect_status 0 bisect daemon --once job.json other.json
	history_pad 1
	expect_status 0 bisect daemon --once job.json other.json
	expect_text seen PLAIN=visible
	! grep s3cret seen || fail "a secret was inherited"
}

test_a_reproduction_leaves_the_logs_of_the_report_alone() {
	culprit=$(history_slow)
	history_job '.components[0].build += " && cat \"$LOGS/word\""' >job.json
	echo original >word
	expect_status 1 bisect run job.json --good good
	logs=(state/reports/*/*/cc-first-bad.component.log)
	echo later >word
	expect_status 1 bisect reproduce "$culprit"
	expect_text "${logs[0]}" original
}

test_a_trial_copy_of_a_job_does_not_silence_the_daemon() {
	history_new >/dev/null
	history_job ".mail = $DRY_MAIL | .watch.poll = 0.5" >job.json
	history_job >copy.json
	"$BISECT" daemon job.json 2>daemon.err &
	daemon=$!
	trap 'kill "$daemon"; wait' EXIT
	wait_until status_shows '.jobs[0].baseline != null'
	expect_status 0 bisect run copy.json --good main
	history_commit 'Parse with more care' parse=6500 >/dev/null
	wait_until has_told_all
	expect_equal "$(query 'SELECT count(*) FROM message')" 1
}

test_a_result_is_not_reused_once_an_input_has_changed() {
	culprit=$(history_slow)
	echo emit >hot-paths
	history_job '.benchmarks[0] += {inputs: ["hot-paths"],
		run: "grep -H . $(cat hot-paths) optimize | tr : \" \" >OUT"}' >job.json
	expect_status 0 bisect run job.json --good good
	echo parse lex emit >hot-paths
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
}

run_tests
