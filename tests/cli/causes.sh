#!/bin/bash
# Experiments on a culprit: other layouts of real programs, and the revert.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"
# shellcheck source=tests/support/following.sh
. "$(dirname "$0")/../support/following.sh"

PLAIN='-O2 -falign-functions=64 -falign-loops=1 -fno-unroll-loops'
MAIL='{from: "ci@example.org", to: "list@example.org", authors: true, dry_run: true}'

# shape LEAD BODY: commits that shape of tests/support/cliff.c, and prints the commit.
shape() {
	printf '#define LEAD %d\n#define BODY %d\n' "$1" "$2" >repo/shape.h
	history_commit "Lead $1, body $2"
}

# begin_at_cliff COMPILER: sets `lead` so that one more instruction pushes the loop over a line.
begin_at_cliff() {
	git init -q -b main repo
	cp "$BISECT_SOURCE/tests/support/cliff.c" repo
	for ((lead = 9; lead < 16; lead++)); do
		# shellcheck disable=SC2086
		$1 $PLAIN -DLEAD=$((lead + 1)) -DBODY=4 -o probe repo/cliff.c
		[ "$(./probe | head -1)" = 'spin 20000' ] || break
	done
	history_git tag good "$(shape "$lead" 4)"
}

# cliff_job COMMAND [JQ_FILTER]: the benchmark's build is that command, and then the files.
cliff_job() {
	jq -n --arg command "$1" --arg here "$PWD" '{
		name: "toy", env: {LOGS: $here}, mail: '"$MAIL"', experiments: {wait: "1h"},
		components: [{name: "cc", repo: "repo", branch: "main",
			build: "echo \"[$(printenv | grep ^BISECT_.*FLAGS= | cut -d= -f2 | xargs)]\" >>$LOGS/builds.log; cp * $BISECT_PREFIX"}],
		benchmarks: [{name: "spin", run: "./spin >OUT", profile: "OUT",
			build: ($command + " -o spin -include $BISECT_PREFIX/shape.h $BISECT_PREFIX/cliff.c")}]
	} | '"${2-.}" >job.json
}

edit_job() {
	jq "$1" job.json >new
	mv new job.json
}

hunt() {
	expect_status 1 bisect run job.json --good good --json
}

