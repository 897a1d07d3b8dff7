#!/bin/bash
# `bisect record`, with real sampling and wide margins.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

build_program() {
	need_sampling
	cc -O1 -g -fno-omit-frame-pointer -pthread -o threads "$BISECT_SOURCE/tests/support/threads.c"
}

start_program() {
	./threads 600 >/dev/null &
	program=$!
	trap 'kill "$program" $(cat "/proc/$program/task/$program/children")' EXIT
	wait_until has_threads
}

has_threads() {
	[ "$(find "/proc/$program/task" -mindepth 1 -maxdepth 1 | wc -l)" = 3 ]
}

expect_functions() {
	local name
	expect_status 0 bisect top --json "$1" "${options[@]}"
	for name in "${@:2}"; do
		# shellcheck disable=SC2016
		expect_json out --arg name "$name" '.events[0].functions | any(.name == $name and .share > 0.02)'
	done
}
options=()

test_a_recording_names_threads_and_children_without_the_program() {
	build_program
	expect_status 0 bisect record -g -o run.rec -- ./threads 0.5
	rm threads
	expect_functions run.rec in_main in_thread in_child
	expect_status 0 bisect top --json --inclusive run.rec
	expect_json out '.events[0].functions | any(.name == "first_thread" and .inclusive_share > 0.1)'
	[ "$(stat -c %s run.rec)" -lt 20000 ] || fail "the recording is not small"
}

# memcpy has no frame, so frame pointers alone lead from it straight to main.
test_a_function_without_a_frame_keeps_its_caller() {
	build_program
	cat >copy.c <<-'END'
		#include <string.h>
		#include <time.h>
		char from[1 << 16], to[1 << 16];
		void copier(void) { for (int i = 0; i < 100; i++) memcpy(to, from, sizeof to); }
		int main(void) { while (clock() < CLOCKS_PER_SEC / 3) copier(); }
	END
	cc -O0 -fno-builtin -fno-omit-frame-pointer -o copy copy.c
	expect_status 0 bisect record -g -o run.rec -- ./copy
	expect_status 0 bisect export folded run.rec
	expect_no_text out 'copier;copier'
	expect_status 0 bisect top --json --inclusive run.rec
	expect_json out '.events[0].functions | any(.name == "copier" and .inclusive_share > 0.7)'
}

test_a_running_process_is_sampled_for_a_time_and_lives_on() {
	build_program
	start_program
	expect_status 0 bisect record -p "$program" --duration 1 -o run.rec
	expect_functions run.rec in_thread
	kill -0 "$program"
}

test_a_signal_ends_the_recording_and_keeps_it() {
	local recorder
	build_program
	"$BISECT" record -o run.rec -- sh -c './threads 0.2 && touch ready && exec sleep 600' 2>err &
	recorder=$!
	wait_until test -e ready
	kill -TERM "$recorder"
	wait "$recorder"
	expect_functions run.rec in_main
}

test_a_stripped_program_is_named_when_its_debug_file_turns_up() {
	build_program
	mkdir symbols
	cp threads symbols/
	strip threads
	expect_status 0 bisect record -o run.rec -- ./threads 0.5
	expect_text err threads
	expect_functions run.rec '[unknown]'
	expect_text err 'no symbols for threads'
	options=(--symbol-root symbols)
	expect_functions run.rec in_main in_thread
}

test_a_board_is_recorded_through_its_own_agent() {
	build_program
	jq -n --arg here "$PWD" '{boards: [{name: "boxed", exec: ["env"], work_dir: "\($here)/work",
		lock: "\($here)/lock"}]}' >site.json
	expect_status 0 bisect record --site site.json --board boxed -o run.rec -- "$PWD/threads" 0.3
	expect_functions run.rec in_main in_child
	[ -d work ] || fail "the board was not used"
}

test_json_stays_apart_from_the_commands_output_and_gives_its_status() {
	build_program
	expect_status 0 bisect record --json -o run.rec -- sh -c './threads 0.1; echo hello; exit 3'
	expect_json out '.exit_status == 3 and .samples > 0'
	expect_text err hello
	expect_text err 'status 3'
}

test_mistakes_are_refused_before_anything_runs() {
	expect_status 2 bisect record -o missing/run.rec -- touch ran
	expect_text err 'cannot write missing/run.rec'
	expect_status 2 bisect record -e cycels -o run.rec -- touch ran
	expect_text err 'unknown event'
	expect_status 2 bisect record -- touch ran
	expect_text err '-o FILE'
	expect_status 2 bisect record -o run.rec
	expect_text err 'what to sample'
	[ ! -e ran ] || fail "the command ran"
}

test_a_missing_command_or_process_leaves_the_earlier_recording() {
	build_program
	echo earlier >run.rec
	expect_status 2 bisect record -o run.rec -- ./nothing
	expect_text err nothing
	expect_status 2 bisect record -o run.rec -p 2147483600
	expect_text err 2147483600
	expect_equal "$(cat run.rec)" earlier
}

run_tests
