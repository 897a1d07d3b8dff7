#!/bin/bash
# The verdicts of `bisect run`, on histories without noise.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

hunt() {
	expect_status "$1" bisect run job.json --good good --bad main --json "${@:2}"
}

test_a_hidden_regression_is_confirmed_with_the_fields_that_scripts_read() {
	culprit=$(history_slow)
	history_job >job.json
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	expect_json out --arg parent "$(history_git rev-parse "$culprit^")" '.regressions[0] |
		.component == "cc" and .benchmark == "compile" and .last_good == $parent and
		.candidates == [.first_bad] and .hidden and .code == "unknown" and
		(.change - 0.3 | fabs) < 0.02 and .interval[0] > 0 and .interval[1] > .change and
		.benchmark_change < 0.02'
	expect_equal "$(sqlite3 state/bisect.db "SELECT samples FROM function_history
		WHERE function = 'parse' AND sha = '$culprit'")" 6500.0
}

test_equal_payloads_cost_no_runs() {
	history_git tag good "$(history_new)"
	history_commit 'Add a test' >/dev/null
	history_job >job.json
	hunt 0
	expect_json out '.regressions == []'
	[ ! -e runs.log ] || fail "something was run"
}

test_an_empty_range_is_no_trouble() {
	history_git tag good "$(history_new)"
	history_job >job.json
	hunt 0
	expect_text err 'range is empty'
}

test_two_culprits_are_both_named_and_an_improvement_is_not() {
	first=$(history_slow)
	history_commit 'Emit faster' emit=25000 >/dev/null
	second=$(history_commit 'Lex slowly' lex=19000)
	history_pad 2
	history_job >job.json
	hunt 1
	expect_findings out "confirmed:parse:$first" "confirmed:lex:$second"
}

test_commits_that_do_not_build_narrow_the_blame_and_name_no_author() {
	history_git tag good "$(history_new)"
	history_pad 3
	broken=$(history_commit 'Break the build' BROKEN=1)
	hidden=$(history_commit 'Parse with more care' parse=6500)
	mended=$(history_commit 'Mend the build' BROKEN=0)
	history_pad 3
	history_job >job.json
	hunt 1
	expect_findings out "narrowed:parse:$mended"
	expect_json out ".regressions[0].candidates == [\"$broken\", \"$hidden\", \"$mended\"]"
	expect_no_text out author@example.org
}

test_a_small_culprit_on_a_branch_does_not_hide_what_the_merge_added() {
	history_git tag good "$(history_new)"
	history_git checkout -q -b topic
	culprit=$(history_commit 'Parse with more care' parse=6000)
	history_git checkout -q main
	history_git merge -q --no-ff --no-commit topic
	merge=$(history_commit 'Merge the topic' parse=12000)
	history_job >job.json
	expect_status 1 bisect run job.json --good good --json
	expect_findings out "confirmed:parse:$culprit" "inconclusive:parse:$merge"
}

expect_unjudged() {
	expect_status 3 bisect run job.json --good main~1 --strict --json
	expect_json out --arg why "$1" '.unjudged[0].reason | contains($why)'
}

test_ends_that_did_not_measure_the_same_thing_are_not_clear() {
	history_new >/dev/null
	history_commit 'Stop early' parse=100 lex=0 emit=0 optimize=0 >/dev/null
	history_job >job.json
	expect_unjudged 'lost nearly all its samples'
	history_job '.benchmarks[0].verify = "true"' >job.json
	expect_status 0 bisect run job.json --good main~1 --strict
	history_job '.benchmarks[0].build = "true"' >job.json
	expect_unjudged 'empty payload'
	history_commit 'Add a benchmark' 'SCORES=BenchmarkOld 1 100 ns/op' >/dev/null
	history_commit 'Rename it' 'SCORES=BenchmarkNew 1 200 ns/op' >/dev/null
	history_job '.benchmarks[0] |= . + {results: "RESULTS", run: (.run + "; cp SCORES RESULTS")}' >job.json
	expect_unjudged 'no longer has the score BenchmarkOld'
}

test_the_search_goes_into_a_merged_branch() {
	history_git tag good "$(history_new)"
	history_git checkout -q -b topic
	history_commit 'Start the topic' TOPIC=1 >/dev/null
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_commit 'Finish the topic' TOPIC=2 >/dev/null
	history_git checkout -q main
	history_pad 3
	history_git merge -q --no-ff -m 'Merge the topic' topic
	history_pad 2
	history_job >job.json
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
}

test_a_crash_is_reported_as_a_crash() {
	history_git tag good "$(history_new)"
	history_pad 3
	culprit=$(history_commit 'Crash' CRASH=1)
	history_pad 3
	history_job >job.json
	hunt 1
	expect_findings out "confirmed:null:$culprit"
	expect_json out '.regressions[0].kind == "crashes"'
}

