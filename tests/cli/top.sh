#!/bin/bash
# `bisect top` on text, and on all that files come wrapped in.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

fixtures=$BISECT_SOURCE/tests/fixtures

# expect_rows FILE EXPECTED [OPTION...]: the first event's functions as "name=samples ...".
expect_rows() {
	expect_status 0 bisect top --json "$1" "${@:3}"
	expect_equal "$(jq -r '[.events[0].functions[] | "\(.name)=\(.samples)"] | join(" ")' out)" "$2"
}

# expect_callers FILE FUNCTION EXPECTED: as "name=percent ...".
expect_callers() {
	expect_status 0 bisect top --json "$1" --callers "$2"
	expect_equal "$(jq -r '[.events[0].functions[0].callers[] | "\(.name)=\(.share * 100 | round)"] |
		join(" ")' out)" "$3"
}

expect_refusal() {
	expect_status 2 bisect top "$1"
	expect_text err "$2"
	[ ! -s out ] || fail "something was printed: $(cat out)"
}

test_a_children_report_is_ranked_by_self_and_keeps_its_inclusive_cost() {
	expect_rows "$fixtures/report-children.txt" 'copy=120 load=50 save=30'
	expect_json out '.lost == 3 and (.events[0] | .event == "cycles:u" and .samples == 200)'
	expect_rows "$fixtures/report-children.txt" 'main=0 load=50 copy=120 save=30' --inclusive
	expect_json out '[.events[0].functions[].inclusive_share] == [1, 0.7, 0.6, 0.3]'
}

test_callers_come_from_graphs_of_either_direction_and_scale() {
	expect_callers "$fixtures/report-children.txt" copy 'load=45 save=15'
	expect_callers "$fixtures/report-children.txt" load 'main=25'
	expect_callers "$fixtures/report-fractal.txt" copy 'load=45 save=15'
}

test_memcpy_names_the_routine_that_stands_in_for_it() {
	printf 'main;load;__memcpy_generic 3\nmain;save;__memcpy_generic 1\n' >stacks
	expect_callers stacks memcpy 'load=75 save=25'
}

test_a_rounded_total_gives_shares_and_no_samples() {
	expect_rows "$fixtures/report-fractal.txt" 'copy=null 0x0000000000001325=null vfs_read=null'
	expect_json out '.events[0] | .samples == null and [.functions[].share] == [0.6, 0.25, 0.05]'
	expect_status 0 bisect top "$fixtures/report-fractal.txt"
	expect_text out '10.0% is in no row'
	expect_text err 'no symbols for app (25%)'
}

test_samples_worked_out_from_percentages_are_marked() {
	sed 's/2K/2000 /' "$fixtures/report-fractal.txt" >report
	expect_rows report 'copy=1200 0x0000000000001325=500 vfs_read=100'
	expect_json out '.events[0].estimated'
	expect_status 0 bisect top report
	expect_text out '~1200'
}

test_each_event_of_a_report_has_its_own_columns() {
	expect_rows "$fixtures/report-events.txt" 'heavy=2 frequent=8'
	expect_rows "$fixtures/report-events.txt" 'heavy=3 frequent=1' --event instructions
	expect_status 2 bisect top "$fixtures/report-events.txt" --event branches
	expect_text err 'only cycles, instructions'
}

test_a_report_survives_mail_and_terminals() {
	local report=$fixtures/report-children.txt file
	{ echo 'It is 20% slower: see below.' && sed 's/^/> > /' "$report" && echo '50% sure'; } >quoted
	sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' "$report" >windows
	sed 's/\([0-9.]*%\)/\x1b[31m\1\x1b[m/g' "$report" >coloured
	sed 's/\([0-9]\)\.\([0-9][0-9]%\)/\1,\2/g' "$report" >commas
	grep -v '^#' "$report" >quiet
	grep '^#\|\[\.\]' "$report" | tr -s ' ' >collapsed
	grep '\[\.\]' "$report" | sed 's/^ *//; s/   */ ;/g' >separated
	iconv -t UTF-16 "$report" >wide
	for file in quoted windows coloured commas quiet collapsed separated wide; do
		expect_rows "$file" 'copy=120 load=50 save=30'
		expect_json out '.events[0].functions[0].object == "libc.so.6"'
	done
}

test_a_report_that_was_wrapped_is_refused_with_its_line() {
	sed 's/  *\[\.\] copy/\n[.] copy/' "$fixtures/report-children.txt" >wrapped
	expect_refusal wrapped 'line 29 does not fit'
}

test_script_keeps_namesakes_apart_and_folds_inlined_frames() {
	expect_rows "$fixtures/script-mixed.txt" 'Shape::area(int) const=1 helper=2 helper=1'
	expect_json out '[.events[] | .event, .samples] == ["cycles:u", 4, "page-faults", 1]'
	expect_json out '.events[0].functions[0] | .share == 0.5 and .object == "app"'
	expect_callers "$fixtures/script-mixed.txt" Shape::area 'main=50'
}

