#!/bin/bash
# The daemon judges every commit with every benchmark, or says which it has not and why.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"
# shellcheck source=tests/support/following.sh
. "$(dirname "$0")/../support/following.sh"

# A second benchmark, which does not build while the cost FRAGILE is 1.
fragile='.benchmarks += [.benchmarks[0] | .name = "fragile" |
	.build += " && ! grep -qsx 1 FRAGILE && echo fragile >NAME"]'
outage='def outage: "[ ! -e \(env.PWD | @sh)/down ] && " + .;'

test_a_benchmark_that_does_not_build_holds_back_no_other_and_catches_up() {
	watch "$fragile"
	early=$(history_commit 'Lex with more care' lex=20000)
	breaker=$(history_commit 'Break one benchmark' FRAGILE=1)
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass
	expect_listed "confirmed:lex:$early"{,} "confirmed:parse:$culprit"
	expect_unjudged fragile "$early" "$culprit" "since ${breaker:0:12}"
	bisect status >shown
	expect_text shown "since ${breaker:0:12}"
	expect_no_text shown 'up to date'

	history_pad 1
	pass
	expect_unjudged fragile "$early" "$(history_git rev-parse main)" "since ${breaker:0:12}"
	mend=$(history_commit 'Mend it' FRAGILE=0)
	pass
	expect_all_judged
	expect_listed "confirmed:lex:$early"{,} "confirmed:parse:$culprit" "narrowed:parse:$mend"
	expect_equal "$(messages_to list@example.org "${breaker:0:12}")" 1
}

test_a_benchmark_is_judged_from_where_it_first_builds_and_a_person_drops_the_rest() {
	history_new >/dev/null
	first=$(history_commit 'Begin without it' FRAGILE=1)
	job "$fragile"
	pass
	mend=$(history_commit 'Make it build' FRAGILE=0)
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass
	expect_listed "confirmed:parse:$culprit"{,}
	expect_unjudged fragile "$first" "$mend" "up to ${first:0:12}"
	expect_equal "$(messages_to list@example.org build)" 0

	job
	pass
	expect_all_judged
	job "$fragile"
	pass
	expect_unjudged fragile "$first" "$mend" 'does not build'
	expect_status 2 bisect cancel --unjudged toy --benchmark compile
	expect_status 0 bisect cancel --unjudged toy
	expect_all_judged
}

test_a_benchmark_that_crashes_from_the_start_is_judged_from_where_it_stops() {
	history_new >/dev/null
	first=$(history_commit 'Begin badly' CRASH=1)
	job
	pass
	mend=$(history_commit 'Stop crashing' CRASH=0)
	culprit=$(history_commit 'Parse with more care' parse=6500)
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_unjudged compile "$first" "$mend" crashes
}

test_an_outage_of_runs_is_trouble_and_is_caught_up_with() {
	watch "$outage .benchmarks[0].run |= outage"
	first=$(history_git rev-parse main)
	culprit=$(history_commit 'Parse with more care' parse=6500)
	touch down
	pass 2
	expect_unjudged compile "$first" "$culprit" crashes
	rm down
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_all_judged
}

test_an_outage_of_builds_is_blamed_on_no_commit_and_a_request_tries_again() {
	watch "$outage .components[0].build |= outage"
	history_pad 1
	pass
	culprit=$(history_commit 'Parse with more care' parse=6500)
	touch down
	pass
	expect_unjudged compile "$(history_git rev-parse main~)" "$culprit" 'nor at commits that should'
	rm down
	bisect submit job.json
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_all_judged
	expect_equal "$(messages_to list@example.org build)" 0
}

test_the_commit_that_breaks_a_component_is_named_once() {
	watch
	history_pad 2
	breaker=$(history_commit 'Break the build' BROKEN=1)
	for _ in 1 2; do
		history_pad 1
		pass
	done
	expect_unjudged compile "$(history_git rev-parse main~5)" "$(history_git rev-parse main)" \
		"since ${breaker:0:12}"
	expect_equal "$(messages_to list@example.org)/$(messages_to list@example.org "${breaker:0:12}")" 1/1
}

test_a_build_that_fails_by_chance_is_tried_again() {
	history_git tag good "$(history_new)"
	history_pad 1
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 1
	history_job '.components[0] |= (.incremental = false | .build +=
		" && [ $(grep -c $BISECT_COMMIT \"$LOGS/builds.log\") -gt 2 ]")' >job.json
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit"
}

