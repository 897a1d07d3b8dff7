#!/bin/bash
# What a verdict takes on trust: that builds are what their commits build, and that history is a line.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# A component whose makefile rebuilds only when STAMP has changed, as history_pad makes it.
STALE='.components[0].build = "echo $BISECT_COMMIT >>\"$LOGS/builds.log\" && make && cp out/* \"$BISECT_PREFIX\""'

begin_with_make() {
	history_new >/dev/null
	printf 'out: %s\n\trm -rf out && cp -r costs out\n' "${1:-costs/STAMP}" >repo/Makefile
	echo out >repo/.gitignore
	history_git tag good "$(history_commit 'Add a makefile' STAMP=0)"
	history_job "$STALE" >job.json
}

hunt() {
	expect_status "$1" bisect run job.json --good good --json
}

look() {
	expect_status 0 bisect daemon --once job.json
}

expect_listed() {
	bisect list --json >listed
	expect_findings listed "$@"
	status_shows '.jobs[0] | .behind == 0 and .problem == null'
}

expect_warning() {
	expect_json out "[.hunts[].warnings[]] | any(contains(\"$1\"))"
}

ask() {
	sqlite3 state/bisect.db "$1"
}

test_a_stale_build_does_not_pass_for_clear() {
	begin_with_make
	culprit=$(history_commit 'Parse twice' parse=6500)
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
}

test_a_stale_build_convicts_nobody_and_is_not_trusted_again() {
	begin_with_make
	history_commit 'Say nothing' >/dev/null
	history_commit 'Say nothing' >/dev/null
	history_commit 'Say nothing' >/dev/null
	# The commits before it are built on what it leaves, and so look as slow.
	culprit=$(history_commit 'Parse twice' parse=6500)
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	expect_warning 'an incremental build was stale'
	expect_equal "$(ask 'SELECT count(*) FROM build WHERE NOT is_clean AND NOT is_void')" 0
}

test_the_daemon_checks_an_all_clear_and_then_less_and_less_often() {
	local audits=''
	begin_with_make 'costs/*'
	look
	for _ in 1 2 3 4; do
		history_pad 1
		look
		audits+=$(grep -c "$(history_git rev-parse main)" builds.log)
	done
	expect_equal "$audits" 2121
	expect_listed
}

test_the_daemon_hunts_again_what_it_passed_on_stale_builds() {
	begin_with_make
	look
	history_pad 1
	look
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_commit 'Say nothing' >/dev/null
	look
	expect_listed
	history_pad 1
	look
	expect_text err 'an incremental build was stale'
	expect_listed "confirmed:parse:$culprit"
}

# unlisted_input STEP: that build reads the cost of lex from a file that the job does not list.
unlisted_input() {
	echo 15000 >./lex
	history_job "$STALE | $1"' += " && cp \"$LOGS/lex\" $(test -e Makefile && echo $BISECT_PREFIX || echo .)"' >job.json
}

an_edit_between_looks_blames_nobody() {
	begin_with_make 'costs/*'
	unlisted_input "$1"
	look
	history_pad 1
	look
	echo 20000 >./lex
	history_pad 1
	culprit=$(history_commit 'Parse twice' parse=6500)
	look
	expect_text err 'no longer builds the same'
	expect_listed "confirmed:parse:$culprit"
	expect_equal "$(ask 'SELECT max(clean_only) FROM build_trust')" 0
}

test_an_edit_to_an_unlisted_input_of_a_benchmark_blames_nobody() {
	an_edit_between_looks_blames_nobody '.benchmarks[0].build'
}

test_an_edit_to_an_unlisted_input_of_a_component_blames_nobody() {
	an_edit_between_looks_blames_nobody '.components[0].build'
}

test_an_edit_during_a_hunt_blames_nobody() {
	history_git tag good "$(history_new)"
	history_pad 1
	echo 15000 >./lex
	history_job '.components[0].build += " && cp \"$LOGS/lex\" \"$BISECT_PREFIX\" &&
		echo 20000 >\"$LOGS/lex\""' >job.json
	hunt 0
	expect_findings out
	expect_warning 'no longer builds the same'
}

# It cannot be told from a file that the build writes, until a later build leaves it alone.
test_a_listed_source_that_is_edited_during_a_build_blames_nobody() {
	history_git tag good "$(history_new)"
	history_pad 1
	echo 15000 >./lex
	history_job '.benchmarks[0].build += " && if [ -e STAMP ] && grep -q 15000 \"$LOGS/lex\"; then
		echo 20000 >\"$LOGS/lex\"; fi && cp \"$BISECT_JOB_DIR/lex\" ."' >job.json
	hunt 2
	expect_text err 'lex has changed since the job was loaded'
	expect_equal "$(ask 'SELECT count(*) FROM finding')" 0
}

