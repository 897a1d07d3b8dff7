#!/bin/bash
# `bisect try`, on histories without noise.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# A branch "topic" of three commits, with $culprit in the middle. It is left checked out.
begin() {
	history_git tag good "$(history_new)"
	history_job >job.json
	history_git checkout -q -b topic
	history_commit 'Emit faster' emit=20000 >/dev/null
	culprit=$(GIT_AUTHOR_NAME='Zoë Newcomer' history_commit 'Parse with more care' parse=6500)
	history_commit 'Finish the topic' TOPIC=1 >/dev/null
}

# on BRANCH SUBJECT [FUNCTION=SAMPLES...]
on() {
	history_git checkout -q "$1"
	history_commit "${@:2}"
}

try() {
	expect_status "$1" bisect try job.json "${@:2}"
}

expect_blamed() {
	expect_json out --arg subject "$1" '.verdict == "regressed" and
		[.regressions[] | select(.status != "dismissed") | [.status, .function, .subject]] ==
		[["confirmed", "parse", $subject]]'
}

test_a_branch_is_merged_into_a_tip_that_has_moved_and_its_own_commit_is_named() {
	begin
	tip=$(on main 'Lex slowly' lex=30000)
	history_git for-each-ref >before
	try 1 --rev topic --json --junit junit.xml --markdown summary.md
	expect_findings out "confirmed:parse:$culprit"
	expect_blamed 'Parse with more care'
	expect_json out --arg tip "$tip" '.hunts[0].good.cc == $tip and
		any(.improvements[]; .function == "emit") and
		(.geomean.change - (106500 / 115000 - 1) | fabs) < 0.002 and
		.geomean.interval[0] <= .geomean.change and .geomean.change <= .geomean.interval[1]'
	expect_text junit.xml '<failure type="confirmed"'
	expect_text summary.md "${culprit:0:12}"
	# shellcheck disable=SC2016
	expect_text summary.md '| `compile` | `emit` | -33%'
	history_git for-each-ref | cmp before -

	rm runs.log
	try 1 --rev topic
	expect_text err 'tried on that base before'
	expect_text out '+6500'
	[ ! -e runs.log ] || fail "it was measured again"
}

