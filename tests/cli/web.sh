#!/bin/bash
# The dashboard's server: what it answers, what it refuses, and that it keeps answering.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

test_every_link_leads_somewhere_and_markup_stays_text() {
	local subject='</title><script>x</script> "><iframe> %s%n' name
	local function='f<marquee>&g"onload="%41+?#é' job='a "<style>" #1?' author="O'N \"&amp; onx=\"y"
	GIT_AUTHOR_NAME=$author web_hunt "$subject" "$function" --arg job "$job" '.name = $job |
		.benchmarks[0].name = "<base>&" | .boards = [{name: "<object>"}] |
		.components[0].commit_url = "https://example.org/{commit}"'
	web_start
	web_visit crawl "$site" >pages
	for name in findings finding/ job/ hunt/ history commit/ compare file/ api/v1/ metrics; do
		expect_text pages "$site$name"
	done
	grep "^${site}finding/" pages >finding
	for name in "$subject" "$function" "$author" "$job" '<base>&' '<object>'; do
		expect_text finding "$name"
	done
	web_get 200 search -G --data-urlencode 'q="><iframe>'
	expect_text body '&lt;script&gt;'
	expect_no_text body '<iframe'
	web_get 404 'job/%3Cscript%3E'
	expect_no_text body '<script'
}

test_the_link_in_a_report_opens_its_finding() {
	web_start
	web_hunt 'Be slow' parse --arg site "$site" '.dashboard = $site'
	web_get 200 "$(sed -n "s|.*$site||p" out | head -1)"
	expect_text body 'parse is 30% slower in compile'
	expect_text headers "Content-Security-Policy: default-src 'none'"
	expect_text headers 'X-Content-Type-Options: nosniff'
}

test_only_reports_logs_and_artifacts_can_be_fetched() {
	local path
	web_hunt 'Be slow' parse
	echo private | tee outside state/work/inside >/dev/null
	ln -s "$PWD/outside" state/reports/link.log
	ln -s ../work state/logs/folder
	mkfifo state/logs/pipe.log
	web_start
	for path in bisect.db work/inside ../outside "$PWD/outside" reports/../work/inside \
		reports/../../outside reports/%2e%2e/bisect.db reports/..%2fbisect.db \
		reports/%252e%252e/bisect.db reports//../bisect.db reports/link.log \
		logs/folder/inside logs/pipe.log reports reports/ reports/toy ''; do
		web_get 404 "file/$path"
	done
	web_get 400 'file/reports/toy%00.log'
	web_get 404 bisect.db

	path=$(cd state && echo reports/toy/*/report.html)
	web_get 200 "file/$path"
	cmp body "state/$path"
	expect_text headers 'Content-Disposition: attachment'
	echo '<script>' >state/logs/a.log
	web_get 200 file/logs/a.log
	expect_text headers 'Content-Type: text/plain'
}

test_a_bad_request_gets_a_4xx_that_names_the_cause() {
	local status path cause history='history?job=toy&benchmark=compile'
	web_hunt 'Be slow' parse
	web_start
	while read -r status path cause; do
		web_get "$status" "$path"
		web_get "$status" "api/v1/$path"
		expect_json body --arg cause "$cause" '.error | contains($cause)'
	done <<-END
		404 nowhere no page
		404 finding no page
		404 findings/1 no page
		400 finding/xyz hexadecimal
		400 finding/${culprit}0 hexadecimal
		404 finding/0000000000 0000000000
		404 finding/$good no finding
		404 finding/$culprit?job=other in that job
		400 findings?limit=0 from 1 to 500
		400 findings?limit=501 from 1 to 500
		400 findings?before=-1 whole number
		400 findings?before=99999999999999999999 whole number
		400 findings?status=bad one of confirmed
		400 findings?stauts=confirmed it takes job, status
		400 findings?job=toy&job=toy twice
		404 findings?job=other no job
		400 hunt/1e3 whole number
		404 hunt/99 no hunt
		400 history?job=toy needs the parameter "benchmark"
		404 history?job=toy&benchmark=other no benchmark
		404 $history&function=other function "other"
		404 $history&board=other no board
		404 $history&until=9999 until
		400 compare?before=$good both
		400 compare?before=$good&after=HEAD hexadecimal
		404 compare?before=$good&after=$bad&benchmark=other no benchmark
		400 search?q=%ff UTF-8
		400 search?q=%zz UTF-8
		400 search?q=a%00b UTF-8
		400 search?q=$(printf '%09000d' 0) longer than
	END
	for method in POST PUT DELETE; do
		web_get 405 '' -X "$method" -d x
	done
	web_get 200 '' --head
	web_get 200 'findings?job=&status=&utm_source=mail'
}

test_50_clients_are_answered_while_the_daemon_writes() {
	local crowd round
	web_hunt 'Be slow' parse
	bisect daemon --once job.json
	web_start
	touch answered
	web_visit crowd "$site" stop >answered &
	crowd=$!
	wait_until awk 'END { exit NR < 50 }' answered
	for round in 1 2; do
		history_pad 2
		history_commit 'Be slower' "parse=$((5000 + 4000 * round))" >/dev/null
		bisect submit job.json
		bisect daemon --once job.json
		web_get 200 api/v1/
		expect_json body --argjson round "$round" '.regressions | length == $round + 1'
	done
	touch stop
	wait "$crowd"
	expect_equal "$(cat web.log)" ''
}

test_a_prefix_that_the_proxy_passes_on_is_served() {
	web_hunt 'Be slow' parse
	web_start --prefix ci/perf/
	web_visit crawl "$site" >pages
	expect_text pages "/ci/perf/finding/$culprit"
	site=${site%ci/perf/}
	web_get 308 ci/perf
	expect_text headers 'Location: /ci/perf/'
	web_get 404 findings
	web_get 404 ci/perfect
}

test_an_empty_state_folder_is_shown_and_not_created() {
	web_start
	web_visit crawl "$site" >pages
	expect_text pages 'Nothing has been measured yet'
	[ ! -e state ] || fail 'the state folder was made'
}

test_a_database_that_cannot_be_read_is_no_404() {
	web_start
	mkdir state
	sqlite3 state/bisect.db 'CREATE TABLE other (x)'
	web_get 500 job/toy
	expect_no_text body "$PWD"
	expect_text web.log "another program's database"
	expect_status 2 bisect web --listen 127.0.0.1:0
	expect_text err "another program's database"
}

test_an_address_that_cannot_be_used_is_explained() {
	local address
	for address in 127.0.0.1 127.0.0.1:65536 ::1:80 http://127.0.0.1:80 ''; do
		expect_status 2 bisect web --listen "$address"
		expect_text err 'is not HOST:PORT'
	done
	expect_status 2 bisect web --listen 0 --prefix '/a?b'
	expect_text err --prefix
	web_start --listen 0
	address=${site#http://}
	expect_equal "${address%:*}" 127.0.0.1
	expect_status 2 bisect web --listen "${address%/}"
	expect_text err 'in use'
}

run_tests
