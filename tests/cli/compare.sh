#!/bin/bash
# `bisect compare` and `bisect run --faster`, on histories without noise.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# The tags v1 and v2 are on branches that have parted. In v2, "compile" costs 21% more.
releases() {
	history_new >/dev/null
	history_git checkout -q -b stable
	history_git tag -a -m v1 v1 "$(history_commit 'Release' STAMP=1)"
	history_git checkout -q main
	history_commit 'Optimize harder' optimize=76000 >/dev/null
	history_git tag v2 "$(history_commit 'Emit faster' emit=25000)"
	history_job '.benchmarks += [.benchmarks[0] | .name = "lex" |
		.build = "cp \"$BISECT_PREFIX\"/lex \"$BISECT_PREFIX\"/CRASH ."  | .run += " && echo lex 100 >OUT"]' >job.json
}

test_two_releases_give_a_table_and_a_geometric_mean_and_nobody_is_blamed() {
	releases
	expect_status 1 bisect compare job.json v1 v2 --json --markdown summary.md
	expect_equal "$(sort -u builds.log)" "$(history_git rev-parse 'v1^{commit}' v2 | sort)"
	expect_json out '.verdict == "regressed" and (.geomean.change - 0.1 | fabs) < 0.002 and
		.geomean.benchmarks == 2 and .geomean.interval[0] > 0.05 and
		[.regressions[] | [.status, .function, .author, .candidates]] == [["narrowed", "optimize", null, []]] and
		[.improvements[].function] == ["emit"]'
	expect_json out '.hunts[0].benchmarks | .[1].identical and (.[0] |
		(.metrics[0] | .metric == "time" and .before == 100000 and .after == 121000) and
		[.functions[:2][].name] == ["optimize", "emit"])'
	expect_text summary.md 'Geometric mean of 2 benchmarks: +10%'
	expect_status 1 bisect compare job.json v1 v2
	expect_text out 'Functions that moved most'
	expect_no_text out author@example.org
	expect_status 0 bisect list --json
	expect_json out '.regressions == []'
}

test_scores_stand_for_their_benchmark_in_the_mean() {
	history_new >/dev/null
	history_git tag v1 "$(history_commit 'Print a speed' SPEED=100)"
	history_commit 'Double it' SPEED=200 >/dev/null
	history_job '.benchmarks[0] |= (.run += " && cat SPEED" |
		.scores = [{name: "speed", pattern: "([0-9]+)", better: "higher"}])' >job.json
	expect_status 0 bisect compare job.json v1 main --json
	expect_json out '(.geomean.change + 0.5 | fabs) < 0.001 and (.hunts[0].benchmarks[0].metrics[] |
		select(.metric == "speed") | (.before | round) == 100 and (.after | round) == 200 and .better == "higher")'
}

test_a_comparison_that_proves_nothing_is_unproven() {
	releases
	jq '.budget = {runs: 2}' job.json >poor.json
	expect_status 3 bisect compare poor.json v1 v2 --json
	expect_json out '.verdict == "unproven"'
	expect_status 2 bisect compare job.json v1 v3
	expect_text err 'no commit, branch or tag "v3"'
}

test_diff_and_top_take_tags_and_branches() {
	releases
	expect_status 1 bisect compare job.json v1 v2
	expect_status 1 bisect diff v1 main --benchmark compile --json
	expect_json out '.comparisons[0].functions[0] | .name == "optimize" and .verdict == "slower"'
	expect_status 0 bisect top stable --benchmark compile
	expect_text out optimize
	expect_status 2 bisect top 'v2^'
	expect_text err "no measurements of commit $(history_git rev-parse 'v2^')"
	expect_status 2 bisect diff v1 v3
	expect_text err 'v3'
}

test_imported_profiles_are_found_by_their_tag() {
	history_git tag v1 "$(history_new)"
	echo 'main;parse 7' >run.folded
	expect_status 0 bisect import run.folded --repo repo --commit v1
	expect_status 0 bisect top v1
	expect_text out parse
	expect_status 0 bisect export folded v1
	expect_text out 'parse 7'
}

test_faster_names_each_commit_that_made_something_faster() {
	history_git tag good "$(history_new)"
	history_pad 3
	lex=$(history_commit 'Lex faster' lex=10000)
	history_commit 'Gain too little' optimize=49900 >/dev/null
	slow=$(history_commit 'Parse with more care' parse=6500)
	history_git checkout -q -b topic
	history_commit 'Start the topic' TOPIC=1 >/dev/null
	emit=$(history_commit 'Emit faster' emit=15000)
	history_commit 'Finish the topic' TOPIC=2 >/dev/null
	history_git checkout -q main
	history_pad 2
	history_git merge -q --no-ff -m 'Merge the topic' topic
	history_job >job.json
	expect_status 1 bisect run job.json --good good --faster --json
	expect_findings out "confirmed:parse:$slow"
	expect_json out --arg lex "$lex" --arg emit "$emit" --arg parent "$(history_git rev-parse "$emit^")" '
		.improvements | sort_by(.function) | map([.function, .first_bad, .candidates]) ==
		[["emit", $emit, [$emit]], ["lex", $lex, [$lex]]] and (.[0] | .last_good == $parent and
		(.change + 0.5 | fabs) < 0.01 and .interval[0] <= .change and .change <= .interval[1] and
		.before == 30000 and .after == 15000 and .subject == "Emit faster")'
	expect_status 1 bisect run job.json --good good --faster
	expect_text out "${emit:0:12} Emit faster"
}

test_a_gain_among_commits_that_do_not_build_names_none() {
	history_git tag good "$(history_new)"
	broken=$(history_commit 'Break the build' BROKEN=1)
	hidden=$(history_commit 'Emit faster' emit=15000)
	mended=$(history_commit 'Mend the build' BROKEN=0)
	history_pad 1
	history_job >job.json
	expect_status 0 bisect run job.json --good good --faster --strict --json
	expect_json out ".verdict == \"clear\" and [.improvements[] | [.author, .candidates]] ==
		[[null, [\"$broken\", \"$hidden\", \"$mended\"]]]"
}

run_tests
