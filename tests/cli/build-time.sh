#!/bin/bash
# Commits that change how long a small real compiler takes, and not what it writes.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

COMPILE='"$BISECT_PREFIX/tiny" <"$BISECT_JOB_DIR/input" >code'

# commit SUBJECT BUCKETS: fewer buckets make the compiler's symbol table slower.
commit() {
	printf '#define VERSION "%s"\n#define BUCKETS %s\n' "$1" "$2" >repo/config.h
	git -C repo add -A
	git -C repo commit -qm "$1"
	git -C repo rev-parse HEAD
}

begin() {
	git init -q -b main repo
	cp "$BISECT_SOURCE/tests/support/tiny_compiler.c" repo/tiny.c
	seq 6000 | awk '{ print "v" $1 " = v" $1 - 1 " + v" int($1 / 2) " * 3;" }' >input
	git -C repo tag good "$(commit Begin "${1:-4096}")"
}

# job [JQ_FILTER]: the benchmark itself cannot run, so only equal payloads get it through.
job() {
	jq -n --arg build "$COMPILE" '{
		name: "tiny", thresholds: {build_time: "50%"}, budget: {runs: 120},
		components: [{name: "cc", repo: "repo", branch: "main",
			build: "cc -g -include config.h tiny.c -o \"$BISECT_PREFIX/tiny\""}],
		benchmarks: [{name: "sums", build: $build, run: "false"}]}' | jq "${1:-.}" >job.json
}

hunt() {
	expect_status "$1" bisect run job.json --good good --bad main --json
}

test_a_slower_compile_is_named_with_its_function_and_reproduced() {
	local culprit
	need_sampling
	begin
	commit 'Tidy up' 4096 >/dev/null
	culprit=$(commit 'Save memory' 1)
	commit 'Tidy more' 1 >/dev/null
	job
	hunt 1
	expect_json out --arg culprit "$culprit" '.regressions | map(select(.status != "dismissed"))
		| all(.status == "confirmed" and .first_bad == $culprit and .metric == "build_time"
			and .benchmark == "sums" and .change > 0.5 and (.hidden | not))
		and any(.function == "find_symbol") and any(.function == null and .after < 60)'
	expect_json out '.hunts[0].benchmarks[0] | .name == "sums" and .identical'
	expect_status 0 bisect show "$culprit"
	expect_text out 'slower in the build of sums'
	expect_text out 'The build time: +'
	expect_status 1 bisect reproduce "$culprit" --json
	expect_json out '.regressions | any(.status == "confirmed" and .function == null)
		and all(.metric == "build_time")'
}

test_a_harmless_change_names_nobody_and_an_equal_toolchain_costs_nothing() {
	begin
	git -C repo commit -q --allow-empty -m 'Change nothing'
	job
	hunt 0
	expect_json out '.verdict == "clear" and .hunts[0].runs == 0'
	commit 'Tidy up' 4096 >/dev/null
	hunt 0
	expect_json out '.hunts[0].benchmarks[1] | .name == "sums/build-time" and .pairs > 0'
}

test_without_a_threshold_build_time_is_stored_and_not_judged() {
	begin
	commit 'Save memory' 1 >/dev/null
	job 'del(.thresholds) | .benchmarks[0].build += " && sleep 0.1"'
	hunt 0
	expect_json out '.hunts[0] | .runs == 0 and (.benchmarks | length) == 1'
	expect_equal "$(sqlite3 state/bisect.db \
		"SELECT count(*) FROM build_history WHERE benchmark = 'sums' AND build_time >= 0.1")" 2
}

test_a_build_that_keeps_its_work_elsewhere_is_an_error_and_no_all_clear() {
	begin 1
	commit 'Tidy up' 1 >/dev/null
	job '.env.KEPT = env.PWD + "/kept" | .benchmarks[0].build |= "cp \"$KEPT\" code || {
		for i in 1 2 3 4 5 6 7 8 9 10; do \(.); done; cp code \"$KEPT\"; }"'
	hunt 2
	expect_text out 'a cache or a tree outside its folder'
}

test_where_sampling_is_forbidden_a_build_is_judged_by_its_seconds() {
	local src=$BISECT_SOURCE/src culprit
	cc -std=c11 -D_GNU_SOURCE -I"$src" -o bisect-agent -Wl,--wrap=syscall,--wrap=open \
		"$src"/{agent,elf,wire}/*.c "$BISECT_SOURCE/tests/support/pretend_kernel.c"
	export BISECT_AGENTS=$PWD PRETEND_KERNEL=paranoid
	begin
	culprit=$(commit 'Save memory' 1)
	# This build fails unless it starts in an empty folder; in the timed ones ccache is off.
	job '.benchmarks[0].build |= "mkdir once && echo ${CCACHE_DISABLE:-0} >>\"$SEEN\" && " + .
		| .env.SEEN = env.PWD + "/seen"'
	CCACHE_DISABLE='' hunt 1
	expect_json out --arg culprit "$culprit" '.regressions | length == 1 and (.[0]
		| .status == "confirmed" and .first_bad == $culprit and .metric == "build_time"
			and .function == null)'
	expect_equal "$(grep -c 1 seen)" "$(jq '.hunts[0].runs' out)"
}

run_tests
