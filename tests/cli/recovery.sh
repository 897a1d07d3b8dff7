#!/bin/bash
# A fix is searched for, and closes what it wins back. A culprit is the same after a rebase.
# shellcheck disable=SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"
# shellcheck source=tests/support/following.sh
. "$(dirname "$0")/../support/following.sh"

# expect_triage CULPRIT STATE [FIX]
expect_triage() {
	bisect list --real --json >listed
	expect_json listed --arg culprit "$1" --arg state "$2" --arg fix "${3-}" '[.regressions[] |
		select(.first_bad == $culprit) | [.triage, .fixed_by // ""]] == [[$state, $fix]]'
}

# slow SUBJECT FUNCTION=SAMPLES: sets $culprit, and has it reported.
slow() {
	culprit=$(history_commit "$@")
	pass
}

test_the_fix_is_credited_and_not_the_tip() {
	watch
	slow 'Parse with more care' parse=6500
	history_pad 2
	fix=$(history_commit 'Parse quickly again' parse=5001)
	history_pad 2
	pass
	expect_triage "$culprit" fixed "$fix"
	expect_all_judged
	expect_equal "$(sqlite3 state/bisect.db "SELECT first_bad FROM hunt
		JOIN finding ON finding.id = parent")" "$culprit"
}

test_a_fix_is_found_within_the_branch_that_brought_it() {
	watch
	slow 'Parse with more care' parse=6500
	history_git checkout -q -b topic
	history_commit 'Prepare' TOPIC=1 >/dev/null
	fix=$(history_commit 'Parse quickly again' parse=5000)
	history_commit 'Finish' TOPIC=2 >/dev/null
	history_git checkout -q main
	history_pad 1
	history_git merge -q --no-edit topic
	pass
	expect_triage "$culprit" fixed "$fix"
}

test_half_a_fix_is_told_as_that_and_the_other_half_closes_it() {
	watch
	slow 'Lex with more care' lex=30000
	history_commit 'Lex somewhat faster' lex=22500 >/dev/null
	pass
	expect_triage "$culprit" open
	expect_equal "$(sqlite3 state/bisect.db 'SELECT round(won_back, 2) FROM recovery')" 0.5
	expect_equal "$(messages_to author@example.org)" 2
	fix=$(history_commit 'Lex quickly again' lex=15000)
	pass
	expect_triage "$culprit" fixed "$fix"
}

test_of_two_culprits_in_a_function_only_the_one_that_is_undone_is_closed() {
	watch
	slow 'First' lex=19500
	first=$culprit
	slow 'Second' lex=25350
	second=$culprit
	slow 'Third' lex=45630
	revert=$(history_commit "$(printf 'Undo\n\nThis reverts commit %s.' "$first")" lex=35100)
	pass
	fix=$(history_commit 'Win back 30%' lex=27000)
	pass
	expect_triage "$first" fixed "$revert"
	expect_triage "$second" fixed "$fix"
	expect_triage "$culprit" open
}

test_a_regression_that_a_fix_offsets_is_found() {
	watch
	slow 'Lex with more care' lex=30000
	fix=$(history_commit 'Lex quickly again' lex=15001)
	next=$(history_commit 'Lex Unicode' lex=20000)
	pass
	expect_triage "$culprit" fixed "$fix"
	expect_triage "$next" open

	history_git revert --no-edit "$next" >/dev/null
	last=$(history_commit 'Lex Unicode in another way' lex=20001)
	pass
	expect_triage "$next" fixed "$(history_git rev-parse main~)"
	expect_triage "$last" open
}

test_a_culprit_that_is_found_late_is_closed_by_a_fix_that_was_judged_first() {
	history_new >/dev/null
	culprit=$(history_commit 'Parse with more care' parse=6500)
	fix=$(history_commit 'Parse quickly again' parse=5000)
	job '.watch = {backfill: 2, every: 1}'
	pass
	expect_triage "$culprit" fixed "$fix"
	expect_all_judged
}

test_the_fix_of_a_crash_is_credited_and_what_the_crash_hid_is_judged() {
	watch
	crash=$(history_commit Crash CRASH=1)
	pass
	expect_unjudged compile "$(history_git rev-parse main~)" "$crash" "crashes since ${crash:0:12}"
	history_commit 'Parse with more care' parse=6500 >/dev/null
	fix=$(history_commit 'Stop crashing' CRASH=0)
	history_pad 1
	pass
	expect_triage "$crash" fixed "$fix"
	expect_listed "confirmed:null:$crash" "narrowed:parse:$fix"
	expect_all_judged
}

test_a_rebased_culprit_is_the_same_finding_and_a_dropped_fix_is_taken_back() {
	watch
	slow 'Parse with more care' parse=6500
	bisect triage "$culprit" acknowledged
	history_git reset -q --hard main~
	history_pad 1
	history_git cherry-pick --no-commit "$culprit"
	copy=$(history_commit 'Parse carefully')
	pass
	expect_listed "confirmed:parse:$copy"
	expect_triage "$copy" acknowledged
	expect_equal "$(messages_to author@example.org)" 1
	expect_status 0 bisect show "$culprit"

	fix=$(history_commit 'Parse quickly again' parse=5000)
	pass
	expect_triage "$copy" fixed "$fix"
	history_git reset -q --hard main~
	pass
	expect_triage "$copy" open
}

test_a_cherry_pick_is_told_once_but_a_patch_that_lands_again_is_news() {
	watch
	history_git branch stable
	jq '.name = "stable" | .components[0].branch = "stable"' job.json >stable.json
	bisect daemon --once stable.json
	slow 'Parse with more care' parse=6500
	history_git checkout -q stable
	history_git cherry-pick -x "$culprit" >/dev/null
	history_git checkout -q main
	bisect daemon --once stable.json
	expect_listed "confirmed:parse:$culprit" "confirmed:parse:$(history_git rev-parse stable)"
	expect_equal "$(messages_to author@example.org)" 1

	history_git revert --no-edit "$culprit" >/dev/null
	pass
	slow 'Parse with more care' parse=6500
	expect_equal "$(messages_to author@example.org "${culprit:0:12}")" 1
}

test_a_search_for_a_fix_that_the_budget_leaves_open_is_owed() {
	watch
	slow 'Parse with more care' parse=6500
	history_pad 5
	fix=$(history_commit 'Parse quickly again' parse=5001)
	history_pad 4
	job '.budget = {builds: 3}'
	pass
	expect_unjudged compile "$culprit" "$(history_git rev-parse main)" 'budget ran out'
	job
	pass
	expect_triage "$culprit" fixed "$fix"
	expect_all_judged
}

test_a_regression_that_a_merged_fix_offsets_is_found() {
	watch
	slow 'Lex with more care' lex=30000
	history_git checkout -q -b topic
	fix=$(history_commit 'Lex quickly again' lex=15000)
	history_commit 'Finish' TOPIC=1 >/dev/null
	history_git checkout -q main
	history_pad 1
	history_git merge -q --no-edit topic
	next=$(history_commit 'Lex Unicode' lex=20000)
	pass
	expect_triage "$culprit" fixed "$fix"
	expect_triage "$next" open
	expect_all_judged
}

test_a_rebased_fix_is_told_once() {
	watch
	slow 'Parse with more care' parse=6500
	history_commit 'Parse quickly again' parse=5000 >/dev/null
	pass
	history_git reset -q --hard main~
	history_pad 1
	copy=$(history_commit 'Parse quickly again' parse=5000)
	pass
	expect_triage "$culprit" fixed "$copy"
	expect_equal "$(messages_to author@example.org)" 2
}

test_a_crash_that_backfill_finds_is_not_owed_once_it_is_seen_to_be_gone() {
	history_new >/dev/null
	crash=$(history_commit Crash CRASH=1)
	history_commit 'Stop crashing' CRASH=0 >/dev/null
	history_pad 1
	job '.watch = {backfill: 3, every: 1}'
	pass
	history_pad 1
	pass
	expect_triage "$crash" fixed
	expect_all_judged
}

# shellcheck disable=SC2016
test_a_small_fix_of_a_score_is_found_and_the_mail_names_the_score() {
	history_new >/dev/null
	history_commit 'Print a score' SPEED=100 >/dev/null
	job '.thresholds.score = "30%" | .benchmarks[0] |= (.run += " && echo $(cat SPEED) MB/s" |
		.scores = [{name: "speed", pattern: "([0-9.]+) MB/s", better: "higher"}])'
	pass
	slow 'Halve it' SPEED=50
	small=$(history_commit 'Win a little back' SPEED=63)
	history_pad 1
	fix=$(history_commit 'Win the rest back' SPEED=100)
	pass
	expect_equal "$(sqlite3 state/bisect.db 'SELECT sha FROM recovery' | sort)" \
		"$(printf '%s\n' "$small" "$fix" | sort)"
	grep -rh -A3 'These are gone' state/outbox >told
	expect_text told 'toy: compile, score speed'
}

