#!/bin/bash
# What keeps the demo from starting. tests/lab/demo.sh runs it to its end.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

test_a_missing_compiler_is_named() {
	mkdir bin
	ln -s "$(command -v git)" bin/
	expect_status 2 env PATH="$PWD/bin" "$BISECT" demo
	expect_text err 'the demo needs cc'
}

test_a_folder_that_is_not_a_demo_is_left_alone() {
	mkdir -p state/demo
	echo mine >state/demo/job.json
	expect_status 2 bisect demo
	expect_text err 'state/demo holds something else'
	expect_equal "$(cat state/demo/job.json)" mine
}

test_two_demos_do_not_share_a_state_folder() {
	mkdir state
	# Not flock(1), whose locks are of another kind.
	expect_status 2 /usr/bin/python3 -c 'import fcntl, subprocess, sys
with open("state/demo.lock", "w") as lock:
    fcntl.lockf(lock, fcntl.LOCK_EX)
    sys.exit(subprocess.call(sys.argv[1:]))' "$BISECT" demo
	expect_text err 'another demo is running'
}

run_tests
