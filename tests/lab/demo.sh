#!/bin/bash
# The demo, with real sampling.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_the_demo_blames_its_slow_commit_whatever_the_users_git_settings() {
	local culprit state="$PWD/it's state"
	printf '[commit]\ngpgSign = true\n[init]\ndefaultBranch = trunk\n' >gitconfig
	GIT_CONFIG_GLOBAL=$PWD/gitconfig GIT_DIR=$PWD/elsewhere expect_status 0 bisect demo --state "$state"
	[ ! -e elsewhere ] || fail "the demo wrote to GIT_DIR"
	culprit=$(git -C "$state/demo/store" rev-parse ':/Fold the top')
	expect_text out "bisect reproduce ${culprit:0:12}"
	expect_text out 'bisect web --listen'
	expect_status 0 bisect list --json --state "$state"
	expect_json out --arg culprit "$culprit" '[.regressions[] | select(.status == "confirmed") |
		[.first_bad, .function, .code]] == [[$culprit, "checksum", "changed"]]'
	[ "$(sqlite3 "$state/bisect.db" 'SELECT count(DISTINCT point) FROM run')" -ge 8 ] ||
		fail "too few commits were measured for a chart"
}

run_tests
