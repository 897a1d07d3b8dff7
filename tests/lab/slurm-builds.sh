#!/bin/bash
# Build commands on a real Slurm.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/slurm.sh
. "$(dirname "$0")/../support/slurm.sh"

# start COMMAND [JQ_FILTER]: writes a job whose component is built by the command.
start() {
	trap slurm_stop EXIT
	slurm_start
	git init -q cc
	git -C cc commit -q --allow-empty -m First
	jq -n --arg build "$1" '{name: "j", metric: "size", builders: {slurm: {partition: "lab"}},
		components: [{name: "cc", repo: "cc", build: $build}],
		benchmarks: [{name: "b", build: "cp $BISECT_PREFIX/* ."}]} | '"${2:-.}" >job.json
}

test_a_build_runs_on_a_node_with_its_variables() {
	start 'echo "$SLURM_JOB_PARTITION $BISECT_COMMIT" >$BISECT_PREFIX/where'
	expect_status 0 bisect doctor job.json --build
	expect_equal "$(cat state/payloads/*/files/where)" "lab $(git -C cc rev-parse HEAD)"
}

test_a_build_gets_the_processors_of_its_node_unless_it_asks_for_fewer() {
	start 'echo $SLURM_CPUS_ON_NODE >>$BISECT_JOB_DIR/processors; touch $BISECT_PREFIX/x'
	expect_status 0 bisect doctor job.json --build
	expect_equal "$(sort -u processors)" 2
	rm processors
	jq '.builders.slurm.options = "--cpus-per-task=1" | .env.AGAIN = ""' job.json >fewer.json
	expect_status 0 bisect doctor fewer.json --build
	expect_equal "$(sort -u processors)" 1
}

test_a_failure_on_a_node_belongs_to_the_commit() {
	start 'echo error: no >&2; exit 3'
	expect_status 2 bisect doctor job.json --build
	expect_text out 'component cc: the build of cc exited with status 3: error: no'
}

test_a_build_on_a_node_keeps_to_its_time_limit() {
	start 'sleep 600' '.time_limits.build = 1'
	expect_status 2 bisect doctor job.json --build
	expect_text out 'component cc: the build of cc ran out of time'
}

test_a_node_that_dies_does_not_make_a_commit_broken() {
	start 'echo $SLURMD_NODENAME >$BISECT_JOB_DIR/node; sleep 600'
	expect_status 2 bisect doctor job.json --build &
	wait_until test -s node
	slurm_kill_node "$(cat node)"
	wait $!
	expect_text out 'build: Slurm did not finish the build'
}

run_tests
