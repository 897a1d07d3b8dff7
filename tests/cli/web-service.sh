#!/bin/bash
# What the dashboard says of jobs, boards and the ledger.
# shellcheck disable=SC2016,SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

follow() {
	bisect daemon --once job.json >/dev/null 2>>daemon.log
}

test_a_job_that_has_no_board_has_a_problem_and_a_board_without_a_job_is_none() {
	history_new >/dev/null
	history_job '.boards = [{name: "dead", exec: ["false"]}]' >job.json
	follow
	history_pad 1
	follow || true
	web_start
	web_read ''
	expect_text text 'toy problem no board to run on'
	expect_text text 'Boards up 0 of 1'
	web_get 200 metrics
	expect_text body 'bisect_job_problem{job_name="toy"} 1'

	history_job '.boards = [{name: "new"}]' >job.json
	follow
	web_read ''
	expect_text text 'Boards up 1 of 1'
	expect_text text 'dead not in use'
	web_get 200 metrics
	expect_text body 'bisect_job_problem{job_name="toy"} 0'
	expect_text body 'bisect_board_used{board="dead"} 0'
}

test_a_job_is_green_only_while_a_daemon_runs() {
	local daemon
	history_new >/dev/null
	history_job >job.json
	"$BISECT" daemon job.json 2>daemon.log &
	daemon=$!
	web_start
	wait_until status_shows '.jobs[0].baseline != null'
	web_read ''
	kill "$daemon"
	wait "$daemon"
	expect_text body 'green">up to date'
	web_read ''
	expect_text text 'toy no daemon'
	expect_no_text body 'green">up to date'
}

test_a_broken_tip_links_to_its_commit_and_its_log() {
	local broken
	history_new >/dev/null
	history_job '.components[0].build += " || { echo \"error: no such luck\"; false; }"' >job.json
	follow
	broken=$(history_commit 'Break it' BROKEN=1)
	follow || true
	web_start
	web_read ''
	expect_text text 'Stretches owed 1'
	expect_text body "commit/$broken"
	web_read job/toy
	expect_text text "owed it does not build since ${broken:0:12} (Break it, by Test Author)"
	web_follow 'build log'
	expect_text body 'no such luck'
	web_visit crawl "$site" >/dev/null
}

test_a_finding_names_what_won_it_back() {
	local half fix
	history_new >/dev/null
	history_job >job.json
	follow
	culprit=$(history_commit 'Be slow' parse=10000)
	follow
	half=$(history_commit 'Be less slow' parse=7500)
	follow
	web_start
	web_read "finding/$culprit"
	expect_text text "% won back by ${half:0:12} Be less slow"
	fix=$(history_commit 'Be fast' parse=5000)
	follow
	web_read "finding/$culprit"
	expect_text text "Fixed by ${fix:0:12} Be fast"
	web_read 'findings?triage=fixed'
	web_follow "fixed by ${fix:0:12}"
	expect_text body '<h1>Be fast'
}

test_a_try_has_a_page_and_stays_out_of_the_findings() {
	history_new >/dev/null
	history_git checkout -q -b topic
	history_commit 'Lex faster' lex=7500 >/dev/null
	history_commit 'Parse slower' parse=6500 >/dev/null
	history_job >job.json
	expect_status 1 bisect try job.json --rev topic
	web_start
	web_read job/toy
	expect_text text 'No regression is open'
	expect_text text '#1 try Parse slower regressed -6.0%'
	web_follow '#1'
	expect_text text 'lex is 50% faster'
	web_follow 'parse is 30% slower'
	expect_text text 'Parse slower'
	expect_no_text text 'bisect triage'
	web_visit crawl "$site" >/dev/null
}

run_tests
