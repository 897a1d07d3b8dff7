#!/bin/bash
# list, show, and the files that a hunt publishes.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# hunt PADDING [JQ_FILTER]: sets $culprit, which has that many commits on each side, and $published.
hunt() {
	good=$(history_new)
	history_pad "$1"
	seq 3000 >repo/long.txt
	culprit=$(history_commit 'Parse <b>twice</b>' parse=6500)
	history_pad "$1"
	history_job "${@:2}" >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	published=state/reports/toy/1-${culprit:0:12}
}

show_gives_the_report_that_run_printed() {
	mv out printed
	expect_status 0 bisect show "${culprit:0:7}"
	expect_equal "$(head -n "$(wc -l <out)" printed)" "$(cat out)"
	for part in 'parse is 30% slower in compile' 'Test Author <author@example.org>' \
		'from 5000 to 6500' aarch64-linux-gnu -O2 "bisect reproduce ${culprit:0:12}"; do
		expect_text out "$part"
	done
}

the_commit_is_cut_at_1000_lines() {
	bisect show "$culprit" | sed '1,/^The commit/d' >commit
	expect_text commit '+900'
	expect_no_text commit '+1001'
	expect_status 0 bisect show "$culprit" --no-commit
	expect_no_text out '+900'
}

the_evidence_lists_every_build_and_the_confirming_pairs() {
	expect_status 0 bisect show "$culprit" --json
	expect_equal "$(jq -r '.regressions[0].evidence.commits[].commit' out | sort)" \
		"$(sort -u builds.log)"
	expect_json out '.regressions[0] | .pairs > 0 and .pairs == (.evidence.pairs | length) and
		all(.evidence.pairs[]; .before == 5000 and .after == 6500)'
	expect_status 0 bisect show "$culprit" --evidence
	grep -q "${culprit:0:12} .* 6500 .*+30%.*first bad" out || fail "$(cat out)"
}

the_page_needs_no_other_file() {
	expect_status 0 bisect show "$culprit" --html page.html
	expect_text page.html 'Parse &lt;b&gt;twice'
	expect_text page.html '<svg'
	for outside in '<script' '<link' 'src=' 'url(' '@import'; do
		expect_no_text page.html "$outside"
	done
}

the_folder_holds_the_reports_and_each_side_s_artifacts() {
	expect_equal "$(tar -xOf "$published/compile-baseline.tar.gz")" 5000
	expect_equal "$(tar -xOf "$published/compile-last-good.tar.gz")" 5000
	expect_equal "$(tar -xOf "$published/compile-first-bad.tar.gz")" 6500
	expect_text "$published/report.txt" 'parse is 30% slower'
	expect_text "$published/report.html" 'parse is 30% slower'
	expect_json "$published/report.json" --arg sha "$culprit" '.regressions[0].first_bad == $sha'
	expect_text "$published/cc-first-bad.component.log" "$culprit"
}

a_report_outlives_the_mirror_and_the_caches() {
	bisect show "$culprit" --evidence >before
	(cd state && rm -rf mirrors payloads profiles logs builders prefixes)
	expect_equal "$(bisect show "$culprit" --evidence)" "$(cat before)"
}

# These share a hunt, which takes far longer than any of them.
test_a_culprit_is_told_by_show_its_page_and_its_folder() {
	hunt 3 '.target = "aarch64-linux-gnu" | .flags = "-O2" | .benchmarks[0] |=
		(.artifacts = ["*.s"] | .build += " && cp parse parse.s")'
	show_gives_the_report_that_run_printed
	the_commit_is_cut_at_1000_lines
	the_evidence_lists_every_build_and_the_confirming_pairs
	the_page_needs_no_other_file
	the_folder_holds_the_reports_and_each_side_s_artifacts
	a_report_outlives_the_mirror_and_the_caches
}

strict_fails_a_reproduction_that_could_not_tell() {
	jq '.job.budget.runs = 2' "$published/manifest.json" >short.json
	expect_status 3 bisect reproduce "$culprit" --from short.json --yes --strict --json
	expect_json out '.verdict == "inconclusive"'
	expect_status 0 bisect reproduce "$culprit" --from short.json --yes
}

a_published_report_gives_a_command_for_a_reader_elsewhere() {
	local command
	expect_no_text "$published/report.html" "$PWD/state"
	command=$(grep -o 'bisect reproduce [^<]*' "$published/report.html")
	cp -r "$published" downloads
	cd downloads
	expect_status 2 bisect reproduce "$culprit" --state empty
	expect_text err --from
	expect_status 1 eval "$command --yes --state empty"
}

test_a_published_manifest_is_reproduced() {
	hunt 0
	strict_fails_a_reproduction_that_could_not_tell
	a_published_report_gives_a_command_for_a_reader_elsewhere
}

