#!/bin/bash
# The jobs under jobs/, on the virtual board. SPEC and the toolchains are stand-ins.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
. "$BISECT_SOURCE/tests/support/board.sh"
. "$BISECT_SOURCE/tests/lab/stand-ins/make.sh"

copy_jobs() {
	cp -R "$BISECT_SOURCE/jobs" .
	chmod -R u+w jobs
	rm -f jobs/cpu2006 jobs/cpu2017
}

# expect_blame COMPONENT COMMIT FUNCTION
expect_blame() {
	expect_json out --arg component "$1" --arg commit "$2" --arg function "$3" \
		'[.regressions[] | select(.status == "confirmed")] | any(.function == $function) and
		 all(.component == $component and .first_bad == $commit)'
}

test_the_suite_gives_its_expected_output_with_both_compilers() {
	local job settings
	command -v qemu-aarch64 >/dev/null || skip "qemu-user is not installed"
	for job in suite-gcc suite-clang; do
		mapfile -t settings < <(jq -r '.env | to_entries[] | "\(.key)=\(.value)"' \
			"$BISECT_SOURCE"/jobs/{suite-gcc,"$job"}.json)
		make -s -B -f "$BISECT_SOURCE/jobs/suite/Makefile" "${settings[@]}" RUN=qemu-aarch64 check
	done
}

test_both_jobs_of_the_suite_find_a_regression_in_it() {
	local job
	copy_jobs
	# A smaller input, since the board is emulated.
	sed -i '1s/.*/200000/' jobs/suite/data/pack.in
	cc -O1 jobs/suite/pack.c -o pack
	./pack jobs/suite/data/pack.in >jobs/suite/data/pack.expected
	git init -q
	git add jobs
	git commit -q -m 'Start'
	sed -i 's/uint32_t length = 0;/volatile &/' jobs/suite/pack.c
	git commit -q -a -m 'Slow down'
	board_start
	for job in suite-gcc suite-clang; do
		jq -n --arg job "$job" '{extends: ($job + ".json"), experiments: {on_demand: true}}' >jobs/local.json
		expect_status 1 bisect run jobs/local.json --good HEAD~1 --bad HEAD --benchmark pack --json
		expect_blame suite "$(git rev-parse HEAD)" find_match
	done
}

# The jobs, with stand-ins for SPEC and for the repositories that they name.
make_stand_ins() {
	copy_jobs
	sed -i -E 's|"name": ("([a-z]+)"), "repo": "https:[^"]*"|"name": \1, "repo": "../\2"|' jobs/*.json
	make_repository binutils master
	make_repository glibc master
	make_repository gcc master
	make_repository llvm main
	make_spec cpu2006
	make_spec cpu2017
}

# run_spec JOB BENCHMARK GOOD STATUS: from that commit of the job's compiler to its last.
run_spec() {
	local compiler=${1%%-*}
	jq -n --arg job "$1" '{extends: ($job + ".json"), benchmark_defaults: {period: 10007},
		experiments: {on_demand: true}}' \
		>jobs/local.json
	expect_status "$4" bisect run jobs/local.json --good "$compiler=$3" --bad "$compiler=HEAD" \
		--benchmark "$2" --json
	[ "$4" != 0 ] || expect_json out '.verdict == "clear"'
}

# hunt_in_spec JOB...: each on its first benchmark, with a culprit in the compiler.
hunt_in_spec() {
	local job
	for job; do
		run_spec "$job" "$(jq -r '.benchmarks[0].name' "jobs/gcc-$(cut -d - -f 2 <<<"$job")-speed.json")" \
			HEAD~2 1
		expect_blame "${job%%-*}" "$(git -C "${job%%-*}" rev-parse HEAD~1)" draw
		expect_json out '[.hunts[].warnings[]?] == []'
	done
}

test_spec_jobs_for_speed_blame_the_compiler() {
	make_stand_ins
	board_start
	# The other two pairings of compiler and suite are hunted for size, which needs no board.
	hunt_in_spec gcc-cpu2017-speed llvm-cpu2006-speed
	! grep -r "$PWD/site.json" state/payloads || fail "the environment got into a payload"
	tar -tf "$(find state/artifacts -name '*.tar.gz' -print -quit)" >artifacts
	expect_text artifacts program.s
}

test_spec_jobs_for_size_blame_the_compiler_without_a_board() {
	make_stand_ins
	hunt_in_spec {gcc,llvm}-cpu{2006,2017}-size
	run_spec gcc-cpu2017-size 523.xalancbmk_r HEAD~1 0
	! grep -l 'once more, from a clean tree' -r state/logs || fail "an incremental build failed"
	# All the jobs share their builds of what none of them varies.
	expect_equal "$(find state/logs/{binutils,glibc} -name '*.log' | wc -l)" 2
}

test_the_suite_follows_the_gnu_toolchain() {
	make_stand_ins
	echo -funroll-all-loops >gcc/flags
	git -C gcc commit -q -a -m 'Unroll everything'
	echo '{"extends": "gcc-suite.json", "metric": "size", "boards": [{"name": "here"}],
		"thresholds": {"hot": "0.005%"}, "experiments": {"on_demand": true}}' >jobs/local.json
	expect_status 1 bisect run jobs/local.json --good gcc=HEAD~1 --bad gcc=HEAD --benchmark heat --json
	expect_blame gcc "$(git -C gcc rev-parse HEAD)" dot
}

test_a_flag_that_a_commit_begins_to_accept_is_no_regression() {
	make_stand_ins
	git -C llvm reset -q --hard HEAD~2
	touch llvm/modern
	git -C llvm add modern
	git -C llvm commit -q -m 'Add -fwrapv-pointer, and be strict about old code'
	run_spec llvm-cpu2006-size 445.gobmk HEAD~1 0
	run_spec llvm-cpu2006-size 483.xalancbmk HEAD~1 0
	run_spec llvm-cpu2017-size 523.xalancbmk_r HEAD~1 0
}

run_tests
