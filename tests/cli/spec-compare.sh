#!/bin/bash
# The output check that the SPEC jobs run on a board.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# compare STATUS EXPECTED ACTUAL [OPTION...]
compare() {
	printf '%b' "$2" >expected
	printf '%b' "$3" >actual
	expect_status "$1" sh "$BISECT_SOURCE/jobs/spec/compare.sh" -m -l 10 "${@:4}" expected actual
}

test_numbers_may_differ_by_a_tolerance_only() {
	compare 0 'x=1.50\n' 'x= 1.5\r\n'
	compare 1 'x=1.50\n' 'x=1.51\n'
	compare 0 'x=1.50\n' 'x=1.51\n' --abstol 0.02
	compare 1 'x=1.50\n' 'x=1.53\n' --abstol 0.02
	compare 0 '-2e6\n' '-2.01e+06\n' --reltol 0.01
	compare 1 '-2e6\n' '2e6\n' --reltol 0.01
	compare 0 '7 8\n' '8 7\n' --obiwan
	compare 1 '7 8\n' '9 8\n' --obiwan
	compare 0 '1 2\n' '5 2\n' --skiptol 1
	compare 1 '1 2\n' '5 6\n' --skiptol 1
}

test_words_and_lines_must_match() {
	compare 1 'sum 1\n' 'sum nan\n' --abstol 9
	compare 1 'Sum\n' 'sum\n'
	compare 0 'Sum\n' 'sum\n' --ignorecase
	compare 1 '1.0\n' '1.00\n' --binary
	compare 1 'a\nb\n' 'a\n'
	compare 1 'a\n' ''
	compare 1 'a\n' 'a\nb\n'
	expect_text err 'actual:2: more lines than expected'
}

run_tests
