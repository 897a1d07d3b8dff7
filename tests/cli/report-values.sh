#!/bin/bash
# A finding about a score, from the hunt to each way of telling it.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# Sets $culprit, which halves the speed and leaves the samples alone. Fixed dates give the commits
# of tests/fixtures/manifest-2.json again.
make_history() {
	export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
	history_new >/dev/null
	good=$(history_commit 'Start' SPEED=384)
	culprit=$(history_commit 'Copy twice' SPEED=192)
}

expect_halved() {
	expect_json out --arg sha "$culprit" '[.regressions[] | [.status, .first_bad, .metric,
		.function, (.change * 100 | round), .before, .after]] ==
		[["confirmed", $sha, "speed", null, 100, 384, 192]]'
}

test_a_score_is_mailed_reproduced_triaged_and_exported() {
	make_history
	history_job '.benchmarks[0] += {
		run: "grep . [[:lower:]]* | tr : \" \" >OUT && echo $(cat SPEED) MB/s",
		scores: [{name: "speed", pattern: "([0-9]+) MB/s", better: "higher"}]} |
		.mail = {from: "ci@example.org", to: ["list@example.org"], dry_run: true}' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main --json
	expect_halved
	cp state/outbox/*.eml message.eml
	expect_text message.eml 'score speed is 50% lower'

	expect_status 0 bisect triage "$culprit" ack --metric speed
	expect_status 2 bisect triage "$culprit" ack --metric elapsed
	expect_status 0 bisect export values "$culprit"
	expect_text out ',"speed","speed",192,,"higher","false",'
	expect_text out ',"bytes","lower","false",'
	expect_equal "$(sqlite3 state/bisect.db "SELECT DISTINCT value FROM value_runs
		WHERE score = 'speed' AND sha = '$culprit'")" 192.0

	history_commit 'Copy once' SPEED=384 >/dev/null
	history_git diff HEAD^ HEAD >fix.patch
	rm -rf state
	expect_status 0 bisect reproduce "$culprit" --from message.eml --yes --fix fix.patch
	expect_text out 'The fix works'
	expect_text out 'score speed'
}

# The fixture is never edited.
test_a_manifest_of_version_2_still_works() {
	make_history
	expect_status 1 bisect reproduce "$culprit" --json --repo repo --yes \
		--from "$BISECT_SOURCE/tests/fixtures/manifest-2.json"
	expect_halved
}

run_tests