test_a_component_may_be_renamed_while_commits_wait() {
	watch
	culprit=$(history_commit 'Parse with more care' parse=6500)
	job '.components[0].name = "gcc"'
	pass
	expect_listed "confirmed:parse:$culprit"
}

test_a_restore_after_a_force_push_skips_nothing() {
	GIT_COMMITTER_DATE='1700000000 +0000' history_new >/dev/null
	history_pad 1
	job
	pass
	bisect backup copy.db
	history_git reset -q --hard main~
	culprit=$(history_commit 'Parse with more care' parse=6500)
	rm -r state
	bisect backup --restore copy.db
	pass
	expect_listed "confirmed:parse:$culprit"
}

test_an_edit_during_backfill_loses_no_history() {
	history_new >/dev/null
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 3
	echo 1 >source
	job '.watch = {backfill: 4} | .benchmarks[0].build +=
		" && cat \"$BISECT_JOB_DIR/source\"" |
		.benchmarks[0].run += " && echo 2 >\(env.PWD | @sh)/source"'
	bisect daemon --once job.json || true
	expect_status_json '.jobs[0].unjudged[0].reason | contains("has changed")'
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_all_judged
}

# lockstep DATE...: the two components' commits, of which those of each interface must go together.
lockstep() {
	local step
	history_repo=libc history_new >/dev/null
	history_new >/dev/null
	for history_repo in repo libc; do
		history_git tag good "$(history_commit 'Interface 0' ABI=0)"
	done
	for step in "$@"; do
		IFS=' ' read -r history_repo change date <<<"$step"
		commit=$(GIT_COMMITTER_DATE="$((2000000000 + date)) +0000" history_commit "$change" "$change")
		[[ $change != parse* ]] || culprit=$commit
	done
	history_repo=repo
	history_job '.components += [{name: "libc", repo: "libc",
		build: "cmp costs/ABI \"$BISECT_PREFIX/ABI\""}]' >job.json
	expect_status 1 bisect run job.json --good cc=good --good libc=good --json
	expect_findings out "confirmed:parse:$culprit"
}

test_components_that_must_move_together_do_so_by_their_dates() {
	lockstep 'repo ABI=1 1' 'libc ABI=1 2' 'repo parse=6500 3' 'repo ABI=2 4' 'libc ABI=2 5'
}

test_components_are_tried_in_another_order_where_their_dates_mislead() {
	lockstep 'repo ABI=1 1' 'repo parse=6500 2' 'repo STAMP=1 3' 'libc ABI=1 4'
}

test_a_range_that_the_budget_leaves_open_is_owed_until_the_job_changes() {
	watch '.budget = {builds: 3}'
	first=$(history_git rev-parse main)
	history_pad 5
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 4
	pass
	pass
	expect_unjudged compile "$first" "$(history_git rev-parse main)" 'budget ran out'
	expect_equal "$(sqlite3 state/bisect.db 'SELECT count(*) FROM hunt')" 1
	job
	pass
	expect_listed "confirmed:parse:$culprit"
	expect_all_judged
}

test_a_build_that_is_mended_and_broken_anew_between_two_looks_is_located_again() {
	watch "$fragile"' | .benchmarks[1].build += " && ! grep -s error FAULT"'
	breaker=$(history_commit 'Break one benchmark' 'FAULT=error: one')
	pass
	mend=$(history_commit 'Mend it' FAULT=none)
	second=$(history_commit 'Break it in another way' 'FAULT=error: two')
	pass
	expect_unjudged fragile "$mend" "$second" "since ${second:0:12}"
	expect_equal "$(messages_to list@example.org "${breaker:0:12}")" 1
	expect_equal "$(messages_to list@example.org "${second:0:12}")" 1
}

test_a_job_that_is_renamed_goes_on_from_its_baseline() {
	watch
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 1
	job '.name = "renamed"'
	pass
	expect_listed "confirmed:parse:$culprit"
}

test_an_outage_does_not_cost_the_anchor() {
	watch '.watch.anchor = 2 | .benchmarks[0].run |= "[ ! -e \(env.PWD | @sh)/down ] && " + .'
	anchor=$(history_git rev-parse main)
	history_commit 'Check one more case' parse=5300 >/dev/null
	pass
	history_commit 'Check one more case' parse=5600 >/dev/null
	touch down
	pass 2
	expect_status_json --arg anchor "$anchor" '.jobs[0].anchor == $anchor'
}

run_tests