test_fields_after_the_object_are_no_part_of_a_name() {
	printf 'app 1 1.0: 1 cycles:  10 work+0x4 (/bin/app) ilen: 2 insn: %s\n' '01 d0' '31 c0' >script
	expect_rows script work=2
}

test_a_script_cut_within_a_line_invents_no_function() {
	head -n 14 "$fixtures/script-mixed.txt" >part.whole
	printf 'app 41 10.1: 1000 cycles:u:\n\t  402110 hel' | cat part.whole - >part
	expect_rows part 'Shape::area(int) const=1 helper=1 helper=1'
	expect_json out .truncated
}

test_recursion_counts_once_in_inclusive_cost() {
	printf 'main;walk;walk;walk 3\nmain;walk;leaf 1\nmain 4\n' >stacks
	expect_rows stacks 'main=4 walk=3 leaf=1' --inclusive
	expect_json out '[.events[0].functions[].inclusive_share] == [1, 0.5, 0.125]'
}

test_any_compression_is_found_from_the_content() {
	local file
	printf 'main;work 7\nmain 2\n' >stacks
	gzip <stacks >one
	zstd -q <stacks >two
	xz <stacks >three
	tar -czf four stacks
	for file in one two three four; do
		expect_rows - 'work=7 main=2' <"$file"
	done
}

test_names_are_demangled_and_cannot_steer_the_terminal() {
	printf '_ZN5Shape4areaEi 2\nevil\033]0;title\007name 1\n' >stacks
	expect_status 0 bisect top stacks
	expect_text out 'Shape::area(int)'
	expect_no_text out $'\033'
}

test_what_is_no_profile_is_refused_with_the_cause() {
	: >empty
	echo 'Dear maintainers,' >letter
	printf 'main;work 7\nmain;rest seven\nmain 1\n' >broken
	printf '# Overhead  Command\n   100.00%%  app\n' >commands
	seq 100000 | sed 's/^/main;f/; s/$/ 1/' | gzip | gzip | gzip | gzip >nested
	expect_refusal empty 'holds no samples'
	expect_refusal letter 'begins "Dear maintainers,"'
	expect_refusal broken 'line 2 is not a folded stack'
	printf 'main;work 7 9\nmain;rest 5 4\n' >difference
	expect_refusal difference 'two numbers on each line'
	expect_refusal commands '--sort dso,symbol'
	expect_refusal nested 'packed more than 3 times'
	expect_refusal "$BISECT" 'is a program'
	expect_refusal missing 'No such file'
}

test_rows_pasted_from_perfs_screen_are_read() {
	cat >screen <<-'END'
		Samples: 200  of event 'cycles:u', 4000 Hz, Event count (approx.): 2000000
		  Children      Self  Command  Shared Object  Symbol
		-  100.00%    10.00%  app      app            [.] main        ◆
		   - 90.00% main                                              ▒
		      + 60.00% copy                                           ▒
		        30.00% load                                           ▒
		+   60.00%    60.00%  app      libc.so.6      [.] copy        ▒
		    30.00%    30.00%  app      app            [.] load        ▒
		Tip: press ? for help
	END
	expect_rows screen 'copy=120 load=60 main=20'
	expect_json out '.events[0].event == "cycles:u"'
	{ echo 'After my patch:' && tail -n +3 screen; } >rows
	expect_status 0 bisect top --json rows
	expect_json out '[.events[0].functions[] | .name, .share] == ["copy", 0.6, "load", 0.3, "main", 0.1]'
}

test_rust_hashes_are_dropped_from_demangled_names_in_every_format() {
	local name=demo::scan::h0123456789abcdef file
	echo "main;$name 5" >folded
	printf 'demo 1 1.0: 1000 cycles:\n\t10 %s+0x4 (/bin/demo)\n\n' "$name" >script
	echo "   100.00%  demo  demo  [.] $name" >report
	for file in folded script report; do
		expect_status 0 bisect top --json "$file"
		expect_json out '.events[0].functions[0].name == "demo::scan"'
	done
}

test_a_recording_of_version_1_still_opens() {
	expect_rows "$fixtures/recording-1.rec" 'in_main=60 in_thread=42 in_child=30' --limit 3
	expect_json out '.events[0] | .event == "cpu-clock" and .samples == 149'
	expect_callers "$fixtures/recording-1.rec" in_thread 'spend=28'
}

test_a_recording_that_is_cut_short_keeps_its_total_and_its_costliest_stacks() {
	gzip -dc "$fixtures/recording-1.rec" | sed '/^sample/q' >part
	expect_status 0 bisect top --json part
	expect_json out '.truncated and .events[0].samples == 149 and (.events[0].functions | length) == 1'
	expect_text err truncated
}

test_a_recording_from_a_later_version_asks_for_an_upgrade() {
	gzip -dc "$fixtures/recording-1.rec" | sed '1s/1$/2/' >later
	expect_refusal later 'upgrade bisect'
	gzip -dc "$fixtures/recording-1.rec" | sed '2s/$/\tnew field\nnew-kind\t1/' >extended
	expect_rows extended 'in_main=60 in_thread=42 in_child=30' --limit 3
}

run_tests