test_a_mailed_series_is_traced_to_its_patch() {
	begin
	history_git format-patch -q --cover-letter -o ../series main
	cat series/* >series.mbox
	on main 'Move on' STAMP=1 >/dev/null
	try 1 --patch series.mbox --json
	expect_blamed 'Parse with more care'
	expect_json out '.regressions[0].author.name == "Zoë Newcomer"'
	try 1 --patch series --json
	expect_text err 'tried on that base before'
}

test_uncommitted_work_comes_from_standard_input_for_each_job_of_a_matrix() {
	history_git tag good "$(history_new)"
	history_commit 'Parse with more care' parse=6500 >/dev/null
	history_job '.matrix = {O1: {flags: "-O1"}, O2: {flags: "-O2"}}' >job.json
	echo 19000 >repo/costs/lex
	history_git diff | try 1 --patch - --onto good --json
	expect_json out '([.regressions[] | [.job, .function, .subject]] | sort) ==
		[["toy-O1", "lex", "standard input"], ["toy-O2", "lex", "standard input"]] and
		.regressions[0].author == null and .geomean.benchmarks == 2 and (.geomean.change - 0.04 | fabs) < 0.002'
}

test_a_patch_that_reaches_no_payload_costs_one_build_and_no_run() {
	history_git tag good "$(history_new)"
	history_commit 'Move on' STAMP=1 >/dev/null
	history_job >job.json
	expect_status 0 bisect run job.json --good good
	rm builds.log runs.log
	printf '%s\n' '--- /dev/null' '+++ b/NEWS' '@@ -0,0 +1 @@' '+Nothing.' >news.diff
	try 0 --patch news.diff --json
	expect_json out '.verdict == "clear" and .geomean.change == 0 and .geomean.interval == [0, 0]'
	expect_equal "$(wc -l <builds.log)" 1
	[ ! -e runs.log ] || fail "something was run"
}

test_what_cannot_be_tried_is_refused_with_its_cause() {
	begin
	history_git format-patch --stdout main >series.mbox
	history_git diff main | grep -v '^index ' >plain.diff
	on main 'Go another way' parse=4000 TOPIC=2 >/dev/null
	try 2 --rev topic --markdown summary.md
	expect_text err 'they conflict in costs/TOPIC, costs/parse'
	expect_text summary.md costs/parse
	try 2 --patch series.mbox
	expect_text err '"Parse with more care" does not apply'
	expect_text err 'they conflict in costs/parse'
	try 2 --patch plain.diff
	expect_text err 'costs/parse'
	expect_text err 'costs/TOPIC'
	sed '/^diff --git a.costs.parse/,/^-- $/s/^/> /' series.mbox | try 2 --patch - --onto good
	expect_text err '"Parse with more care" is a patch of the series, but holds no diff'
	try 2 --patch - </dev/null
	expect_text err 'holds no patch'
	try 2 --patch missing.diff
	expect_text err 'missing.diff'
	try 2 --rev good
	expect_text err 'already part of'
	try 2
	expect_text err 'say what to try'
	[ ! -e builds.log ] || fail "something was built"

	history_git checkout -q -b broken
	history_commit 'Break the build' BROKEN=1 >/dev/null
	try 2 --rev broken
	expect_text err 'does not build'
}

test_a_patch_is_not_cleared_for_what_it_leaves_out_or_the_base_has() {
	begin
	history_git diff --no-prefix main >bare.diff
	try 2 --patch bare.diff --onto topic
	expect_text err 'already part of'
	{ history_git diff main && echo 'Binary files a/table and b/table differ'; } | try 2 --patch -
	expect_text err 'leaves out a binary file'
	printf '%s\n' '--- NEWS.orig' '+++ NEWS' '@@ -0,0 +1 @@' '+news' | try 0 --patch -
	git clone -q repo repo/inner
	history_git add inner 2>/dev/null
	history_git commit -qm 'Add a submodule'
	echo 9000 | tee repo/costs/TOPIC >repo/inner/costs/parse
	for form in short log diff; do
		history_git diff --submodule=$form | try 2 --patch - --onto topic
		expect_text err 'leaves out the changes in a submodule'
	done
}

test_commits_whose_conflict_a_later_merge_resolves_are_still_told_apart() {
	history_new >/dev/null
	history_job >job.json
	history_git branch topic
	on main 'Stamp main' STAMP=main >/dev/null
	on topic 'Stamp the topic' STAMP=topic >/dev/null
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_commit 'Go on' TOPIC=1 >/dev/null
	history_git merge -q -X ours -m 'Merge main' main >/dev/null
	try 1 --rev topic --json
	expect_findings out "confirmed:parse:$culprit"
	expect_equal "$(sqlite3 state/bisect.db 'SELECT DISTINCT variant FROM point')" try
}

test_a_slowdown_that_needs_the_tip_is_traced_to_the_branchs_commit() {
	history_new >/dev/null
	history_job '.components[0].build +=
		"; if [ -e costs/A -a -e costs/B ]; then echo 9000 >\"$BISECT_PREFIX/parse\"; fi"' >job.json
	history_git branch topic
	on main 'Add one half' A=1 >/dev/null
	culprit=$(on topic 'Add the other half' B=1)
	history_pad 2
	try 1 --rev topic --json
	expect_findings out "confirmed:parse:$culprit"
}

test_a_pull_requests_reference_is_fetched_and_its_mailmap_routes_no_mail() {
	history_git tag good "$(history_new)"
	history_commit 'Lex slowly' lex=19000 >/dev/null
	history_git checkout -q --detach
	echo 'Thief <thief@example.org> <author@example.org>' >repo/.mailmap
	history_git update-ref refs/pull/7/head "$(history_commit 'Mend an address')"
	history_git checkout -q main
	history_git bundle create -q ../remote.bundle --all
	history_job --arg repo "$PWD/remote.bundle" '.components[0].repo = $repo' >job.json
	try 0 --rev refs/pull/7/head
	expect_status 1 bisect run job.json --good good --json
	expect_json out '.regressions[0].author.email == "author@example.org"'
}

test_the_detached_checkout_of_a_ci_system_can_be_tried() {
	begin
	git init -q checkout
	git -C checkout fetch -q ../repo '+refs/heads/*:refs/remotes/origin/*'
	git -C checkout checkout -q --detach origin/topic
	history_repo=checkout history_job >job.json
	try 1 --rev HEAD --onto origin/main --json
	expect_findings out "confirmed:parse:$culprit"
	git -C checkout fetch -q ../repo main
	try 1 --rev HEAD --onto FETCH_HEAD --json
}

test_beside_a_daemon_nothing_enters_history_triage_or_mail() {
	begin
	history_job '.mail = {from: "bisect@example.org", to: ["list@example.org"],
		sendmail: "/bin/false"}' >job.json
	on main 'Move on' STAMP=1 >/dev/null
	expect_status 0 bisect run job.json --good good
	views='SELECT * FROM function_history; SELECT * FROM benchmark_history; SELECT * FROM value_runs'
	sqlite3 state/bisect.db "$views" >before
	"$BISECT" daemon 2>daemon.log &
	daemon=$!
	trap 'kill "$daemon"; wait' EXIT
	wait_until status_shows '.daemon != null and .daemon != false'
	try 1 --rev topic --json
	expect_blamed 'Parse with more care'
	sqlite3 state/bisect.db "$views" | cmp before -
	expect_equal "$(sqlite3 state/bisect.db 'SELECT count(*) FROM news; SELECT count(*) FROM message' | xargs)" '0 0'
	expect_status 0 bisect list --json
	expect_no_text out "$culprit"
	expect_status 2 bisect triage "$culprit" wont_fix
	bisect show "$culprit" >shown || true
	expect_text shown 'Parse with more care'
}

test_changes_to_several_components_are_tried_together() {
	history_new >/dev/null
	history_repo=lib history_new >/dev/null
	history_job --arg lib "$PWD/lib" '.components += [{name: "lib", repo: $lib, branch: "main",
		build: "cp costs/parse \"$BISECT_PREFIX\""}]' >job.json
	history_git checkout -q -b topic
	history_commit 'Get ready' TOPIC=1 >/dev/null
	echo 6500 >lib/costs/parse
	git -C lib diff >slow.diff
	try 2 --patch slow.diff
	expect_text err 'as in cc=FILE'
	try 1 --rev cc=topic --patch lib=slow.diff --json
	expect_blamed slow.diff
	expect_json out '.regressions[0].component == "lib"'
}

test_the_functions_whose_code_changed_are_listed() {
	history_new >/dev/null
	echo 'int kept(int x) { return x + 1; } int edited(int x) { return x * 3; }
		int dropped(void) { return 7; } int main(void) { return 0; }' >repo/costs/CODE
	history_commit 'Add code' >/dev/null
	history_job '.metric = "size" | .benchmarks[0] |= {name, build: "cc -x c -o program \"$BISECT_PREFIX/CODE\""} |
		.thresholds = {function: "500%", benchmark: "500%"}' >job.json
	sed -i 's/x \* 3/x * x + 3 * x/; s/int dropped(void) { return 7; }//' repo/costs/CODE
	history_git diff >edit.diff
	try 0 --patch edit.diff --json
	expect_json out '.hunts[0].benchmarks[0] | .changed_function_count == 2 and
		([.changed_functions[] | [.name, .size_after > 0]] | sort) == [["dropped", false], ["edited", true]]'
	try 0 --patch edit.diff
	expect_text out 'Functions whose code changed'
}

run_tests
