#!/bin/bash
# Boards behind a real sshd.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/sshd.sh
. "$BISECT_SOURCE/tests/support/sshd.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"

start_board() {
	trap sshd_stop EXIT
	sshd_start
	jq -n --arg here "$PWD" '{boards: [{name: "far", ssh: "lab", work_dir: "\($here)/work dir",
		ssh_options: ["-F", "\($here)/sshd/ssh_config"], lock: "\($here)/lock"}]}' >site.json
	export BISECT_SITE=$PWD/site.json
}

logins() {
	grep -c 'Accepted publickey' sshd/log
}

is_gone() {
	! ps -o stat= -p "$1" | grep -qv Z
}

no_ssh_is_left() {
	! pgrep -f "ssh.* -F $PWD/sshd/ssh_config" >/dev/null && [ "$(sshd_processes "$(cat sshd/pid)" | wc -l)" = 1 ]
}

# Leaves the recorder's id in $recorder, and that of its command in the file "pid".
start_recorder() {
	recorders=$((${recorders:-0} + 1))
	# shellcheck disable=SC2016
	"$BISECT" record --board far -o out.rec -- sh -c 'echo $$ >"$0"; exec sleep 600' "$PWD/pid" \
		2>"record-$recorders.err" &
	recorder=$!
}

record_in_background() {
	need_sampling
	start_recorder
	wait_until test -s pid
}

test_symbols_are_read_on_the_board_and_no_connection_stays() {
	start_board
	expect_status 0 bisect symbols --board far "$BISECT"
	expect_text out board_list_symbols
	test -x "work dir"/bisect-agent-*
	wait_until no_ssh_is_left
}

test_a_whole_hunt_logs_in_once() {
	local good culprit
	start_board
	good=$(history_new)
	history_pad 3
	culprit=$(history_commit 'Slow the parser' parse=6500)
	history_pad 3
	# shellcheck disable=SC2016
	history_job --slurpfile site site.json '.boards = $site[0].boards' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main --json
	expect_json out ".regressions[0] | .status == \"confirmed\" and .first_bad == \"$culprit\""
	expect_equal "$(logins)" 1
	wait_until no_ssh_is_left
}

# --ssh takes only a destination, so the rest comes from ssh's own configuration.
test_a_finding_is_reproduced_on_any_machine_that_ssh_reaches() {
	local culprit
	start_board
	culprit=$(history_slow)
	history_job '.benchmarks[0].run += " && echo $SSH_CONNECTION >>" + (env.PWD + "/peers" | @sh)' >job.json
	expect_status 1 bisect run job.json --good good
	mkdir bin
	printf '#!/bin/sh\nexec %q -F %q "$@"\n' "$(command -v ssh)" "$PWD/sshd/ssh_config" >bin/ssh
	chmod +x bin/ssh
	: >peers
	PATH=$PWD/bin:$PATH expect_status 1 bisect reproduce "$culprit" --ssh lab --json
	expect_json out '.verdict == "present" and (.hunts[0].boards[0] | startswith("lab"))'
	expect_equal "$(cut -d' ' -f1 peers | sort -u)" 127.0.0.1
}

test_sessions_share_one_connection() {
	start_board
	record_in_background
	expect_status 0 bisect symbols --board far "$BISECT"
	expect_equal "$(logins)" 1
	kill -TERM "$recorder"
	wait "$recorder"
	test -s out.rec
	is_gone "$(cat pid)"
}

test_a_shared_connection_through_a_jump_host_outlives_its_first_user() {
	local first
	start_board
	sed 's/^Host lab/Host jump/' sshd/ssh_config >jump_config
	printf 'ProxyJump jump\n%s\n' "$(cat jump_config)" >>sshd/ssh_config
	record_in_background
	first=$recorder
	rm pid
	start_recorder
	wait_until grep -qs 'the board is busy' "record-$recorders.err"
	kill -TERM "$first"
	wait_until test -s pid
	kill -TERM "$recorder"
	wait "$recorder"
	expect_equal "$(logins)" 2
}

test_an_unknown_or_changed_host_key_is_refused() {
	start_board
	ssh-keygen -q -t ed25519 -N '' -f other_key
	for known in '' "$(cut -d' ' -f1 sshd/known_hosts) $(cat other_key.pub)"; do
		echo "$known" >sshd/known_hosts
		expect_status 2 bisect symbols --board far "$BISECT"
		expect_text err 'Host key verification failed'
		expect_text err 'connect once with ssh'
	done
	test ! -e "work dir"
}

test_a_refused_key_is_explained_without_a_prompt() {
	start_board
	: >sshd/user_key.pub
	expect_status 2 bisect symbols --board far "$BISECT"
	expect_text err 'ssh must log in by key'
}

test_a_board_that_goes_down_and_returns_is_used_again() {
	local status=0
	start_board
	record_in_background
	sshd_stop
	wait "$recorder" || status=$?
	expect_equal "$status" 2
	expect_text record-1.err 'board far: the connection was lost'
	wait_until is_gone "$(cat pid)"
	expect_status 2 bisect symbols --board far "$BISECT"
	expect_text err 'board far: cannot connect (ssh exited with status 255)'
	expect_text err 'Connection refused'
	sshd_start
	expect_status 0 bisect symbols --board far "$BISECT"
}

test_a_killed_host_leaves_nothing_running_on_the_board() {
	start_board
	record_in_background
	kill -KILL "$recorder"
	wait_until is_gone "$(cat pid)"
}

run_tests
