#!/bin/bash
# A seeded cut of the trials; `make check-trials` runs them all.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

trials() {
	[[ $(uname -m) =~ ^(x86_64|aarch64)$ ]] || skip 'the trials have no code for this processor'
	/usr/bin/python3 -B "$BISECT_SOURCE/tests/trials/trials" -n 1 --check "$@"
}

test_a_culprit_is_found_and_inlining_is_not_blamed() {
	trials "$BISECT" --board quiet --scenario hidden --scenario inlined
}

test_wrong_blame_and_errors_fail() {
	expect_status 1 trials threshold --board quiet --scenario inlined --found 0
	expect_text err 'wrong blame in 1, errors in 0'
	expect_status 1 trials /bin/true --board quiet --scenario tests-only
	expect_text err 'wrong blame in 0, errors in 1'
}

run_tests