test_a_revert_that_leaves_a_regression_is_a_partial_fix() {
	watch
	slow 'Lex with more care' lex=30000
	history_commit "$(printf 'Undo some\n\nThis reverts commit %s in part.' "$culprit")" \
		lex=18750 >/dev/null
	pass
	expect_triage "$culprit" open
	expect_equal "$(sqlite3 state/bisect.db 'SELECT round(won_back, 2) FROM recovery')" 0.75
}

test_a_revert_that_does_not_say_so_is_known_by_its_patch() {
	watch
	slow 'Lex with more care' lex=19500
	first=$culprit
	slow 'Emit with more care' emit=39000
	undo=$(history_commit 'Lex as before' lex=15000)
	next=$(history_commit 'Lex Unicode' lex=19501)
	pass
	expect_triage "$first" fixed "$undo"
	expect_triage "$next" open
}

test_a_culprit_of_another_branch_is_not_fixed_by_this_one() {
	watch
	history_git checkout -q -b topic
	culprit=$(history_commit 'Parse with more care' parse=6500)
	crash=$(history_commit Crash CRASH=1)
	history_git checkout -q main
	expect_status 1 bisect run job.json --good main --bad "$culprit"
	expect_status 1 bisect run job.json --good "$culprit" --bad topic
	GIT_COMMITTER_DATE="$(($(date +%s) + 60)) +0000" history_commit 'Lex' STAMP=1 >/dev/null
	pass
	GIT_COMMITTER_DATE="$(($(date +%s) + 70)) +0000" history_commit 'Parse less' parse=3500 >/dev/null
	pass
	expect_triage "$culprit" open
	expect_triage "$crash" open
	bisect show "$culprit" >shown
	expect_text shown "not in the job's branch"

	history_git merge -q --no-edit -X theirs "$culprit"
	pass
	bisect show "$culprit" >shown
	expect_no_text shown "not in the job's branch"
}

run_tests