test_long_names_are_shortened_and_the_rest_waits_for_evidence() {
	local type slower=() usual=() name
	name='db::Table<std::basic_string<char, std::char_traits<char> >, TYPE, std::less<void> >::put(int)'
	for type in float int long bool; do
		usual+=("${name/TYPE/$type}=20000")
		slower+=("${name/TYPE/$type}=30000")
	done
	history_new >/dev/null
	good=$(history_commit 'Add tables' "${usual[@]}" optimize=2000000)
	culprit=$(history_commit 'Check keys' "${slower[@]}" "${name/TYPE/float}=40000")
	history_job '.thresholds.hot = "0.5%" | .benchmarks[0].run = "for f in [a-z]*; do
		echo \"$f $(cat \"$f\")\"; done >OUT" | .experiments.on_demand = true |
		.mail = {from: "ci@example.org", to: "list@example.org", dry_run: true}' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	sqlite3 state/bisect.db 'SELECT subject FROM message' >subjects
	expect_text subjects 'db::Table<...float...>::put(int) is 100% slower'
	expect_status 0 bisect show "$culprit" --no-commit
	expect_text out 'CONFIRMED: db::Table<...float...>::put(int) is 100% slower in compile'
	expect_equal "$(grep -c '^compile .*db::Table' out)" 4
	expect_no_text out char_traits
	expect_status 0 bisect show "$culprit" --evidence --no-commit
	expect_equal "$(grep -c char_traits out)" 4
	expect_status 0 bisect list
	expect_equal "$(grep -o 'db::Table<[^ ]*' out | sort -u | wc -l)" 4
	expect_status 0 bisect triage "$culprit" invalid --function 'db::Table<...float...>::put(int)' --json
	expect_json out --arg name "${name/TYPE/float}" '[.regressions[].function] == [$name]'
	expect_status 0 bisect top "$culprit"
	expect_no_text out char_traits
	expect_status 0 bisect top "$culprit" --whole-names
	expect_text out "${name/TYPE/float}"
	expect_status 1 bisect compare job.json "$good" main --markdown summary.md
	expect_equal "$(grep -o 'db::Table<[^ ]*' summary.md | sort | uniq -c | grep -c ' 2 ')" 4
}

test_a_hunt_ends_with_a_warning_when_nothing_can_be_published() {
	mkdir -p state
	touch state/reports
	hunt 0
	expect_text out 'parse is 30% slower'
	expect_text out 'The report lacks its details'
	expect_status 1 bisect reproduce "$culprit"
}

test_a_clean_range_publishes_nothing() {
	good=$(history_new)
	history_pad 2
	history_job >job.json
	expect_status 0 bisect run job.json --good "$good" --bad main
	expect_text out 'No regression was found'
	[ ! -e state/reports ] || fail 'it made reports'
}

test_a_reverted_culprit_names_its_revert() {
	local revert
	history_git tag good "$(history_new)"
	culprit=$(history_commit 'Parse twice' parse=6500)
	history_git revert --no-edit "$culprit" >/dev/null
	revert=$(history_git rev-parse HEAD)
	history_commit 'Parse with more care' parse=6600 >/dev/null
	history_job >job.json
	expect_status 1 bisect run job.json --good good --bad main --json
	expect_json out --arg id "$revert" '[.regressions[] | [.subject, .fixed_by, .reverted]] | sort ==
		[["Parse twice", $id, true], ["Parse with more care", null, false]]'
	expect_status 0 bisect show "$culprit"
	expect_text out "Reverted by  ${revert:0:12}"
}

test_strict_passes_only_what_was_judged() {
	culprit=$(history_slow)
	history_job >job.json
	expect_status 0 bisect run job.json --good good --bad "$culprit^" --strict --json
	expect_json out '.verdict == "clear" and .unjudged == []'
	expect_status 1 bisect run job.json --good good --bad main --strict --json
	expect_json out '.verdict == "regressed" and .regressions[0].fixed_by == null'
	expect_status 1 bisect reproduce "$culprit" --strict
	expect_status 3 bisect run job.json --good main --bad main --strict
	expect_text err 'the range is empty'

	history_job '.budget = {builds: 3}' >job.json
	expect_status 3 bisect run job.json --good good --bad main --fresh --strict --json
	expect_json out '.verdict == "unproven" and .unjudged[0].benchmark == "compile"'
	expect_status 0 bisect run job.json --good good --bad main
	expect_text out UNPROVEN
}

test_a_benchmark_without_enough_samples_is_not_clear() {
	history_new >/dev/null
	good=$(history_commit 'Do little' parse=1 lex=1 emit=0 optimize=0)
	history_pad 1
	history_job '.budget = {runs: 12}' >job.json
	expect_status 3 bisect run job.json --good "$good" --bad main --strict --junit out.xml
	expect_no_text out CLEAR
	expect_text out.xml '<skipped'
}

