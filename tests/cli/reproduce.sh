#!/bin/bash
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"
# shellcheck source=tests/support/web.sh
. "$(dirname "$0")/../support/web.sh"

# hunt [JQ_FILTER]: a job in farm/ whose benchmark is built by a script there. Sets $culprit, and
# leaves manifest.json here. The range is the culprit alone, unless $good and $bad say otherwise.
hunt() {
	history_new >/dev/null
	history_pad 1
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_pad 1
	mkdir -p farm
	printf '#!/bin/sh\ncp "$BISECT_PREFIX"/* .\n' >farm/build.sh
	chmod +x farm/build.sh
	history_job '.benchmarks[0].build = "$BISECT_JOB_DIR/build.sh" | '"${1:-.}" >farm/job.json
	expect_status 1 bisect run farm/job.json --good "${good-main~2}" --bad "${bad-main~}"
	cp state/reports/toy/*/manifest.json .
	: >builds.log
	: >runs.log
}

leave_the_farm() {
	mv farm elsewhere
	rm -rf state
}

expect_reproduced() {
	expect_status 1 bisect reproduce "${culprit:0:7}" --json "$@"
	expect_json out --arg sha "$culprit" '.verdict == "present" and
		[.regressions[] | [.status, .function, .first_bad]] == [["confirmed", "parse", $sha]]'
}

test_both_sides_are_built_and_measured_afresh_each_time() {
	good=main~3 bad=main hunt
	expect_reproduced
	expect_equal "$(sort -u builds.log)" "$(history_git rev-parse "$culprit" "$culprit^" | sort)"
	local runs
	runs=$(wc -l <runs.log)
	expect_status 1 bisect reproduce "$culprit"
	expect_text out 'Reproduced: the regression is there.'
	expect_equal "$(wc -l <runs.log)" $((2 * runs))
	expect_status 0 bisect list --json
	expect_json out '.regressions | length == 1'
}

test_a_regression_that_is_not_there_exits_0() {
	hunt '.benchmarks[0].build += " && if [ -n \"$FLAT\" ]; then echo 5000 >parse; fi"'
	expect_status 0 bisect reproduce "$culprit" --env FLAT=1
	expect_text out 'Not reproduced'
}

test_edited_sources_give_way_to_the_manifest_s() {
	hunt
	echo 'echo 5000 >parse' >>farm/build.sh
	expect_reproduced
	expect_text err 'using those of its manifest'
}

test_a_saved_message_is_enough_on_an_empty_state() {
	good=main~3 bad=main hunt '.mail = {from: "ci@example.org", to: ["list@example.org"], dry_run: true}'
	cp state/outbox/*.eml message.eml
	leave_the_farm
	expect_reproduced --from message.eml --yes
	expect_status 0 bisect show "$culprit"
	expect_text out 'parse is 30% slower'
	[ ! -e state/outbox ] || fail 'a reproduction wrote mail'
}

test_a_manifest_reads_the_same_however_it_was_saved() {
	hunt
	leave_the_farm
	{ printf '\xef\xbb\xbf\r\n' && sed 's/$/\r/' manifest.json; } >windows.json
	iconv -t UTF-16 manifest.json >wide.json
	expect_reproduced --yes --from windows.json
	expect_reproduced --yes --from wide.json
	expect_reproduced --yes --from - <manifest.json
}

test_nothing_happens_without_consent() {
	hunt
	leave_the_farm
	expect_status 2 bisect reproduce "$culprit" --from manifest.json </dev/null
	expect_text err '$BISECT_JOB_DIR/build.sh'
	expect_text err '--yes'
	expect_status 2 bisect reproduce "$culprit" --from manifest.json <<<'no'
	[ ! -e state ] || fail 'it wrote before it was allowed to'
	expect_reproduced --from manifest.json <<<'y'
}

test_the_wrong_file_is_refused_with_the_cause() {
	hunt
	head -c 300 manifest.json >short.json
	expect_status 2 bisect reproduce "$culprit" --yes --from short.json
	expect_text err 'cut short'
	expect_status 2 bisect reproduce "$culprit" --yes --from farm/job.json
	expect_text err 'not a manifest'
	expect_status 2 bisect reproduce 00000000 --yes --from manifest.json
	expect_text err "it is about ${culprit:0:12}"
}

test_an_own_clone_and_own_inputs_stand_in_for_the_farm_s() {
	mkdir farm
	echo licensed >farm/INPUT
	hunt '.private = ["INPUT"] |
		.benchmarks[0] += {inputs: ["INPUT"], verify: "grep -q ^lic INPUT"}'
	expect_no_text manifest.json licensed
	leave_the_farm
	mv repo clone
	expect_status 2 bisect reproduce "$culprit" --from manifest.json --yes
	expect_text err --files
	expect_status 2 bisect reproduce "$culprit" --from manifest.json --yes --files elsewhere
	expect_text err '--repo cc=PATH'
	expect_reproduced --from manifest.json --yes --files elsewhere --repo clone
}

test_an_own_board_is_used() {
	hunt
	jq -n --arg here "$PWD" '{boards: [{name: "mine", work_dir: ($here + "/mine"),
		lock: ($here + "/mine.lock"), exec: ["env"]}]}' >site.json
	expect_reproduced --board mine --site site.json
	expect_json out '.hunts[0].boards | length == 1 and (.[0] | startswith("mine"))'
	expect_status 2 bisect reproduce "$culprit" --board yours --site site.json
	expect_text err 'the boards are: mine'
}

test_build_only_leaves_both_sides_and_runs_nothing() {
	hunt
	expect_status 0 bisect reproduce "$culprit" --build-only sides
	expect_equal "$(cat sides/{last-good,first-bad}/{prefix,benchmarks/compile}/parse | xargs)" \
		'5000 5000 6500 6500'
	expect_equal "$(wc -l <runs.log)" 0
	expect_status 2 bisect reproduce "$culprit" --build-only sides
	expect_text err 'in the way'
}

test_a_candidate_fix_is_judged() {
	hunt
	history_git checkout -q -b fixes
	history_commit 'Parse less' parse=6400 >/dev/null
	history_git diff HEAD^ HEAD >weak.patch
	history_git reset -q --hard main
	history_commit 'Parse once' parse=5000 >/dev/null
	expect_status 0 bisect reproduce "$culprit" --fix fixes
	expect_text out 'The fix works:'
	expect_text out '100%'
	expect_status 1 bisect reproduce "$culprit" --fix weak.patch --json
	expect_json out '(.regressions[0].after == 6400) and .without_fix.regressions[0].after == 6500'
	expect_status 2 bisect reproduce "$culprit" --fix missing.patch
	expect_text err 'no such file, nor revision'
}

test_a_partial_fix_is_told_how_much_it_wins_back_and_is_not_blamed() {
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Optimize harder' optimize=93500)
	history_job >job.json
	expect_status 1 bisect run job.json --good good
	echo 57500 >repo/costs/optimize
	history_git diff >most.patch
	expect_status 1 bisect reproduce "$culprit" --fix most.patch
	tr '\n' ' ' <out >line
	expect_text line 'The fix works in part. It wins back 83%'
	expect_text line 'optimize in compile goes from +87% to +15%'
	expect_no_text out CONFIRMED
	expect_no_text out 'Candidate fix'
	echo 99000 >repo/costs/optimize
	history_git diff | expect_status 1 bisect reproduce "$culprit" --fix - --json
	expect_json out '.fix.outcome == "fails" and (.fix.won_back + 0.126 | fabs) < 0.01 and
		(.conclusion | test("makes the loss larger"))'
}

test_a_fix_that_only_moves_the_cost_is_not_said_to_work() {
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Parse with more care' parse=9000)
	history_job >job.json
	expect_status 1 bisect run job.json --good good
	history_commit 'Take the care elsewhere' parse=5000 care=4000 >/dev/null
	expect_status 3 bisect reproduce "$culprit" --fix main --strict --json
	expect_json out '.fix.outcome == "inconclusive" and (.conclusion | test("moved the cost"))'
}

test_a_candidate_fix_is_no_part_of_history() {
	local fix page
	hunt
	history_commit 'Parse less' parse=6400 >/dev/null
	expect_status 1 bisect reproduce "$culprit" --fix main --json
	fix=$(jq -er '.regressions[0].first_bad' out)
	sqlite3 state/bisect.db 'SELECT * FROM function_history; SELECT * FROM benchmark_history' >rows
	bisect export csv >table
	for page in rows table; do
		expect_text "$page" "$culprit"
		expect_no_text "$page" "$fix"
	done
	web_start --quiet
	for page in '' findings 'history?job=toy&benchmark=compile&function=parse'; do
		web_get 200 "$page"
		expect_text body "${culprit:0:7}"
		expect_no_text body "${fix:0:7}"
	done
	web_get 200 api/v1/job/toy
	jq .commits body >commits
	expect_text commits "$culprit"
	expect_no_text commits "$fix"
}

test_a_narrowed_regression_is_reproduced_by_any_candidate() {
	local good hidden
	good=$(history_new)
	hidden=$(history_commit 'Break it' parse=6500 BROKEN=1)
	history_commit 'Mend it' BROKEN=0 >/dev/null
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	expect_status 1 bisect reproduce "$hidden"
	expect_text out 'NARROWED'
	expect_no_text out 'Test Author'
}

# The fixture is never edited. Fixed dates give its commits again.
test_a_manifest_of_version_1_still_works() {
	export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
	git init -q -b main repo
	for cost in 5000 6500; do
		echo "parse $cost" >repo/costs
		culprit=$(history_commit "Make it cost $cost")
	done
	expect_reproduced --from "$BISECT_SOURCE/tests/fixtures/manifest-1.json" --repo repo --yes
}

test_of_two_jobs_the_other_one_is_mentioned_and_can_be_chosen() {
	hunt
	history_job '.name = "second"' >second.json
	expect_status 1 bisect run second.json --good "$culprit^" --bad "$culprit"
	expect_reproduced
	expect_text err 'also found in job'
	expect_reproduced --job second
	expect_json out '.regressions[0].job == "second"'
}

test_a_crash_is_reproduced() {
	local good
	good=$(history_new)
	culprit=$(history_commit 'Crash' CRASH=1)
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	expect_status 1 bisect reproduce "$culprit" --json
	expect_json out '[.regressions[].kind] == ["crashes"]'
}

run_tests
