#!/bin/bash
# Commands on a job file with a matrix. Sizes are exact, so nothing has to run.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# A compiler, and a library whose commit `culprit` grows it, but only where BIG is defined.
make_job() {
	local n
	git init -q -b main cc
	git -C cc commit -q --allow-empty -m 'The compiler'
	git init -q -b main lib
	for n in {0..5}; do
		cat >lib/lib.c <<-EOF
			volatile int sink = $n;
			int main(void) {
				sink++;
			#if BIG && $n >= 3
				sink *= 3; sink *= 5; sink *= 7; sink *= 9; sink *= 11; sink *= 13;
			#endif
			}
		EOF
		git -C lib add .
		git -C lib commit -q -m "Change $n"
	done
	culprit=$(git -C lib rev-parse main~2)
	jq -n --arg log "$PWD/built" '{name: "j", metric: "size", env: {LOG: $log},
		components: [
			{name: "lib", repo: "lib", incremental: false,
			 build: "echo lib$FLAGS $BISECT_COMMIT >>$LOG; cp lib.c $BISECT_PREFIX"},
			{name: "cc", repo: "cc",
			 build: "echo cc$FLAGS >>$LOG; echo \"exec cc \\\"\\$@\\\"\" >$BISECT_PREFIX/cc"}],
		benchmark_defaults: {build: "sh $BISECT_PREFIX/cc $FLAGS $BISECT_PREFIX/lib.c -o app"},
		benchmarks: [{name: "app"}],
		matrix: {O1: {env: {FLAGS: "-O1 -DBIG"}}, O2: {env: {FLAGS: "-O2 -DBIG"}},
			small: {env: {FLAGS: "-O2"}}}} | .components |= reverse | '"${1:-.}" >job.json
	range=(--good lib=main~5 --bad lib=main)
}

expect_standings() {
	expect_equal "$(jq -r '.regressions[0].matrix | map("\(.job) \(.standing)") | join(", ")' out)" "$1"
}

test_three_jobs_share_their_builds_and_one_report() {
	make_job '.builders.count = 2'
	expect_status 1 bisect run job.json "${range[@]}" --json
	expect_json out --arg sha "$culprit" '(.hunts | length) == 3 and
		(.regressions | map([.job, .first_bad]) | unique) == [["j-O1", $sha], ["j-O2", $sha]]'
	expect_standings 'j-O1 affected, j-O2 affected, j-small unaffected'
	# No member's variables reach a component.
	expect_equal "$(grep -v '^lib ' built | sort -u)" cc
	# Only the checks of the two verdicts may build a commit again.
	[ $(($(grep -c '^lib ' built) - $(grep '^lib ' built | sort -u | wc -l))) -le 2 ] ||
		fail "$(cat built)"
	expect_status 0 bisect show "$culprit"
	grep -q 'Not affected  *j-small$' out || fail "$(cat out)"
}

test_no_builder_is_taken_only_to_wait_for_a_sibling() {
	make_job '.builders.count = 3 | .components[].build += "; while [ -e $LOG.hold ]; do sleep 0.05; done"'
	touch built.hold
	bisect run job.json --good lib=main~1 --bad lib=main >log 2>&1 &
	trap 'rm -f built.hold; wait' EXIT
	wait_until test -s built
	expect_status 0 bisect status --json
	expect_json out '(.hunts | length) == 3 and (.work | length) == 1'
	rm built.hold
	wait $! || fail "$(cat log)"
}

test_a_job_that_has_not_looked_is_not_called_unaffected() {
	make_job
	expect_status 1 bisect run job.json:O2 "${range[@]}" --json
	expect_standings 'j-O1 unjudged, j-O2 affected, j-small unjudged'
	expect_status 0 bisect run job.json:small --good lib=main~2 --bad lib=main
	expect_status 0 bisect submit job.json:O1 "${range[@]}"
	expect_status 0 bisect show "$culprit" --json
	expect_json out '.regressions[0].matrix | map(.reason) ==
		["its hunt has not ended", null, "it has not hunted this commit"]'
}

test_a_job_that_fails_hides_no_other_and_spoils_the_all_clear() {
	make_job '.matrix.O1.env.FLAGS = "-fno-such-flag"'
	expect_status 1 bisect run job.json "${range[@]}" --json
	expect_text err 'j-O1: '
	expect_standings 'j-O1 unjudged, j-O2 affected, j-small unaffected'
	expect_status 2 bisect run job.json --good lib=main~1 --bad lib=main --json
	expect_json out '.verdict == "unproven" and [.unjudged[].job] == ["j-O1"]'
}

test_the_other_commands_take_every_job() {
	make_job
	expect_status 0 bisect doctor job.json --json
	expect_json out '[.checks[].subject | select(startswith("job "))] | length == 3'
	expect_status 0 bisect submit job.json --good lib=main~1 --bad lib=main --json
	expect_json out '.hunts == [1, 2, 3]'
	expect_status 0 bisect daemon --once job.json --json
	expect_json out '.hunts == [] and [.jobs[] | select(.baseline).name] == ["j-O1", "j-O2", "j-small"]'
}

test_status_compares_a_build_with_those_before_it() {
	make_job '.components[1].build += "; while [ -e $LOG.hold ]; do sleep 0.05; done"'
	expect_status 0 bisect run job.json:small --good lib=main~1 --bad lib=main
	sqlite3 state/bisect.db 'UPDATE build SET seconds = 600'
	touch built.hold
	bisect run job.json:small --good lib=main~3 --bad lib=main~2 >log 2>&1 &
	trap 'rm -f built.hold; wait' EXIT
	wait_until grep -q "$(git -C lib rev-parse main~3)\|$culprit" built
	expect_status 0 bisect status --json
	expect_json out '.work[0].usual_seconds == 600 and .hunts[0].seconds_left == 600'
	expect_status 0 bisect status
	expect_text out '(usually 10 min)'
	expect_text out 'at least 10 min left'
}

run_tests
