#!/bin/bash
# Copying and restoring the database, and refusing one that is not ours to change.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

finish_a_hunt() {
	culprit=$(history_slow)
	history_job >job.json
	expect_status 1 bisect run job.json --good good --bad main
}

expect_culprit() {
	bisect list --json >listed
	expect_findings listed "confirmed:parse:$culprit"
}

damage() {
	head -c 40000 /dev/zero | tr '\0' x | dd of="$1" bs=4096 seek=8 conv=notrunc status=none
}

# Leaves copy.db, from the middle of a daemon's hunt that then ends.
back_up_during_a_hunt() {
	history_new >/dev/null
	history_job "$history_hold .benchmarks[0].run |= hold" >job.json
	bisect daemon --once job.json
	history_pad 2
	culprit=$(history_commit 'Parse with more care' parse=6500)
	history_pad 2
	touch hold
	"$BISECT" daemon --once job.json &
	trap 'rm -f hold' EXIT
	wait_until test -e held
	expect_status 0 bisect backup copy.db
	expect_status 2 bisect backup --restore copy.db
	expect_text err 'stop it first'
	rm hold
	while ! is_gone $!; do
		bisect backup --quiet later.db
		expect_equal "$(sqlite3 later.db 'PRAGMA integrity_check' 'PRAGMA foreign_key_check')" ok
	done
	wait $!
	expect_equal "$(echo copy.db*)" copy.db
	expect_equal "$(sqlite3 copy.db 'PRAGMA journal_mode' 'SELECT state FROM hunt' | xargs)" \
		'delete running'
}

test_a_hunt_goes_on_from_a_backup_that_was_made_during_it() {
	back_up_during_a_hunt
	expect_status 0 bisect backup --restore copy.db --json
	expect_equal "$(sqlite3 "$(jq -r .replaced out)" 'SELECT state FROM hunt')" 'done'
	status_shows '.hunts | length == 1'
	bisect daemon --once job.json
	expect_culprit
}

test_a_backup_alone_is_enough_on_a_new_machine() {
	back_up_during_a_hunt
	rm -rf state
	expect_status 0 bisect backup --restore copy.db --json
	expect_json out '.replaced == null'
	bisect daemon --once job.json || bisect daemon --once job.json
	expect_culprit
}

test_a_damaged_database_never_replaces_its_backup_and_can_be_restored() {
	finish_a_hunt
	bisect backup --quiet copy.db
	cp copy.db good.db
	damage state/bisect.db
	expect_status 2 bisect backup copy.db
	cmp copy.db good.db
	expect_equal "$(echo copy.db*)" copy.db
	chmod a-w copy.db
	expect_status 0 bisect backup --restore copy.db
	expect_culprit
	expect_status 1 bisect reproduce "$culprit"
}

test_a_copy_that_does_not_fit_leaves_the_last_one() {
	bisect gc >/dev/null
	bisect backup --quiet copy.db
	cp copy.db good.db
	(
		trap '' XFSZ
		ulimit -f 64
		expect_status 2 bisect backup copy.db
	)
	expect_text err copy.db
	cmp copy.db good.db
	expect_equal "$(echo copy.db*)" copy.db
}

test_what_is_no_backup_is_not_restored() {
	local file
	finish_a_hunt
	bisect backup --quiet damaged.db
	head -c 50000 damaged.db >cut.db
	damage damaged.db
	sqlite3 foreign.db 'CREATE TABLE other (x)'
	: >empty.db
	for file in damaged.db cut.db foreign.db empty.db missing.db job.json repo state/bisect.db; do
		expect_status 2 bisect backup --restore "$file"
		expect_text err "$file"
	done
	expect_equal "$(echo state/bisect.db*)" state/bisect.db
	expect_culprit
}

test_a_backup_goes_only_to_a_plain_file() {
	local file
	expect_status 2 bisect backup copy.db
	expect_text err 'bisect.db: No such file'
	bisect gc >/dev/null
	mkfifo pipe
	for file in state/bisect.db state pipe - missing/copy.db; do
		expect_status 2 bisect backup "$file"
	done
	touch target.db
	ln -s target.db link.db
	chmod 600 state/bisect.db
	bisect backup --quiet link.db
	expect_equal "$(stat -c '%a %F' target.db)" '600 regular file'
}

test_a_database_of_a_newer_version_is_refused_untouched() {
	local command
	finish_a_hunt
	sqlite3 state/bisect.db 'PRAGMA user_version = 1000'
	cp state/bisect.db newer.db
	echo 'parse 10' >stacks
	for command in status list "show $culprit" "triage $culprit fixed" "reproduce $culprit" \
		'run job.json --good good --bad main' 'submit job.json' 'daemon --once job.json' \
		'cancel 1' 'export csv' 'gc --all' 'backup copy.db' 'backup --restore newer.db' \
		'import stacks --job job.json --benchmark compile --commit main'; do
		# shellcheck disable=SC2086
		expect_status 2 bisect $command
		expect_text err 'written by a newer bisect'
		cmp state/bisect.db newer.db
	done
}

run_tests