test_the_component_is_found_and_then_its_commit() {
	history_git tag good "$(history_new)"
	history_pad 4
	history_repo=libc
	history_git tag good "$(history_new)"
	history_commit 'Add memcpy' memcpy=8000 >/dev/null
	history_git tag -f good >/dev/null
	history_pad 2
	culprit=$(history_commit 'Copy byte by byte' memcpy=11000)
	history_pad 2
	history_repo=repo
	history_job '.components += [{name: "libc", repo: "libc",
		build: "cp costs/memcpy \"$BISECT_PREFIX\""}]' >job.json
	expect_status 1 bisect run job.json --good cc=good --good libc=good --json
	expect_findings out "confirmed:memcpy:$culprit"
	expect_json out '.regressions[0].component == "libc"'
	expect_status 2 bisect run job.json --good good
	expect_text err 'cc=REV'
}

test_code_size_needs_no_board() {
	git init -q -b main repo
	echo 'int f(int x) { return x; } int main(void) { return f(0); }' >repo/a.c
	history_git tag good "$(history_commit Begin)"
	history_commit 'Change nothing' >/dev/null
	sed -i 's/return x;/for (int i = 0; i < 99; i++) x = x * x \/ (i + 3) + x % 7; return x;/' repo/a.c
	culprit=$(history_commit 'Grow f')
	history_commit 'Change nothing' >/dev/null
	history_job '.metric = "size" | .boards = [{name: "gone", exec: ["false"]}] |
		.components[0].build = "cp a.c \"$BISECT_PREFIX\"" |
		.benchmarks = [{name: "a", build: "cc \"$BISECT_PREFIX/a.c\" -o a"}]' >job.json
	hunt 1
	expect_findings out "confirmed:f:$culprit"
	expect_json out '.regressions[0] | .kind == "bigger" and .code == "changed"'
}

test_an_end_that_does_not_build_is_trouble_until_it_builds() {
	history_slow >/dev/null
	history_job '.components[0].build |= "cat \"$LOGS/needed\" && " + .' >job.json
	hunt 2
	expect_text err 'does not build'
	expect_text err 'needed: No such file'
	expect_json out 'has("error")'
	touch needed
	hunt 1
}

test_a_good_end_that_crashes_is_trouble() {
	history_new >/dev/null
	history_git tag good "$(history_commit Crash CRASH=1)"
	history_commit Mend CRASH=0 >/dev/null
	history_job >job.json
	hunt 2
	expect_text err 'compile crashes at the good end'
}

test_a_spent_budget_is_inconclusive_and_warned_of() {
	history_slow >/dev/null
	history_job '.budget = {builds: 3}' >job.json
	hunt 0
	expect_json out '.regressions[0].status == "inconclusive"'
	expect_text err 'parse in compile is inconclusive'
}

test_a_finished_hunt_costs_nothing_again_unless_it_is_fresh() {
	culprit=$(history_slow)
	history_job >job.json
	hunt 1
	rm builds.log runs.log
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	[[ ! -e builds.log && ! -e runs.log ]] || fail "work was done twice"
	hunt 1 --fresh
	[[ -e builds.log && -e runs.log ]] || fail "--fresh reused work"
}

test_another_range_reuses_builds_and_still_confirms_on_fresh_runs() {
	culprit=$(history_slow)
	history_job >job.json
	hunt 1
	bisect triage "$culprit" acknowledged >/dev/null
	rm builds.log runs.log
	expect_status 1 bisect run job.json --good "$culprit^" --bad "$culprit" --json
	# Only for the audit.
	expect_equal "$(sort builds.log)" "$(history_git rev-parse "$culprit" "$culprit^" | sort)"
	expect_equal "$(sqlite3 state/bisect.db 'SELECT count(*) = count(DISTINCT point) FROM build')" 1
	[ -e runs.log ] || fail "nothing was run afresh"
	expect_json out '.regressions[0].triage == "acknowledged"'
}

test_a_known_culprit_is_tried_first_in_another_job() {
	history_git tag good "$(history_new)"
	history_pad 21
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 40
	history_job >job.json
	hunt 1
	rm builds.log
	history_job '.name = "other" | .env.OTHER = "1"' >job.json
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	expect_equal "$(sort -u builds.log | wc -l)" 4
}

test_mistakes_in_the_range_are_named() {
	history_slow >/dev/null
	history_job >job.json
	expect_status 2 bisect run job.json --bad main
	expect_text err '--good is missing'
	expect_status 2 bisect run job.json --good nowhere
	expect_text err nowhere
	hunt 2 --benchmark compiel
	expect_text err 'did you mean "compile"'
}

run_tests
