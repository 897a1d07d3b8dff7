#!/bin/bash
# What scripts count on in every command: options, standard output, and the files that they name.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

hunt() {
	culprit=$(history_slow)
	history_job >job.json
	expect_status 1 bisect run job.json --good good
}

expect_one_error() {
	local cause=$1
	shift
	expect_status 2 bisect "$@"
	expect_text err "$cause"
	expect_json out --slurp 'length == 1 and (.[0].error | length > 0)'
}

test_a_mistyped_command_line_still_gives_one_document() {
	expect_one_error 'did you mean --good?' run job.json --godo v1 --json
	expect_one_error 'see "bisect list --help"' --json list --limit many
	expect_one_error 'unknown option --lim' list --lim 3 --json
	expect_one_error 'unknown option -qz' list -qz --json
	expect_one_error '--limit needs a value' list --json -n
	expect_one_error '--real takes no value' list --real=yes --json
	expect_one_error 'out of range' list --limit=4294967297 --json
	expect_one_error 'did you mean "list"?' lisst --json
}

test_a_value_may_be_attached_to_its_letter() {
	hunt
	expect_status 0 bisect export csv -ocounts.csv
	expect_text counts.csv parse
	expect_status 0 bisect triage "$culprit" acknowledged -qm -oops
	expect_status 0 bisect list -vn1 --json
	expect_json out '[.regressions[].triage_note] == ["-oops"]'
}

test_the_options_of_a_recorded_command_are_its_own() {
	need_sampling
	expect_status 0 bisect record -gorun.rec echo -p1 --json -- -v
	expect_equal "$(cat out)" '-p1 --json -- -v'
	test -s run.rec
}

test_a_benchmark_without_samples_is_not_cleared_in_silence() {
	need_sampling
	culprit=$(history_slow)
	history_job '.budget.runs = 8 | del(.benchmarks[0].profile) |
		.benchmarks[0] += {run: "true", objects: ["misspelt"]}' >job.json
	expect_status 0 bisect run job.json --good good --json
	expect_text err 'runs of compile gave no samples'
}

test_an_option_that_can_do_nothing_is_refused_at_once() {
	echo 'main 1' >stacks
	echo 'int f(void) { return 1; }' >f.c
	expect_one_error '--all does not apply' export csv stacks --all -o out.csv --json
	expect_one_error 'cannot write absent/' passes f.c f --before cc --after cc --test-case absent/a --json
	expect_one_error 'cannot be piped' passes f.c f --before cc --after cc --test-case - --json
}

test_an_empty_state_option_is_not_the_default_folder() {
	expect_one_error '--state is empty' gc --state '' --json
}

test_json_never_shares_standard_output() {
	hunt
	expect_one_error 'needs standard output' run job.json --good good --junit - --json
	expect_one_error 'needs standard output' show "$culprit" --html /dev/stdout --json
	expect_one_error 'needs standard output' export csv --json
	expect_status 0 bisect export csv -o counts.csv --json
	expect_json out '.file == "counts.csv"'
}

# The link is what /dev/stdout is, and can be lost without harm.
test_a_link_to_standard_output_stays_and_so_does_the_file_behind_it() {
	hunt
	ln -s /proc/self/fd/1 stdout
	echo earlier >log
	bisect show "$culprit" --html stdout >>log
	expect_equal "$(head -n 2 log | xargs)" 'earlier <!DOCTYPE html>'
	expect_status 1 bisect run job.json --good good --junit stdout
	expect_equal "$(head -c 5 out)" '<?xml'
	expect_no_text out 'What was measured'
	expect_status 0 bisect init stdout --repo repo
	expect_json out '.components | length == 1'
	expect_status 2 bisect record -o stdout -- true
	expect_status 2 bisect backup stdout
	test -L stdout
}

test_a_pipe_is_written_to_and_not_replaced() {
	history_new >/dev/null
	mkfifo pipe
	cat pipe >received &
	expect_status 0 bisect init pipe --force --repo repo
	test -p pipe
	wait
	expect_json received '.components | length == 1'
}

test_another_user_s_state_folder_is_refused_with_a_remedy() {
	local as_user=()
	hunt
	cp "$BISECT" bisect
	chmod -R a+rX,a-w .
	chmod u+w out err
	[ "$EUID" != 0 ] || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	"${as_user[@]}" ./bisect --version >out || skip 'another user cannot run it here'
	expect_status 2 "${as_user[@]}" ./bisect triage "$culprit" fixed
	expect_text err 'run as its owner'
}

test_a_full_device_is_an_error() {
	hunt
	ln -s /dev/full full
	expect_status 2 bisect show "$culprit" --html full
	expect_text err 'No space left'
}

run_tests
