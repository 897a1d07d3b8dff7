#!/bin/bash
# `bisect top` against the real perf: on one recording, the two must count alike.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

# record [OPTION...]: perf.data, of a program with threads and a child.
record() {
	command -v perf >/dev/null || skip "perf is not installed"
	export HOME=$PWD
	perf record -q -e cpu-clock:u -o probe.data true 2>err || skip "perf may not sample: $(cat err)"
	cc -O1 -g -fno-omit-frame-pointer -pthread -o threads "$BISECT_SOURCE/tests/support/threads.c"
	perf record -q --no-bpf-event -N --user-callchains -e cpu-clock:u -c 500000 \
		-o "${output:-perf.data}" "$@" ./threads 0.3
}

perf_counts() {
	perf report -i "$1" --stdio -q -n --no-children -g none --sort symbol 2>/dev/null |
		awk '$4 ~ /^in_/ { print $4, $2 }' | sort
}

our_counts() {
	bisect top --json "$@" 2>err |
		jq -r '.events[0].functions[] | select(.name | startswith("in_")) | "\(.name) \(.samples)"' |
		sort
}

# expect_counts OURS PERF_DATA
expect_counts() {
	local expected
	expected=$(perf_counts "$2")
	expect_equal "$(wc -l <<<"$expected")" 3
	expect_equal "$(our_counts "$1")" "$expected"
}

test_a_file_and_every_text_made_from_it_give_perfs_counts() {
	local options
	record -g
	expect_counts perf.data perf.data
	for options in '' '-n -v' '--no-children -g fractal,0,caller' '--no-children -g flat' \
		'-g folded' '--hierarchy -n' '-q -n -t ,' '-F sample,symbol' '--showcpuutilization'; do
		# shellcheck disable=SC2086
		perf report -i perf.data --stdio $options >"report $options" 2>/dev/null
		expect_counts "report $options" perf.data
	done
	for options in '' '-F ip,sym' '-G' '-G -F period,event,ip,sym,dso' '--header --show-mmap-events'; do
		# shellcheck disable=SC2086
		perf script -i perf.data $options >"script $options" 2>/dev/null
		expect_counts "script $options" perf.data
	done
}

test_a_pipe_gives_perfs_counts() {
	output=- record -g | cat >piped.data
	[ -s piped.data ] || skip "nothing was recorded"
	expect_counts - piped.data < <(cat piped.data)
}

test_compressed_records_give_perfs_counts() {
	perf version --build-options 2>/dev/null | grep -q 'zstd: \[ on' || skip "perf lacks zstd"
	record -z -g
	expect_counts perf.data perf.data
}

test_a_truncated_file_keeps_the_names_of_this_machines_functions() {
	record -g
	head -c $(($(stat -c %s perf.data) / 2)) perf.data >half.data
	[ -n "$(our_counts half.data)" ] || fail "no function was named: $(cat err)"
	expect_text err truncated
}

test_a_rebuilt_program_lends_no_names_but_a_symbol_root_does() {
	local expected
	record
	expected=$(perf_counts perf.data)
	mkdir root
	mv threads root/
	cc -O2 -pthread -o threads "$BISECT_SOURCE/tests/support/threads.c"
	expect_equal "$(our_counts perf.data)" ''
	expect_text err 'no symbols for threads'
	expect_equal "$(our_counts perf.data --symbol-root root)" "$expected"
}

test_kernel_names_are_the_same_from_the_cache_and_from_a_damaged_one() {
	local pass
	record
	grep -q '^0*[1-9a-f].* _text$' /proc/kallsyms || skip "the kernel's addresses are hidden"
	perf record -q --no-bpf-event -N -e cpu-clock:k -o kernel.data head -c 500M /dev/zero \
		>/dev/null 2>err || skip "the kernel may not be sampled"
	bisect top --json kernel.data --kallsyms /proc/kallsyms >expected
	expect_json expected '.events[0].functions | any(.name != "[unknown]")'
	for pass in first cached damaged; do
		[ "$pass" != damaged ] || truncate -s 1000 cache/bisect/kernel-*
		bisect top --json kernel.data | cmp - expected
	done
}

run_tests