test_a_build_that_is_slow_by_chance_convicts_nobody() {
	history_git tag good "$(history_new)"
	history_pad 1
	# Only the second build is slow, and no two are alike.
	history_job '.components[0].build += " && n=$(wc -l <\"$LOGS/builds.log\") &&
		echo $n >\"$BISECT_PREFIX/SERIAL\" && echo $((n == 2 ? 6500 : 5000)) >\"$BISECT_PREFIX/parse\""' >job.json
	hunt 0
	expect_findings out
	expect_warning 'not reproducible'
}

test_a_culprit_is_named_if_it_shows_on_each_of_several_unequal_builds() {
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_job '.benchmarks[0].build += " && echo $$ >>\"$LOGS/pids\" && cp \"$LOGS/pids\" PIDS"' >job.json
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	expect_equal "$(grep -c "$culprit" builds.log)" 4
	expect_json out ".hunts[0].builds == 8 and .hunts[0].runs == $(wc -l <runs.log)"
}

test_a_finding_that_moves_with_each_new_build_stays_inconclusive() {
	history_git tag good "$(history_new)"
	history_pad 2
	# The commit in the middle is fast only the first time that it is built.
	history_job '.components[0].build += " && n=$(grep -c $BISECT_COMMIT \"$LOGS/builds.log\") &&
		wc -l <\"$LOGS/builds.log\" >\"$BISECT_PREFIX/SERIAL\" && stamp=$(cat costs/STAMP || echo 0) &&
		echo $((stamp == 2 || (stamp == 1 && n > 1) ? 6500 : 5000)) >\"$BISECT_PREFIX/parse\""' >job.json
	bisect run job.json --good good --json >out || true
	expect_findings out "inconclusive:parse:$(history_git rev-parse main^)"
}

test_a_build_that_fails_by_chance_in_the_audit_costs_no_culprit() {
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_job '.components[0].build += " && [ $(wc -l <\"$LOGS/builds.log\") != 3 ]"' >job.json
	hunt 1
	expect_findings out "confirmed:parse:$culprit"
	expect_json out ".hunts[0].builds == $(wc -l <builds.log) and .hunts[0].warnings == []"
}

test_builds_that_are_clean_and_new_cost_one_more() {
	culprit=$(history_slow)
	history_job >job.json
	hunt 1
	expect_equal "$(sort builds.log | uniq -d | wc -l)" 1
	expect_json out ".hunts[0].builds == $(wc -l <builds.log) and .hunts[0].warnings == []"
}

test_every_branch_of_an_octopus_merge_is_searched() {
	history_git tag good "$(history_new)"
	history_git checkout -q -b one
	history_commit 'Tidy up' ONE=1 >/dev/null
	first=$(history_commit 'Parse twice' parse=6500)
	history_git checkout -q -b two main
	second=$(history_commit 'Lex twice' lex=19000)
	history_commit 'Tidy up' TWO=1 >/dev/null
	history_git checkout -q main
	history_pad 1
	history_git merge -q one two -m 'Merge both' >/dev/null
	history_job >job.json
	hunt 1
	expect_findings out "confirmed:parse:$first" "confirmed:lex:$second"
}

# reverted_then_slow COMMAND...: the command commits the revert that is staged.
reverted_then_slow() {
	history_git tag good "$(history_new)"
	undone=$(history_commit 'Parse twice' parse=6500)
	history_pad 3
	history_git revert --no-commit "$undone"
	history_git commit -q "$@"
	revert=$(history_git rev-parse HEAD)
	history_pad 1
	stays=$(GIT_AUTHOR_EMAIL=other@example.org history_commit 'Parse thrice' parse=6600)
	history_job '.mail = {from: "ci@example.org", to: "list@example.org", authors: true, dry_run: true}' >job.json
	hunt 1
	expect_equal "$(ask "SELECT reverts FROM revision WHERE sha = '$revert'")" "$undone"
	expect_equal "$(ask "SELECT first_bad, triage, fixed_by_commit FROM finding
		WHERE status = 'confirmed' ORDER BY triage")" "$undone|fixed|$revert"$'\n'"$stays|open|"
	expect_equal "$(ask 'SELECT DISTINCT recipient FROM delivery WHERE to_author')" other@example.org
}

test_a_reverted_culprit_is_told_as_fixed_and_its_author_is_spared() {
	reverted_then_slow --no-edit
}

test_a_revert_is_known_by_its_patch_too() {
	reverted_then_slow -m 'Go back'
}

run_tests
