#!/bin/bash
# What goes wrong with one hunt, one job, one board or the clock holds up nothing else.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"
# shellcheck source=tests/support/following.sh
. "$(dirname "$0")/../support/following.sh"

dead_board='.boards = [{name: "old", exec: ["false"]}]'

# Two jobs, "toy" and "other", and a culprit that waits for both.
two_jobs() {
	history_new >/dev/null
	job "$@"
	history_job '.name = "other" | .benchmarks[0].build += "; echo other >NAME"' >other.json
	bisect daemon --once job.json other.json
	first=$(history_git rev-parse main)
	culprit=$(history_commit 'Parse with more care' parse=6500)
}

expect_only_toy_set_aside() {
	expect_listed "confirmed:parse:$culprit"
	expect_json listed '.regressions[0].job == "other"'
	expect_status_json --arg text "$1" --arg first "$first" '.jobs | map(.unjudged) |
		.[0] == [] and .[1][0].from == $first and (.[1][0].reason | contains($text))'
	expect_equal "$(messages_to admin@example.org)" 1
}

test_an_error_sets_only_its_hunt_aside_and_is_told_once() {
	two_jobs
	sqlite3 state/bisect.db "CREATE TRIGGER refuse BEFORE INSERT ON finding
		WHEN (SELECT name FROM hunt JOIN job ON job.id = job WHERE hunt.id = new.hunt) = 'toy'
		BEGIN SELECT raise(ABORT, 'no such luck'); END"
	for _ in 1 2; do
		expect_status 2 bisect daemon --once job.json other.json
		expect_text err 'no such luck'
	done
	expect_only_toy_set_aside 'no such luck'
	sqlite3 state/bisect.db 'DROP TRIGGER refuse'
	bisect submit job.json
	pass
	expect_listed "confirmed:parse:$culprit"{,}
}

# The search is fed a payload's code map, so a pipe in its place holds the daemon there.
test_a_crash_in_a_search_sets_only_its_hunt_aside() {
	local map daemon status=0
	two_jobs "$dead_board"
	expect_status 2 bisect daemon --once job.json
	map=$(find state/payloads -name code.json | head -n 1)
	mv "$map" code.json
	mkfifo "$map"
	"$BISECT" daemon --once job.json other.json 2>err &
	daemon=$!
	exec 3>"$map"
	mv code.json "$map"
	kill -ABRT "$daemon"
	wait "$daemon" || status=$?
	expect_equal "$status" 2
	expect_only_toy_set_aside 'bisect crashed'
}

test_a_hunt_follows_its_job_to_another_board() {
	watch "$dead_board"
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass 2
	job '.boards = [{name: "new"}]'
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_equal "$(sqlite3 state/bisect.db 'SELECT count(*) FROM hunt')" 1
}

test_a_hunt_ends_with_its_job_and_a_job_that_comes_back_has_lost_nothing() {
	two_jobs "$dead_board"
	expect_status 2 bisect daemon --once job.json
	expect_status 0 bisect daemon --once other.json
	expect_status_json '.hunts == []'
	job
	pass
	expect_listed "confirmed:parse:$culprit"{,}
}

test_a_clock_that_is_set_back_delays_nothing() {
	local year=$((365 * 86400))
	watch "$dead_board"
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass 2
	history_pad 1
	sqlite3 state/bisect.db "UPDATE watch SET looked_at = looked_at + $year;
		UPDATE hunt SET retry_at = unixepoch() + $year, faults = 1"
	job '.boards = [{name: "new"}]'
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_all_judged
}

run_tests
