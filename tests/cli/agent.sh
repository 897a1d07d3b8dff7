#!/bin/bash
# The agent's counts, symbols and installation, and boards that have next to nothing.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

build_threads() {
	cc -O0 -pthread "$@" "$BISECT_SOURCE/tests/support/threads.c" -o threads
}

# Writes a site file whose only board is reached through the arguments.
exec_site() {
	printf '%s\n' "$@" | jq -Rn --arg work "$PWD/work" \
		'{boards: [{name: "far", exec: [inputs], work_dir: $work, lock: "\($work).lock"}]}' >site.json
}

# Both watch the same execution, so only sampling itself can set them apart.
test_counts_agree_with_perf_on_threads_a_child_and_libc() {
	local function ours theirs
	need_sampling
	perf record -q --no-bpf-event -N -o probe.data -e cpu-clock:u true 2>/dev/null || skip "perf does not work here"
	build_threads
	perf record -q --no-bpf-event -N -o perf.data -e cpu-clock:u -c 250007 -- \
		"$BISECT" record -q -o ours.rec -e cpu-clock -c 250007 -- ./threads 3 >/dev/null
	perf report -i perf.data -n --stdio --comms threads --sort symbol >perf.txt 2>/dev/null
	bisect top --json ours.rec >ours.json
	for function in in_main in_thread in_child rand_r; do
		theirs=$(awk -v name="$function" '$4 == name || $4 == "__" name { print $2 }' perf.txt)
		ours=$(jq --arg name "$function" '.events[0].functions[] | select(.name == $name).samples' ours.json)
		echo "$function: $ours samples; perf has $theirs"
		((theirs > 100 && (ours - theirs) ** 2 < 25 * (ours + theirs))) || fail "$function differs"
	done
}

test_missing_symbols_and_frame_pointers_are_told_while_the_command_runs() {
	need_sampling
	build_threads -s -O1 -fomit-frame-pointer
	# shellcheck disable=SC2016
	expect_status 0 bisect record -g -d 120 -o out.rec -- sh -c \
		'./threads 1; until grep -q "threads has no symbols" err; do sleep 0.1; done; echo seen'
	expect_text out seen
	[ "$(uname -m)" != x86_64 ] || expect_text err 'threads has no frame pointers'
}

test_a_recording_under_nohup_outlasts_a_hang_up() {
	need_sampling
	expect_status 0 setsid --wait nohup "$BISECT" record -o out.rec -- sh -c 'kill -HUP 0; sleep 0.5; echo lasted'
	expect_text out lasted
}

test_a_process_of_another_user_is_refused_with_the_reason() {
	local as_user pid
	[ "$EUID" = 0 ] || skip "two users need root"
	need_sampling
	cp "$BISECT" "$BISECT_BUILD/bisect-agent" .
	chmod 777 .
	as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups env -u BISECT_AGENTS)
	need_sampling "${as_user[@]}" ./bisect
	sleep 600 &
	pid=$!
	# shellcheck disable=SC2064
	trap "kill $pid" EXIT
	expect_status 2 "${as_user[@]}" ./bisect record -o out.rec -p "$pid"
	expect_text err "process $pid may not be sampled: it belongs to another user"
}

test_symbols_are_listed_with_the_addresses_and_sizes_that_nm_gives() {
	local address size
	echo 'namespace shapes { int area(int side) { return side * side; } } int main() {}' >shapes.cc
	c++ shapes.cc -o shapes
	read -r address size _ < <(nm -S shapes | grep area)
	expect_status 0 bisect symbols shapes
	expect_text out "$(printf '%016x  %8d  shapes::area(int)' "0x$address" "0x$size")"
	expect_status 0 bisect symbols --json shapes
	expect_json out 'any(.functions[]; .symbol == "_ZN6shapes4areaEi" and .name == "shapes::area(int)")'
	expect_status 0 bisect symbols --mangled shapes
	expect_text out _ZN6shapes4areaEi
}

test_symbols_of_what_is_no_object_or_on_no_board_are_refused() {
	echo text >notes
	mkfifo pipe
	expect_status 2 bisect symbols notes
	expect_text err 'notes: not an ELF file'
	expect_status 2 bisect symbols missing
	expect_text err 'missing: No such file'
	expect_status 2 bisect symbols pipe
	exec_site env
	expect_status 2 bisect symbols notes --site site.json --board near
	expect_text err 'there is no board "near"; the boards are: far'
}

test_a_board_needs_only_busybox() {
	local tool
	command -v busybox >/dev/null || skip "busybox is not installed"
	need_sampling
	build_threads
	mkdir bin
	# Without head and find, as in the smallest builds.
	for tool in sh uname id mkdir dd wc chmod mv rm; do
		ln -s "$(command -v busybox)" "bin/$tool"
	done
	exec_site env -i "PATH=$PWD/bin"
	expect_status 0 bisect record --site site.json --board far -o out.rec -- "$PWD/threads" 0.2
	expect_text err started
	expect_status 0 bisect top out.rec
	expect_text out in_thread
}

test_an_agent_of_another_version_is_not_used() {
	mkdir agents
	cp "$BISECT_BUILD/bisect-agent" agents
	exec_site env
	export BISECT_AGENTS=$PWD/agents
	expect_status 0 bisect symbols -v --site site.json "$BISECT"
	expect_text err 'uploading the agent'
	expect_status 0 bisect symbols -v --site site.json "$BISECT"
	expect_no_text err 'uploading the agent'
	echo newer >>agents/bisect-agent
	expect_status 0 bisect symbols -v --site site.json "$BISECT"
	expect_text err 'uploading the agent'
}

test_a_work_folder_of_another_user_is_refused() {
	[ "$EUID" = 0 ] || skip "two users need root"
	install -d -o 65534 work
	exec_site env
	expect_status 2 bisect symbols --site site.json "$BISECT"
	expect_text err 'work belongs to another user'
	expect_equal "$(ls work)" ''
}

test_the_aarch64_agent_is_static_and_at_most_900_kib() {
	local agent=$BISECT_BUILD/bisect-agent-aarch64
	[ -e "$agent" ] || skip "there is no cross compiler"
	readelf -hl "$agent" >headers
	expect_text headers AArch64
	expect_no_text headers INTERP
	(($(stat -c %s "$agent") <= 900 * 1024)) || fail "it has $(stat -c %s "$agent") bytes"
}

test_a_missing_agent_is_named() {
	BISECT_AGENTS=$PWD expect_status 2 bisect symbols "$BISECT"
	expect_text err "$PWD/bisect-agent is missing"
}

run_tests