test_list_filters_and_shows_a_repeated_finding_once() {
	hunt 0
	history_commit 'Lex twice' lex=30000 >/dev/null
	expect_status 1 bisect run job.json --good "$good" --bad main
	expect_status 0 bisect list --json --real
	expect_json out '[.regressions[].function] | sort == ["lex", "parse"]'
	expect_status 0 bisect list --limit 1
	expect_equal "$(wc -l <out)" 2
	expect_status 0 bisect list --json --job other
	expect_json out '.regressions == []'
	expect_status 2 bisect list --status confirm
	expect_text err 'not one of confirmed'
}

test_reading_an_empty_state_creates_nothing() {
	expect_status 0 bisect list --json
	expect_json out '.regressions == []'
	expect_status 2 bisect show abcdef
	expect_text err 'no finding about abcdef'
	expect_status 2 bisect reproduce abcdef
	[ ! -e state ] || fail 'it made the state folder'
}

# Real machine code: the commit adds a division to a function that is only measured by size.
test_the_listing_shows_new_instructions_with_their_source_line() {
	command -v objdump >/dev/null || skip 'no objdump'
	good=$(history_new)
	culprit=$(history_commit 'Divide' DIVIDE=1)
	cat >main.c <<-'END'
		volatile unsigned divisor = 7;
		unsigned mix(unsigned value) {
		#ifdef DIVIDE
			value /= divisor;
		#endif
			return value + 1;
		}
		int main(int count, char **words) { return mix(count); }
	END
	history_job '.metric = "size" | .benchmarks = [{name: "compile", build:
		"cc -g -O1 -fno-inline $(ls $BISECT_PREFIX | grep DIV | sed s/^/-D/) $BISECT_JOB_DIR/main.c"}]' \
		>job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	grep -q '^+ .*div' out || fail "$(cat out)"
	expect_text out 'main.c:4'
	expect_status 1 bisect reproduce "$culprit"
}

test_a_new_function_is_called_new_and_given_no_percentage() {
	good=$(history_new)
	culprit=$(history_commit 'Audit' audit=9000)
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	expect_text out 'audit is newly hot in compile'
	expect_text out 'New, from 0 to 9000 samples a run'
	expect_no_text out 'slower'
}

# "parse" is real code, which the culprit pushes along; what it costs is still made up.
test_moved_code_is_called_a_layout_effect_with_both_addresses() {
	command -v nm >/dev/null || skip 'no nm'
	good=$(history_new)
	culprit=$(history_commit 'Add padding' parse=6500 PADDING=80)
	cat >main.c <<-'END'
		__asm__(".text\n.balign 64\n.skip 64 + " PADDING);
		int parse(int value) { return 3 * value + 1; }
		int main(int count, char **words) { return parse(count); }
	END
	history_job '.benchmarks[0].build += " && cc -o PROGRAM " +
		"-DPADDING=\\\"$(cat PADDING || echo 0)\\\" $BISECT_JOB_DIR/main.c"' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main --json
	expect_json out '[.regressions[] | [.function, .code]] == [["parse", "moved"]]'
	bisect reproduce "$culprit" --build-only sides >out 2>err
	bisect show "$culprit" | tr -s '\n ' ' ' >report
	expect_text report 'a layout effect'
	expect_text report "from $(address_of_parse last-good) (aligned to"
	expect_text report "to $(address_of_parse first-bad) (aligned to 16)"
}

address_of_parse() {
	nm "sides/$1/benchmarks/compile/PROGRAM" | sed -n 's/^0*\(.*\) T parse$/0x\1/p'
}

test_the_speed_of_a_benchmark_that_fails_is_not_claimed_for_the_whole_range() {
	good=$(history_new)
	history_pad 2
	history_commit 'Crash' CRASH=1 >/dev/null
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	expect_text out 'Where it works: +0.0%'
}

test_a_crash_says_how_and_which_functions_changed() {
	good=$(history_new)
	culprit=$(history_commit 'Give up' STATUS=3)
	cat >main.c <<-'END'
		int verdict(void) { return STATUS + 1000; }
		int bystander(void) { return 1000; }
		int main(void) { return verdict() - bystander(); }
	END
	history_job '.benchmarks[0] += {run: "./a.out && echo main 5000 >OUT", build:
		"cc -DSTATUS=$(cat $BISECT_PREFIX/STATUS || echo 0) $BISECT_JOB_DIR/main.c"}' >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main --json
	expect_json out '.regressions[0] | (.detail | contains("status 3")) and
		[.why.changed.functions[].name] == ["verdict"]'
}

run_tests
