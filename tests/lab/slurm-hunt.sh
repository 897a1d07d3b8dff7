#!/bin/bash
# Whole hunts whose builds and runs go through a real two-node Slurm.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
. "$BISECT_SOURCE/tests/support/history.sh"
. "$BISECT_SOURCE/tests/support/slurm.sh"

# Each build and run notes its node in ./build.nodes or ./run.nodes. The fourth of the kind in
# ./stall names its node in ./victim and hangs, once.
start_farm() {
	trap slurm_stop EXIT
	slurm_start
	good=$(history_new)
	history_pad 9
	culprit=$(history_commit 'Slow down' parse=6500)
	history_pad 6
	echo "${1-}" >stall
	cat >note <<-END
		cd '$PWD' && echo "\$SLURMD_NODENAME" >>\$1.nodes
		if grep -qx \$1 stall && [ \$(wc -l <\$1.nodes) -ge 4 ] && mkdir stalled; then
			echo "\$SLURMD_NODENAME" >victim && sleep 600
		fi
		true
	END
	history_job --arg here "$PWD" '.builders = {count: 2, slurm: {partition: "lab"}} |
		.boards = [{name: "farm", slurm: {constraint: "a57"}, connect_timeout: 20,
			work_dir: "\($here)/work-%n", lock: "\($here)/lock-%n"}] |
		.components[0].build |= "sh \($here)/note build && \(.)" |
		.benchmarks[0].run |= "sh \($here)/note run && \(.)"' >job.json
}

hunt() {
	expect_status 1 bisect run job.json --good "$good" --bad main --json
	expect_json out --arg culprit "$culprit" \
		'[.regressions[] | [.status, .first_bad, .function]] == [["confirmed", $culprit, "parse"]]'
	expect_equal "$(sqlite3 state/bisect.db "
		SELECT count(*) FROM build WHERE outcome != 'ok';
		SELECT count(*) FROM run WHERE outcome != 'ok';
		SELECT count(*) FROM pair JOIN run a ON a.id = run_a JOIN run b ON b.id = run_b
		WHERE a.environment ->> 'node' != b.environment ->> 'node'" | xargs)" '0 0 0'
}

# lose_a_node build|run
lose_a_node() {
	start_farm "$1"
	hunt &
	wait_until test -s victim
	slurm_kill_node "$(cat victim)"
	wait $!
	tail -n 1 run.nodes | grep -qvxf victim || fail "the last run was on the dead node"
}

test_a_hunt_builds_and_runs_on_nodes() {
	start_farm
	hunt
	expect_equal "$(sort -u build.nodes run.nodes | xargs)" 'b1 b2'
	! grep -qx '' build.nodes run.nodes || fail "something ran outside Slurm"
	wait_until slurm_is_idle
}

test_a_node_that_dies_during_a_run_does_not_change_the_verdict() {
	lose_a_node run
}

test_a_node_that_dies_during_a_build_does_not_change_the_verdict() {
	lose_a_node build
}

run_tests
