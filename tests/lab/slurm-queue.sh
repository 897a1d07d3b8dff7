#!/bin/bash
# Waiting for a Slurm node.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/slurm.sh
. "$BISECT_SOURCE/tests/support/slurm.sh"

# start_farm [MEMBERS]: the board "farm" has these too.
start_farm() {
	trap slurm_stop EXIT
	slurm_start
	jq -n --arg here "$PWD" "{boards: [{name: \"farm\", slurm: {constraint: \"a57\"},
		work_dir: \"\(\$here)/work-%n\", ${1:-}}]}" >site.json
	export BISECT_SITE=$PWD/site.json
}

has_jobs() {
	[ "$(squeue --noheader --states="$1" | wc -l)" = "$2" ]
}

test_busy_nodes_are_awaited_past_the_connect_timeout() {
	start_farm 'connect_timeout: 3'
	srun --exclusive --nodes=2 sleep 7 &
	wait_until has_jobs running 1
	expect_status 0 bisect symbols --board farm "$BISECT"
	expect_text out board_list_symbols
}

test_the_queue_timeout_ends_the_wait_and_the_job() {
	start_farm 'queue_timeout: 1'
	srun --exclusive --nodes=2 sleep 600 &
	wait_until has_jobs running 1
	expect_status 2 bisect symbols --board farm "$BISECT"
	expect_text err 'Slurm granted no node within "queue_timeout"'
	wait_until has_jobs pending 0
	kill $!
}

test_nodes_that_are_all_down_are_not_awaited() {
	start_farm
	scontrol update nodename=b1,b2 state=drain reason=test
	expect_status 2 bisect symbols --board farm "$BISECT"
	expect_text err 'board farm: all its nodes are down, drained or reserved'
	wait_until has_jobs pending 0
}

test_a_constraint_that_no_node_meets_is_explained() {
	start_farm 'slurm: {constraint: "a99"}'
	expect_status 2 bisect symbols --board farm "$BISECT"
	expect_text err 'lists the features'
}

run_tests
