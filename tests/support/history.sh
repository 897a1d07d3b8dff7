# shellcheck shell=bash
# A pretend toolchain whose commits set what each function costs, and a job that "samples" it
# without noise. It lives in $history_repo (default: ./repo), on the branch main.

history_git() {
	git -C "${history_repo:-repo}" "$@"
}

# history_commit SUBJECT [FUNCTION=SAMPLES...]: prints the commit's id. With no function it changes
# nothing that reaches the payload. BROKEN=1 stops the build and CRASH=1 the run, until set to 0.
history_commit() {
	local subject=$1 repo=${history_repo:-repo} change
	shift
	for change in "$@"; do
		echo "${change##*=}" >"$repo/costs/${change%=*}"
	done
	history_git add -A
	history_git commit -q --allow-empty -m "$subject"
	history_git rev-parse HEAD
}

# Makes the repository and prints its first commit. "parse" has 5% of the 100,000 samples, so that
# parse=6500 is a hidden regression of 30%.
history_new() {
	local repo=${history_repo:-repo}
	git init -q -b main "$repo"
	mkdir "$repo/costs"
	history_commit 'Begin' parse=5000 lex=15000 emit=30000 optimize=50000 BROKEN=0 CRASH=0
}

# history_pad COUNT: commits that each change the payload, but not what it costs.
history_pad() {
	local i
	for ((i = 0; i < $1; i++)); do
		history_commit 'Tidy up' "STAMP=$(history_git rev-list --count HEAD)" >/dev/null
	done
}

# history_job [JQ_OPTION...] [JQ_FILTER]: prints a job named "toy" with the benchmark "compile".
# Each build adds its commit to ./builds.log, and each run a line to ./runs.log. A run uses only the
# shell's builtins, as the tests make thousands.
history_job() {
	[ $# -gt 0 ] || set -- .
	# shellcheck disable=SC2016
	jq -n --arg repo "$(realpath "${history_repo:-repo}")" --arg here "$PWD" '{
		name: "toy",
		env: {LOGS: $here},
		components: [{name: "cc", repo: $repo, branch: "main", build: (
			"echo $BISECT_COMMIT >>\"$LOGS/builds.log\" && grep -qx 0 costs/BROKEN && " +
			"cp costs/* \"$BISECT_PREFIX\"")}],
		benchmarks: [{name: "compile", build: "cp \"$BISECT_PREFIX\"/* .", profile: "OUT", run: (
			"echo >>" + ($here + "/runs.log" | @sh) + " && read c <CRASH && [ $c = 0 ] && " +
			"for f in [[:lower:]]*; do read n <\"$f\"; echo \"$f $n\"; done >OUT")}]
	}' | jq "$@"
}

# history_slow: prints the culprit of a new history in which "parse" slows by 30%. The tag "good"
# names its first commit.
history_slow() {
	history_git tag good "$(history_new)"
	history_pad 5
	history_commit 'Parse with more care' parse=6500
	history_pad 4
}

# expect_findings FILE [STATUS:FUNCTION:COMMIT...]: these are all that are real, in any order.
expect_findings() {
	local file=$1
	shift
	expect_equal "$(jq -r '.regressions[] | select(.status != "dismissed")
		| "\(.status):\(.function):\(.first_bad)"' "$file" | sort)" "$(printf '%s\n' "$@" | sort)"
}

# A filter for history_job: builds or runs wait while ./hold exists, and say so in ./held.
# shellcheck disable=SC2016,SC2034
history_hold='def hold: "(cd \(env.PWD | @sh); while [ -e hold ]; do " +
	"echo $$ >held.$$; mv held.$$ held; sleep 0.05; done); " + .;'

is_gone() {
	[ -n "$1" ] || fail "is_gone needs a process id"
	! kill -0 "$1" 2>/dev/null || grep -q '^State:.Z' "/proc/$1/status"
}

# status_shows FILTER: for wait_until.
status_shows() {
	[ "$(bisect status --json | jq "$1")" = true ]
}