# expect_cause LAYOUT REVERT [TEXT]: of the first finding in ./out. The text is in its summary.
expect_cause() {
	expect_json out --arg outcomes "$1 $2" --arg text "${3-}" '.regressions[0].cause |
		"\(.layout) \(.revert)" == $outcomes and (.summary // "" | contains($text))'
}

ask() {
	sqlite3 state/bisect.db "$1"
}

# The text of all mail, unwrapped.
read_mail() {
	python3 -c 'import email, email.policy, sys
for path in sys.argv[1:]:
    message = email.message_from_file(open(path), policy=email.policy.default)
    print(message["Subject"], *message.get_body("plain").get_content().split())' state/outbox/* >mails
}

a_cliff_is_luck() {
	begin_at_cliff "$1"
	shape $((lead + 1)) 4 >/dev/null
	cliff_job "$1 $PLAIN \$BISECT_CFLAGS \$BISECT_LDFLAGS"
	hunt
	expect_cause luck not_tested 'Compiling with -falign-loops=64 cures it.'
	expect_json out '.regressions[0] | .code == "changed" and
		(.cause.layout_details | .moved_loops and .reordered and (.layouts | length >= 8))'
	expect_equal "$(messages_to list@example.org) $(messages_to author@example.org)" '1 0'
}

test_a_cliff_is_luck_with_gcc_and_gnu_ld_and_is_no_history() {
	a_cliff_is_luck 'gcc -fuse-ld=bfd'
	read_mail
	expect_text mails 'Layout luck: over'
	expect_text state/reports/toy/*/report.txt 'Layout luck'
	# The component mentions neither variable: it never got them, and only the audit repeated it.
	expect_equal "$(uniq -c builds.log | xargs)" '3 []'
	expect_equal "$(ask 'SELECT count(*) FROM history')" 2
	expect_status 1 bisect diff good main
}

test_a_cliff_is_luck_with_clang_and_lld() {
	command -v clang >/dev/null || skip 'Clang is not installed'
	command -v ld.lld >/dev/null || skip 'lld is not installed'
	a_cliff_is_luck 'clang -fuse-ld=lld'
}

test_a_longer_loop_survives_also_where_a_component_is_the_measured_code() {
	begin_at_cliff gcc
	shape "$lead" 6 >/dev/null
	# make would keep what other flags built, if the tree or the cache let it.
	printf 'spin: shape.h\n\t$(CC) %s $(MORE) -include shape.h -o $@ cliff.c\n' "$PLAIN" >Makefile
	cliff_job : '.benchmarks[0].build = "cp $BISECT_PREFIX/spin ." | .components[0].build =
		"make -f $LOGS/Makefile MORE=\"$BISECT_CFLAGS $BISECT_LDFLAGS\" && cp spin $BISECT_PREFIX"'
	hunt
	expect_cause survives cures 'Not layout: over'
	expect_equal "$(messages_to list@example.org) $(messages_to author@example.org)" '1 1'
	history_commit 'Say nothing' >/dev/null
	expect_status 0 bisect daemon --once job.json
	history_commit 'Say nothing' >/dev/null
	expect_status 0 bisect daemon --once job.json
	expect_equal "$(ask "SELECT count(DISTINCT payload) FROM build JOIN point ON point.id = point
		WHERE variant = ''")" 2
}

test_explain_reads_the_job_again_and_says_why_layouts_prove_nothing() {
	begin_at_cliff gcc
	culprit=$(shape "$lead" 6)
	cliff_job "gcc $PLAIN" 'del(.mail)'
	hunt
	expect_cause not_tested not_tested "pass \$BISECT_CFLAGS to the compiler"
	expect_equal "$(ask 'SELECT count(*) FROM hunt')" 1

	cliff_job ": \$BISECT_CFLAGS; gcc $PLAIN" 'del(.mail)'
	expect_status 0 bisect explain "$culprit" --json
	expect_cause not_tested cures 'the flags did not move spin'
	cliff_job "gcc \${BISECT_CFLAGS:-$PLAIN}" 'del(.mail)'
	expect_status 0 bisect explain "$culprit" --json
	expect_cause not_tested cures 'the flags change the instructions of spin'
	expect_equal "$(ask 'SELECT count(*) FROM pair WHERE hunt > 1')" 0

	# gold takes no script of that kind, which leaves the compiler to move the code.
	cliff_job "gcc -fuse-ld=gold $PLAIN \$BISECT_CFLAGS \$BISECT_LDFLAGS" 'del(.mail)'
	expect_status 0 bisect explain "$culprit" --json
	expect_cause survives cures
	expect_json out '.regressions[0].cause.layout_details | .moved_loops and (.reordered | not)'

	builds=$(ask 'SELECT count(*) FROM build')
	expect_status 0 bisect explain "$culprit"
	expect_text out 'Not layout: over'
	expect_equal "$(ask 'SELECT count(*) FROM build')" "$builds"
	expect_status 2 bisect explain "$(history_git rev-parse good)"
}

test_a_slowdown_that_has_gone_from_the_board_is_not_called_luck() {
	begin_at_cliff gcc
	culprit=$(shape "$lead" 6)
	cliff_job "[ -n \"\$BISECT_CFLAGS\" ] || touch PLAIN; gcc $PLAIN \$BISECT_CFLAGS" '
		.experiments.on_demand = true | .benchmarks[0].run +=
		"; [ ! -e \(.env.LOGS)/mended ] || printf \"spin 20000\\nmain 60000\\n\" >OUT" +
		"; [ ! -e PLAIN -o ! -e \(.env.LOGS)/failing ]"'
	hunt
	touch mended failing
	expect_status 0 bisect explain "$culprit" --json
	expect_cause not_tested cures 'could not tell whether it is still there'
	rm failing
	expect_status 0 bisect explain "$culprit" --json
	expect_cause not_tested cures 'nor did new runs of the commits as they are'
}

# slow_then COMMIT_ARGUMENT...: a culprit, then that commit; and a job that mails authors.
slow_then() {
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_commit "$@" >/dev/null
	history_job ".mail = $MAIL | .experiments.wait = \"1h\"" >job.json
}

test_a_revert_that_cures_is_measured_before_the_author_is_mailed() {
	slow_then 'Tidy up' STAMP=1
	# Its first build fails by chance, which is no conflict.
	edit_job '.components[0].build += " && { git log -1 --format=%s | grep -qv ^Experiment || ! mkdir $LOGS/failed; }"'
	hunt
	expect_cause not_tested cures
	expect_json out '.regressions[0].cause.revert_details |
		.pairs >= 3 and .interval[0] < 0.3 and .interval[1] > 0.3 and .interval[0] > 0.2'
	read_mail
	expect_text mails 'Reverting the commit on the tip cures it.'
	expect_equal "$(messages_to author@example.org)" 1
	expect_equal "$(ask "SELECT count(*) FROM history JOIN point ON id = point WHERE variant != ''")" 0
}

# The range ends at the culprit, and the branch goes on.
hunt_culprit() {
	expect_status 1 bisect run job.json --good good --bad "$culprit" --json
}

test_a_revert_conflicts_if_it_does_not_apply_or_does_not_build() {
	slow_then 'Parse again' parse=6510
	hunt_culprit
	expect_cause not_tested conflicts 'later commits changed costs/parse'

	history_commit 'Need the slow parser' parse=6500 NEEDS=6500 >/dev/null
	history_job '.components[0].build += " && { [ ! -e costs/NEEDS ] || cmp costs/NEEDS costs/parse; }"' >job.json
	expect_status 0 bisect explain --fresh "$culprit" --json
	expect_cause not_tested conflicts 'it applies, but the build of cc'
}

test_a_revert_does_not_cure_what_later_commits_keep_slow() {
	slow_then 'Parse twice anyway' FLOOR=6500
	edit_job '.benchmarks[0].run += "; [ ! -e FLOOR ] || sed -i \"s/^parse .*/parse 6500/\" OUT"'
	hunt_culprit
	expect_cause not_tested does_not_cure
	expect_json out '.regressions[0].cause.revert_details.pairs >= 3'
}

test_a_revert_is_judged_by_size_and_by_a_crash_too() {
	history_git tag good "$(history_new)"
	history_commit 'Crash' CRASH=1 >/dev/null
	history_pad 1
	history_job ".mail = $MAIL | .experiments.wait = \"1h\"" >job.json
	hunt
	expect_cause not_tested cures

	rm -rf repo state
	begin_at_cliff gcc
	shape "$lead" 60 >/dev/null
	sed -i 's/main 60000/main 60001/' repo/cliff.c
	history_commit 'Change some data' >/dev/null
	cliff_job "gcc $PLAIN" '.metric = "size"'
	hunt
	expect_cause not_tested cures
	expect_json out '.regressions[0].cause.revert_details | .pairs == 0 and .change > 1'
}

test_a_late_outcome_follows_in_the_thread() {
	local holds='(git log -1 --format=%s | grep -q ^Experiment || exit 0; '
	holds+='while [ -e $LOGS/hold ]; do touch $LOGS/held; sleep 0.05; done); '
	watch --arg holds "$holds" '.experiments.wait = 0.1 |
		.components[0].build |= $holds + .'
	history_commit 'Parse twice' parse=6500 >/dev/null
	history_pad 1
	touch hold
	"$BISECT" daemon job.json 2>daemon.log &
	daemon=$!
	trap 'kill "$daemon" || true' EXIT
	wait_until test -e held
	wait_until has_messages 1
	rm hold
	wait_until has_messages 2
	kill "$daemon"
	wait "$daemon" || true
	trap - EXIT
	read_mail
	grep -v ^Re: mails >report
	grep ^Re: mails >sequel
	expect_text report 'Experiments are under way'
	expect_text sequel 'Reverting the commit on the tip cures it.'
	expect_equal "$(messages_to list@example.org) $(messages_to author@example.org Re:)" '2 1'
}

test_a_hunt_gets_the_builder_before_the_next_step_of_an_experiment() {
	local tip
	slow_then 'Tidy up' STAMP=1
	tip=$(history_commit 'Tidy up' STAMP=2)
	history_job --arg tip "$tip" ".mail = $MAIL"' | .components[0].build |=
		"while [ $BISECT_COMMIT = \($tip) -a -e $LOGS/hold ]; do touch $LOGS/held; sleep 0.05; done; " + .' >job.json
	touch hold
	bisect submit job.json --good good --bad "$culprit" &>/dev/null
	"$BISECT" daemon --once 2>daemon.log &
	daemon=$!
	trap 'rm -f hold' EXIT
	wait_until test -e held
	bisect submit job.json --good "$culprit" --bad main^ >/dev/null
	rm hold
	wait "$daemon"
	expect_equal "$(grep -A1 "$tip" builds.log | tail -1)" "$(history_git rev-parse main^)"
	expect_status 0 bisect show "$culprit" --json
	expect_cause not_tested cures
}

has_messages() {
	[ "$(find state/outbox -name '*.eml' 2>/dev/null | wc -l)" -ge "$1" ]
}

test_a_tried_patch_gets_its_experiments_too_but_no_revert() {
	begin_at_cliff gcc
	history_git checkout -q -b topic
	culprit=$(shape $((lead + 1)) 4)
	history_git checkout -q main
	history_commit 'Move on' >/dev/null
	cliff_job "gcc $PLAIN \$BISECT_CFLAGS \$BISECT_LDFLAGS"
	expect_status 1 bisect try job.json --rev topic --json --markdown summary.md
	expect_cause luck not_tested 'Layout luck'
	expect_text summary.md 'Layout luck'
	expect_status 0 bisect explain "$culprit" --json
	expect_json out '.regressions[0].cause.revert_details.reason == "the commit has not landed"'
	expect_equal "$(ask 'SELECT count(*) FROM news')" 0
}

run_tests
