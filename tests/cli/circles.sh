#!/bin/bash
# contrib/circles, on a small tree with the folders "low" and "high".
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# object FOLDER/NAME [CALLEE]: defines the function NAME.
object() {
	mkdir -p "src/${1%/*}" "build/src/${1%/*}"
	printf 'include src/%s/local.am\n' low high >Makefile.am
	echo "void ${2-abort}(void); void ${1#*/}(void) { ${2-abort}(); }" >"src/$1.c"
	cc -c "src/$1.c" -o "build/src/$1.o"
}

circles() {
	/usr/bin/python3 "$BISECT_SOURCE/contrib/circles" --source .
}

test_a_circle_fails_and_is_spelt_out() {
	object high/a b
	object high/b c
	object high/c d
	object low/d
	expect_status 0 circles
	object high/c a
	expect_status 1 circles
	expect_text out 'high/c.c -(a)-> high/a.c'
	expect_equal "$(wc -l <out)" 1
}

test_a_call_against_the_order_of_folders_fails() {
	object high/a
	object low/b a
	expect_status 1 circles
	expect_text out 'low/b.c uses a of high/a.c'
}

test_what_cannot_be_checked_does_not_pass() {
	object other/a
	expect_status 1 circles
	expect_text out 'src/other/local.am'
	rm build/src/other/a.o
	expect_status 2 circles
	expect_text err 'a.o is not built'
}

run_tests
