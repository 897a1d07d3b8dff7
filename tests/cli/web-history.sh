#!/bin/bash
# History follows ancestry, on pages and in the views.
# shellcheck disable=SC2016,SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

history='history?job=toy&benchmark=compile&function=parse'

# at DAY COMMAND...: makes its commits on that day.
at() {
	GIT_COMMITTER_DATE="2020-01-$1 12:00 +0000" "${@:2}"
}

# A branch with a +40% commit, whose dates alternate with those of main.
history_with_merge() {
	good=$(at 01 history_new)
	history_git checkout -q -b topic
	at 02 history_commit 'Prepare' TOPIC=1 >/dev/null
	at 04 history_commit 'Be slow' parse=7000 >/dev/null
	at 06 history_commit 'Polish' TOPIC=2 >/dev/null
	history_git checkout -q main
	for day in 03 05 07; do at $day history_commit "Main $day" STAMP=$day >/dev/null; done
	at 08 history_git merge -q --no-edit topic
	history_job >job.json
}

import_all() {
	local commit
	for commit in "$@"; do
		echo "parse $(history_git show "$commit:costs/parse")" >run.folded
		bisect import --quiet --job job.json --commit "$commit" run.folded
	done
}

expect_one_step_up() {
	local view
	web_get 200 "api/v1/$history"
	expect_equal "$(jq '.series[0].values[].mean // empty' body | uniq | xargs)" '5000 7000'
	for view in function_history function_runs; do
		expect_equal "$(sqlite3 state/bisect.db "SELECT samples FROM $view
			WHERE function = 'parse'" | uniq | xargs)" '5000.0 7000.0'
	done
	sqlite3 state/bisect.db 'SELECT samples FROM benchmark_history' | sort -nc
}

test_a_merged_branch_lies_just_before_its_merge() {
	history_with_merge
	expect_status 1 bisect run job.json --good "$good" --bad main
	web_start
	expect_one_step_up
	web_read "$history"
	expect_text text 'Be slow merged branch confirmed'
	expect_no_text text -29%
	web_get 200 "api/v1/commit/$(history_git rev-parse main)"
	expect_json body --arg id "$(history_git rev-parse main^)" '.measured[0].previous == $id'
}

test_imports_of_a_merged_branch_do_too() {
	history_with_merge
	# shellcheck disable=SC2046
	import_all $(history_git rev-list main)
	web_start
	expect_one_step_up
}

test_a_rebased_series_and_a_wrong_clock_keep_their_order() {
	local day
	at 09 history_new >/dev/null
	for day in 09 09 09 02 09; do
		at $day history_commit Step "parse=$((5000 + 500 * $(history_git rev-list --count HEAD)))" >/dev/null
	done
	history_job >job.json
	import_all main~2 main main~4 main~1 main~5 main~3
	web_start
	web_get 200 "api/v1/$history"
	expect_equal "$(jq -r '.commits[].commit' body)" "$(history_git rev-list --reverse main)"
	expect_equal "$(sqlite3 state/bisect.db 'SELECT sha FROM benchmark_history')" \
		"$(history_git rev-list --reverse main)"

	web_read "$history&limit=2"
	expect_text text "$(history_git rev-parse --short=12 main~1) Step 1 7 k +7.7%"
	web_follow '200 commits'
	expect_text text "$(history_git rev-parse --short=12 main~5) Begin"
}

test_ranges_that_are_hunted_out_of_order_join_up() {
	at 09 history_new >/dev/null
	at 09 history_pad 5
	history_job >job.json
	bisect run job.json --good main~1 --bad main >/dev/null
	bisect run job.json --good main~5 --bad main~4 >/dev/null
	bisect run job.json --good main~2 --bad main~1 >/dev/null
	expect_equal "$(sqlite3 state/bisect.db 'SELECT sha FROM benchmark_history')" \
		"$(history_git rev-parse main~5 main~4 main~2 main~1 main)"
}

test_a_slip_in_compare_keeps_the_form() {
	good=$(history_new)
	history_job >job.json
	import_all main
	web_start
	web_get 400 "compare?after=HEAD&before=$good&job=toy"
	expect_text body "name=\"before\" value=\"$good\""
	expect_text body 'name="after" value="HEAD"'
	expect_text body '"toy" selected'
	expect_text body hexadecimal
	web_get 404 "compare?before=$good&after=0000000"
	expect_text body 'name="after" value="0000000"'
}

run_tests
