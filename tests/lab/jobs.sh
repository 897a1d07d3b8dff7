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
			"$BISECT_SOURCE/jobs/$job.json")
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
		expect_status 1 bisect run "jobs/$job.json" --good HEAD~1 --bad HEAD --json
		expect_blame suite "$(git rev-parse HEAD)" find_match
	done
}

# hunt_in_spec JOB...: each on its first benchmark, with a culprit in the compiler.
hunt_in_spec() {
	local job compiler name branch
	for job; do
		compiler=${job%%-*}
		make_spec "jobs/$job.json" "$(cut -d - -f 2 <<<"$job")"
		while read -r name branch; do
			[ -d "$name" ] || make_repository "$name" "$branch"
		done < <(jq -r '.components[] | "\(.name) \(.branch)"' "jobs/$job.json")
		jq '.components[] |= (.repo = "../" + .name) | .benchmarks[].period = 10007' \
			"jobs/$job.json" >jobs/local.json
		expect_status 1 bisect run jobs/local.json --good "$compiler=HEAD~2" \
			--bad "$compiler=HEAD" --benchmark "$(jq -r '.benchmarks[0].name' jobs/local.json)" --json
		expect_blame "$compiler" "$(git -C "$compiler" rev-parse HEAD~1)" draw
	done
}

test_spec_jobs_for_speed_blame_the_compiler() {
	copy_jobs
	board_start
	hunt_in_spec {gcc,llvm}-cpu{2006,2017}-speed
	! grep -r "$PWD/site.json" state/payloads || fail "the environment got into a payload"
	tar -tf "$(find state/artifacts -name '*.tar.gz' -print -quit)" >artifacts
	expect_text artifacts program.s
}

test_spec_jobs_for_size_blame_the_compiler_without_a_board() {
	copy_jobs
	hunt_in_spec {gcc,llvm}-cpu{2006,2017}-size
}

run_tests
