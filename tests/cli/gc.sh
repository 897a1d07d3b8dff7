#!/bin/bash
# What `bisect gc` and the engine remove from the state folder, and what they never do.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

with_artifacts='.benchmarks[0] += {artifacts: "*.s", build: (.benchmarks[0].build + "; echo >x.s")}'

hunt() {
	expect_status 1 bisect run job.json --good good --bad main --json
	expect_findings out "confirmed:parse:$culprit"
}

finish_a_hunt() {
	culprit=$(history_slow)
	history_job "$with_artifacts" >job.json
	hunt
	grow_old
}

grow_old() {
	find state/{payloads,artifacts,logs,profiles,prefixes} -exec touch -h -d '2 days ago' {} + \
		2>/dev/null || true
}

items() {
	(cd state && find payloads/*/code.json artifacts logs profiles -type f 2>/dev/null | sort) || true
}

query() {
	sqlite3 state/bisect.db "$1"
}

test_nothing_goes_within_the_limit() {
	finish_a_hunt
	items >before
	expect_status 0 bisect gc --json
	expect_json out '.removed == 0 and .kept_bytes > .needed_bytes and .limit == 20 * pow(2; 30)'
	expect_equal "$(items)" "$(cat before)"
}

test_an_open_finding_keeps_what_it_needs_until_it_is_closed() {
	finish_a_hunt
	bisect show "$culprit" >report
	expect_status 0 bisect gc --limit 0 --json
	expect_json out '.removed > 0 and .kept_bytes == .needed_bytes'
	query "SELECT 'payloads/' || identity || '/files', log, artifacts, component_logs ->> 0
		FROM finding JOIN build ON point IN (good_point, bad_point)
		JOIN payload ON payload.id = payload;
		SELECT recording FROM finding_pair JOIN pair ON pair.id = pair
		JOIN run ON run.id IN (run_a, run_b)" | tr '|' '\n' >needed
	[ "$(wc -l <needed)" -ge 10 ] || fail "too little is needed: $(cat needed)"
	(cd state && xargs ls -d >/dev/null) <needed
	expect_equal "$(bisect show "$culprit")" "$(cat report)"

	bisect triage "$culprit" acknowledged >/dev/null
	expect_status 0 bisect gc --limit 0 --json
	expect_json out '.removed == 0'

	bisect triage "$culprit" fixed >/dev/null
	expect_status 0 bisect gc --limit 0
	expect_equal "$(items)" ''
	expect_status 0 bisect show "$culprit"
	expect_text out 'Parse with more care'
	tar -tzf state/reports/*/*/compile-first-bad.tar.gz | grep -q x.s
	expect_status 2 bisect export folded "$culprit"
	expect_text err keep_limit
	expect_status 1 bisect reproduce "$culprit"
}

test_a_dry_run_tells_what_the_real_one_frees() {
	finish_a_hunt
	find state -path state/work -prune -o ! -name '*.lock' -print | sort >before
	bisect gc --all --dry-run --json >planned
	expect_equal "$(find state -path state/work -prune -o ! -name '*.lock' -print | sort)" "$(cat before)"
	expect_status 0 bisect gc --all --json
	expect_equal "$(jq 'del(.dry_run)' out)" "$(jq 'del(.dry_run)' planned)"
	expect_json out 'all(.folders[]; .removed > 0) and (.folders | length) == 6'
	expect_equal "$(find state/prefixes state/builders/0 -mindepth 1)" ''
	history_pad 1
	hunt
}

test_the_files_used_longest_ago_go_first() {
	local age
	mkdir -p state/profiles/00
	for age in 1 2 3 4; do
		head -c 1M /dev/urandom >"state/profiles/00/$age.rec"
		touch -d "$age days ago" "state/profiles/00/$age.rec"
	done
	expect_status 0 bisect gc --limit 2.5M
	expect_equal "$(cd state/profiles/00 && echo *)" '1.rec 2.rec'
	expect_text out '2.0 MiB'
}

test_new_files_and_imported_profiles_stay() {
	culprit=$(history_slow)
	history_job >job.json
	echo 'parse 10' >stacks
	bisect import stacks --job job.json --benchmark compile --commit main >/dev/null
	grow_old
	mkdir -p state/logs/cc
	echo building >state/logs/cc/new.log
	expect_status 0 bisect gc --limit 1 --json
	expect_json out '.removed == 0'
	expect_text err 'more than the limit is in use'
}

test_links_are_removed_and_not_followed() {
	mkdir -p outside state/logs state/payloads/old
	echo precious >outside/file
	ln -s "$PWD/outside" state/logs/cc
	ln -s "$PWD/outside" state/payloads/old/files
	touch -d '2 days ago' outside/file
	grow_old
	expect_status 0 bisect gc --all
	[ ! -e state/payloads/old ] || fail "the payload is still there"
	expect_text outside/file precious
}

test_a_hunt_in_progress_loses_nothing() {
	culprit=$(history_slow)
	history_job "$history_hold .benchmarks[0].run |= hold" >job.json
	touch hold
	"$BISECT" run job.json --good good --bad main --json >found 2>log &
	trap 'rm -f hold' EXIT
	wait_until test -e held
	grow_old
	items >before
	expect_status 0 bisect gc --all
	expect_equal "$(items)" "$(cat before)"
	rm hold
	while ! is_gone $!; do
		bisect gc --all >/dev/null
		sleep 0.1
	done
	expect_findings found "confirmed:parse:$culprit"
}

test_a_build_that_a_hunt_takes_up_again_counts_as_new() {
	finish_a_hunt
	history_pad 1
	hunt
	expect_equal "$(sqlite3 state/bisect.db "SELECT count(*) FROM build
		JOIN point ON point.id = point WHERE sha = '$culprit'")" 1
	bisect triage "$culprit" invalid >/dev/null
	expect_status 0 bisect gc --limit 0
	[ -d "state/payloads/$(query "SELECT identity FROM payload JOIN build ON payload = payload.id
		JOIN point ON point.id = point WHERE sha = '$culprit'")" ] || fail "it was removed"
}

test_a_full_disk_can_be_freed() {
	unshare --map-root-user --mount mount -t tmpfs none . 2>/dev/null || skip "cannot mount"
	finish_a_hunt
	mkdir small
	# shellcheck disable=SC2016
	expect_status 0 unshare --map-root-user --mount sh -ec '
		mount -t tmpfs -o size=8M none small
		cp -a state/. small
		! cat /dev/zero >small/filler
		"$1" gc --state small --limit 0 --json' sh "$BISECT"
	expect_json out '.removed > 0'
}

test_a_build_whose_artifacts_are_gone_is_made_again() {
	finish_a_hunt
	rm -r state/artifacts state/reports
	history_pad 1
	hunt
	ls state/reports/*/*/compile-first-bad.tar.gz >/dev/null
}

test_the_daemon_keeps_to_the_limit_by_itself() {
	history_new >/dev/null
	history_job '.keep_limit = 1' >job.json
	bisect daemon --once job.json
	for _ in 1 2; do
		history_pad 1
		bisect daemon --once job.json
	done
	grow_old
	touch -d '2 days ago' "$(mktemp -p "$(dirname "$(find state/profiles -type f | head -n 1)")")"
	query 'UPDATE sweep SET swept_at = swept_at - 3600'
	expect_status 0 bisect daemon --once job.json
	expect_equal "$(cat out err)" ''
	expect_equal "$(find state/profiles -type f)" ''
	expect_equal "$(find state/payloads -name STAMP -exec cat {} +)" 2
	expect_equal "$(find state/payloads -name code.json | wc -l)" 2 # the baseline and the anchor

	query 'UPDATE sweep SET swept_at = 1'
	bisect daemon --once job.json
	expect_equal "$(query 'SELECT swept_at FROM sweep')" 1
}

test_a_limit_that_is_no_size_is_refused() {
	local limit
	for limit in lots -1 1e30 ''; do
		expect_status 2 bisect gc --limit="$limit"
		expect_text err 'is not a size'
	done
	expect_status 2 bisect gc --all --limit 1G
}

run_tests
