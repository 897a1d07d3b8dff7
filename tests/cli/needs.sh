#!/bin/bash
# Hunts in a job whose compiler does not need its library.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
. "$BISECT_SOURCE/tests/support/history.sh"

# make_job NEEDS: a library with a regression, then a compiler that counts its builds. Both leave
# something in their trees, so that later builds are incremental and have to be audited.
make_job() {
	culprit=$(history_slow)
	git init -q -b main compiler
	git -C compiler commit -q --allow-empty -m Begin
	history_job --argjson needs "$1" '.components[0] |= (.name = "lib" | .build += " && touch o") |
		.components += [{name: "cc", repo: "compiler", needs: $needs,
			build: "echo >>$LOGS/compiler.log; touch o $BISECT_PREFIX/CC"}]' >job.json
}

hunt_in_library() {
	expect_status 1 bisect run job.json --good lib=good --bad lib=main --json
	expect_json out --arg culprit "$culprit" \
		'[.regressions[] | [.status, .component, .first_bad]] == [["confirmed", "lib", $culprit]]'
}

test_bisecting_a_library_builds_an_independent_compiler_once() {
	make_job '[]'
	hunt_in_library
	# The culprit was built for the search, and again from a clean tree before it was named.
	expect_equal "$(grep -c "$culprit" builds.log)" 2
	expect_equal "$(wc -l <compiler.log)" 1
}

test_a_matrix_of_three_jobs_builds_it_once_too() {
	make_job '[]'
	jq '.matrix = {a: {env: {N: "1"}}, b: {env: {N: "2"}}, c: {env: {N: "3"}}}' job.json >matrix.json
	expect_status 1 bisect run matrix.json --good lib=good --bad lib=main --json
	expect_json out --arg culprit "$culprit" '[.regressions[].first_bad] == [$culprit, $culprit, $culprit]'
	expect_equal "$(wc -l <compiler.log)" 1
}

test_a_compiler_that_needs_the_library_is_built_with_each_of_its_commits() {
	make_job '["lib"]'
	hunt_in_library
	expect_equal "$(wc -l <compiler.log)" "$(wc -l <builds.log)"
}

run_tests
