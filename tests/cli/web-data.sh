#!/bin/bash
# What the dashboard says, read from its JSON and its metrics.
# shellcheck disable=SC2016,SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

history='api/v1/history?job=toy&benchmark=compile'

# import COMMIT BOARD SAMPLES...: stores a run for each number.
import() {
	local samples
	for samples in "${@:3}"; do
		printf 'parse %s\nlex 90000\n' "$samples" >run.folded
		bisect import --quiet --job job.json --commit "$1" --benchmark compile --board "$2" \
			run.folded >/dev/null
	done
}

test_a_finding_is_the_one_that_show_prints() {
	web_hunt 'Be slow' parse
	web_start
	web_get 200 "api/v1/finding/${culprit:0:8}"
	bisect show "$culprit" --json >shown
	expect_json body --slurpfile shown shown '.regressions == $shown[0].regressions'
	web_get 200 api/v1/
	expect_json body --arg id "$culprit" '[.regressions[].first_bad, .jobs[].open_culprits] == [$id, 1]'
	bisect triage "$culprit" wont_fix
	web_get 200 api/v1/
	expect_json body '.regressions == [] and .jobs[0].open_culprits == 0'
	web_get 200 'api/v1/findings?triage=wont_fix'
	expect_json body '.regressions | length == 1'
}

test_a_function_steps_up_at_its_culprit() {
	web_hunt 'Be slow' parse
	web_start
	web_get 200 "$history&function=parse"
	expect_json body --arg id "$culprit" '([.commits[].commit] | index($id)) as $at |
		[.series[0].values[].mean] as $means |
		($means[:$at] - [null] | unique) == [5000] and ($means[$at:] - [null] | unique) == [6500]
		and [.commits[] | select(.findings[0].status == "confirmed").commit] == [$id]'
	web_get 200 "$history&function=lex"
	expect_json body '[.commits[].findings[]] == []'
	web_get 200 "$history"
	expect_json body '[.functions[].name] == ["optimize", "emit", "lex", "parse"]'
	web_get 200 "api/v1/compare?before=$good&after=$bad"
	expect_json body '.comparisons[0].functions[0] | [.name, .before, .after] == ["parse", 5000, 6500]'
}

test_paging_meets_each_commit_and_finding_once() {
	local cursor=''
	web_hunt 'Be slow' parse
	history_commit 'Be slower' lex=20000 >/dev/null
	expect_status 1 bisect run job.json --good "$bad" --bad main
	web_start
	while [ "$cursor" != null ]; do
		web_get 200 "$history&limit=2&until=$cursor"
		jq -r '.commits | reverse[].commit' body >>paged
		cursor=$(jq .older body)
	done
	history_git rev-list main | grep -Ff builds.log | diff - paged

	cursor=''
	while [ "$cursor" != null ]; do
		web_get 200 "api/v1/findings?limit=1&before=$cursor"
		jq '.regressions[].id' body >>findings
		cursor=$(jq .older body)
	done
	bisect list --json | jq '[.regressions[].id] | sort | reverse[]' | diff - findings
}

test_boards_are_never_compared_with_each_other() {
	local first second third
	first=$(history_new)
	second=$(history_commit Second)
	third=$(history_commit Third)
	history_job >job.json
	import "$first" fast 9900 10000 10100
	import "$second" slow 30000
	import "$third" fast 9901 10000 10099
	import "$third" slow 30001
	web_start
	web_get 200 "$history&function=parse"
	expect_json body '[.series[] | [.board, .values[].mean]] ==
		[["fast", 10000, null, 10000], ["slow", null, 30000, 30001]]'
	expect_json body '.series[0].values[0].noise | . > 0.0099 and . < 0.0101'
	web_get 200 "api/v1/compare?before=$first&after=$second"
	expect_json body '.comparisons == [] and .benchmarks[0].result == "not_comparable"'
	web_get 200 "api/v1/compare?before=$first&after=$third"
	expect_json body '[.comparisons[] | .board, .runs, .total.verdict] == ["fast", [3, 3], "unproven"]'
	web_visit crawl "$site" >/dev/null
}

test_failures_and_shared_payloads_are_shown_as_such() {
	local first same broken crash commit
	first=$(history_new)
	history_job >job.json
	same=$(history_commit 'Change only tests')
	broken=$(history_commit 'Break the build' BROKEN=1)
	crash=$(history_commit 'Crash' BROKEN=0 CRASH=1)
	for commit in "$crash" "$same" "$broken"; do
		bisect run job.json --good "$first" --bad "$commit" >/dev/null 2>&1 || true
	done
	web_start
	web_get 200 "$history"
	expect_json body '[.commits[].failure] == [null, null, "build_failed", "crashed"]'
	expect_json body '.series[0].values | .[0].mean == .[1].mean and .[2:] == [null, null]'
	web_get 200 "api/v1/compare?before=$first&after=$same"
	expect_json body '.benchmarks[0].result == "identical"'
	web_get 200 "api/v1/commit/$broken"
	web_get 200 "file/$(jq -r '.measured[0].benchmarks[0].build.log | @uri' body)"
	web_visit crawl "$site" >/dev/null
}

test_search_finds_commits_and_functions() {
	web_hunt 'Unroll 100% of loops' find_class
	web_start
	for text in "${culprit:0:7}" "+${culprit^^}+" unroll 100%25; do
		web_get 200 "api/v1/search?q=$text"
		expect_json body --arg id "$culprit" '[.commits[] | .commit, .status] == [$id, "confirmed"]'
	done
	for text in CLASS _; do
		web_get 200 "api/v1/search?q=$text"
		expect_json body '[.functions[] | .function, .benchmark] == ["find_class", "compile"]'
	done
}

test_prometheus_reads_the_health_of_the_farm() {
	/usr/bin/python3 -c 'import prometheus_client' || skip 'needs python3-prometheus-client'
	web_hunt 'Be slow' parse '.name = "a\"b\\c" | .boards = [{name: "here"}]'
	sqlite3 state/bisect.db "INSERT INTO board (name, state, faults) VALUES ('gone', 'set_aside', 4)"
	web_start
	web_get 200 metrics
	/usr/bin/python3 - >samples <<-'END'
		from prometheus_client.parser import text_string_to_metric_families as parse
		for family in parse(open("body").read()):
		    for sample in family.samples:
		        print(sample.name, *sample.labels.values(), int(sample.value), end=";\n")
	END
	expect_text samples 'bisect_job_open_culprits a"b\c 1;'
	expect_text samples 'bisect_board_up here 1;'
	expect_text samples 'bisect_board_up gone 0;'
	expect_text samples 'bisect_board_faults gone 4;'
	expect_text samples 'bisect_daemon_running 0;'
	expect_text samples "bisect_runs_total $(sqlite3 state/bisect.db 'SELECT count(*) FROM run');"
	sed -n 's/^# TYPE \([^ ]*\).*/\1/p' body | while read -r name; do
		expect_text "$BISECT_SOURCE/docs/dashboard.md" "\`$name\`"
	done
}

run_tests
