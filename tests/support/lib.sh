# shellcheck shell=bash
# Sourced by every shell test. A case is a function named test_*; run_tests, at the end of the
# file, runs each in a scratch folder of its own. Arguments to the script choose cases by name.

: "${BISECT_SOURCE:=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)}"
: "${BISECT_BUILD:=$BISECT_SOURCE/build}"
: "${BISECT:=$BISECT_BUILD/bisect}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME='Test Author' GIT_AUTHOR_EMAIL=author@example.org
export GIT_COMMITTER_NAME='Test Committer' GIT_COMMITTER_EMAIL=committer@example.org
chosen_tests=("$@")

bisect() {
	"$BISECT" "$@"
}

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "skipped: $*" >&2
	exit 77
}

# need_sampling [BISECT...]: skips only if the machine refuses; any other failure is a fault.
# shellcheck disable=SC2120
need_sampling() {
	"${@:-bisect}" record -o "probe-$#.rec" -- true 2>probe.err && return
	grep -qE 'sampling is forbidden|there is no perf_event_open here' probe.err ||
		fail "bisect record: $(cat probe.err)"
	skip "$(cat probe.err)"
}

# expect_status STATUS COMMAND...: leaves the command's output in the files out and err.
expect_status() {
	local expected=$1 status=0
	shift
	"$@" >out 2>err || status=$?
	[ "$status" = "$expected" ] || fail "$*: status $status, not $expected: $(cat out err)"
}

expect_equal() {
	[ "$1" = "$2" ] || fail "got \"$1\", expected \"$2\""
}

expect_text() {
	grep -qF -- "$2" "$1" || fail "\"$2\" is not in $1: $(head -c 6000 "$1")"
}

expect_no_text() {
	[ -e "$1" ] || fail "$1 is missing"
	! grep -qF -- "$2" "$1" || fail "\"$2\" is in $1: $(head -c 6000 "$1")"
}

# expect_json FILE [JQ_OPTION...] FILTER
expect_json() {
	local file=$1
	shift
	[ "$(jq "$@" "$file")" = true ] || fail "not true: $*: $(head -c 6000 "$file")"
}

# wait_until COMMAND...: the limit only keeps a failing test from hanging.
wait_until() {
	local deadline=$((SECONDS + 180))
	until "$@"; do
		[ "$SECONDS" -lt "$deadline" ] || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

run_tests() {
	local name folder start passed=0 failed=0 skipped=0
	[ "${#chosen_tests[@]}" -gt 0 ] || mapfile -t chosen_tests < <(compgen -A function test_)
	set +e
	for name in "${chosen_tests[@]}"; do
		folder=$(mktemp -d) start=$SECONDS
		(
			set -euo pipefail
			cd "$folder"
			export BISECT_STATE=$folder/state BISECT_BOARD_DIR=$folder/board
			export XDG_CACHE_HOME=$folder/cache
			"$name"
		)
		case $? in
		0) echo "ok: $name ($((SECONDS - start)) s)" && passed=$((passed + 1)) ;;
		77) echo "skipped: $name" && skipped=$((skipped + 1)) ;;
		*) echo "FAILED: $name" && failed=$((failed + 1)) ;;
		esac
		chmod -R u+rwX "$folder" && rm -rf "$folder"
	done
	echo "$passed passed, $failed failed, $skipped skipped"
	[ "$failed" = 0 ] || exit 1
	[ "$passed" -gt 0 ] || exit 77
}
