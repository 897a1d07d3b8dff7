#!/bin/bash
# Every later version must open tests/fixtures/state-1, which version 1.0.0 wrote. Never edit it.
#
# A release that changes a stored format adds such a folder. In /srv/ci, on a host named "example",
# let the daemon find, report and mail (as a dry run) a regression in the project of
# tests/support/history.sh. Acknowledge it, import a profile, submit a second range, and kill -9 the
# daemon once that hunt has two pairs. Keep payloads/, profiles/, reports/ without its HTML, and the
# result in work/. Write the database as its two pragmas and the output of `sqlite3 .dump`.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

unpack() {
	cp -R "$BISECT_SOURCE/tests/fixtures/state-1" state
	chmod -R u+w state
	sed "s|/srv/ci|$PWD/gone|g" state/bisect.sql | sqlite3 state/bisect.db
	culprit=$(query "SELECT sha FROM revision WHERE subject = 'Parse with more care'")
	tip=$(query "SELECT sha FROM revision WHERE subject = 'Lex Unicode'")
}

query() {
	sqlite3 state/bisect.db "$@"
}

test_no_measurement_is_lost() {
	local history='SELECT job, benchmark, function, sha, board, runs, samples FROM function_history'
	unpack
	query "$history" | sort >before
	expect_text before "toy|compile|parse|$culprit|here|"
	expect_status 0 bisect export csv --function parse
	expect_text out "$culprit"
	expect_equal "$(query "$history" | sort)" "$(cat before)"
	expect_equal "$(query 'PRAGMA integrity_check' 'PRAGMA foreign_key_check')" ok
	expect_status 0 bisect top "$culprit" --json
	expect_json out '.events[0].functions | map(.name) == ["optimize", "emit", "lex", "parse"]'
}

test_a_benchmark_that_was_left_out_stays_unjudged() {
	unpack
	query "INSERT INTO benchmark (job, name) VALUES (1, 'link');
		INSERT INTO hunt_warning SELECT hunt, 'link was not judged, as it is broken' FROM finding
		WHERE first_bad = '$culprit'"
	expect_status 0 bisect show "$culprit" --html -
	expect_text out 'Its speed was not compared'
	expect_equal "$(query 'SELECT cause FROM left_out')" 'it is broken'
}

test_a_finding_is_listed_and_shown() {
	unpack
	expect_status 0 bisect list --triage acknowledged --json
	expect_findings out "confirmed:parse:$culprit"
	expect_json out '.regressions[0] | .hidden and (.change * 100 | round) == 30'
	expect_status 0 bisect show "$culprit" --evidence
	expect_text out 'Test Author'
	expect_text out '+6500'
	expect_status 0 bisect triage "$culprit"
	expect_text out 'A fix is in review'
}

test_the_status_has_the_baseline_and_the_unfinished_hunt() {
	unpack
	expect_status 0 bisect status --json
	expect_json out --arg tip "$tip" '.jobs[0].name == "toy" and .jobs[0].baseline == .hunts[0].good
		and (.hunts | map([.id, .state, .bad, .runs])) == [[2, "running", $tip, 4]]'
}

# The fixture has no mirror, which an audit of its builds needs. These are the same commits.
fetch_again() {
	local history_repo=gone/repo
	local -x GIT_AUTHOR_DATE='@1798189023 +0000' GIT_COMMITTER_DATE='@1798189023 +0000'
	history_new
	history_commit 'Add a test'
	history_commit 'Parse with more care' parse=6500
	history_commit 'Mend a comment'
	GIT_AUTHOR_DATE='@1798189027 +0000' GIT_COMMITTER_DATE='@1798189027 +0000'
	expect_equal "$(history_commit 'Lex Unicode' lex=19500)" "$tip"
	history_job >gone/job.json
	expect_status 0 bisect doctor gone/job.json
}

test_the_unfinished_hunt_goes_on_from_its_evidence() {
	local result
	unpack
	fetch_again >/dev/null
	result=$(jq -r .result.a.recording state/work/*.result)
	expect_status 0 bisect daemon --once
	expect_equal "$(query "SELECT count(*) FROM run WHERE recording = '$result'")" 1
	expect_status 0 bisect list --json
	expect_findings out "confirmed:parse:$culprit" "confirmed:lex:$tip"
	expect_equal "$(grep -lF "${tip:0:12}" state/outbox/*.eml)" "$(ls state/outbox/*.eml)"
}

run_tests
