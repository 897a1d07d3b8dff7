#!/bin/bash
# The dashboard counts, lists and triages commits, each within its job.
# shellcheck disable=SC2016,SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

# hunt COSTS...: $culprit sets those costs.
hunt() {
	good=$(history_new)
	culprit=$(history_commit 'Be slow' "$@")
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
}

# In a second job, "other", the culprit costs far more.
hunt_in_another_job() {
	history_job '.name = "other" | .dashboard = "https://example.org/" |
		.benchmarks[0].build += "; sed -i s/6500/9000/ parse"' >other.json
	expect_status 1 bisect run other.json --good "$good" --bad main
}

test_the_command_on_a_page_works_from_an_empty_state_folder() {
	local command
	hunt parse=6500
	web_start
	web_read ''
	web_follow 'parse is 30% slower'
	expect_no_text body "$PWD/state"
	command=$(sed -n 's/.*>\(bisect reproduce [^<]*\)<.*/\1/p' body)
	BISECT_STATE=$PWD/empty no_proxy='*' expect_status 1 eval "$command --yes"
	expect_text out Reproduced

	web_read "finding/$culprit" -H 'X-Forwarded-For: 127.0.0.1'
	expect_text text '--from manifest.json Download the manifest first'
}

test_commits_are_counted_and_paged_whole() {
	local cursor=''
	hunt parse=6500 lex=20000 emit=40000
	web_copy_findings 1 64 toy
	web_start
	web_read ''
	expect_text text 'Open culprits 65 '
	bisect triage 0001 invalid && bisect triage 0002 fixed && bisect triage 0003 wont_fix
	bisect triage 0004 invalid --function lex
	web_read ''
	expect_text text 'Open culprits 62 '
	web_read job/toy
	web_follow 'All 62 open culprits'
	expect_equal "$(grep -c '^<li>' body)" 25
	web_follow Older
	web_follow Older
	expect_equal "$(grep -c '^<li>' body)" 12

	while [ "$cursor" != null ]; do
		web_get 200 "api/v1/findings?limit=13&before=$cursor"
		expect_json body '.regressions | group_by(.first_bad) | length == 13 and all(length == 3)'
		jq '.regressions[].id' body >>seen
		cursor=$(jq .older body)
	done
	expect_equal "$(sort -u seen | wc -l) $(wc -l <seen)" '195 195'
}

test_each_job_opens_its_own_figures() {
	hunt parse=6500
	hunt_in_another_job
	expect_text out "https://example.org/finding/$culprit?job=other"
	bisect triage "$culprit" acknowledged --job other --note 'Only here'
	web_start
	web_read job/toy
	web_follow 'parse is 30% slower'
	expect_text text 'from 5000 to 6500'
	expect_no_text text 'Only here'
	expect_no_text body reports/other
	web_follow 'other +80%'
	expect_text text 'from 5000 to 9000'
	expect_text text 'Only here'
	expect_no_text body reports/toy
	web_read "finding/$culprit"
	expect_text text 'from 5000 to 6500'
	web_read findings
	expect_equal "$(grep -c '^<li>' body)" 1
	expect_text text 'toy +30%'
}

test_one_invalid_function_does_not_close_its_commit() {
	hunt parse=6500 lex=20000 emit=40000
	bisect triage "$culprit" invalid --function emit
	web_start
	web_read findings
	expect_text text 'lex is 33% slower in compile and 2 more'
	expect_text text '2 open, 1 invalid'
	web_follow 'lex is'
	expect_text text 'Triage 2 open, 1 invalid'
	expect_text text "bisect triage ${culprit:0:12} acknowledged --job toy"
}

test_a_new_function_has_no_percentage() {
	hunt audit=9000
	web_start
	web_read ''
	expect_text text 'new audit is newly hot'
	web_read 'history?job=toy&benchmark=compile&function=audit'
	expect_text text 'confirmed: audit new'
	! grep -E '[0-9]{4}%' text || fail 'a percentage of nothing'
}

test_no_link_leads_to_a_log_that_gc_has_removed() {
	good=$(history_new)
	history_commit Break BROKEN=1 >/dev/null
	culprit=$(history_commit 'Mend' BROKEN=0 parse=6500)
	history_job >job.json
	expect_status 1 bisect run job.json --good "$good" --bad main
	web_start
	find state/logs -exec touch -d '2 days ago' {} +
	expect_status 0 bisect gc --limit 0
	web_read "finding/$culprit"
	web_follow 'halve the range; does not build'
	expect_text headers text/plain
	bisect triage "$culprit" wont_fix
	expect_status 0 bisect gc --limit 0
	web_read "finding/$culprit"
	expect_text text 'status 1 (its file has been removed)'
	rm state/reports/toy/*/*.log
	web_visit crawl "$site" >pages
	expect_text pages "finding/$culprit"
}

# post STATUS FORM [CURL_OPTION...]: as a login proxy passes on a form of the site's own page.
post() {
	web_get "$1" "finding/$culprit?job=toy" -d "$2" -H 'Host: ci.example.org' "${@:3}"
}

test_triage_from_the_page_needs_its_option_a_user_and_the_site_s_own_origin() {
	local user=(-H 'X-User: ann') origin=(-H 'Origin: https://ci.example.org') other id
	hunt parse=6500 lex=20000
	hunt_in_another_job
	web_start
	post 405 state=invalid "${user[@]}" "${origin[@]}"
	web_stop
	expect_status 2 bisect web --listen 0 --triage-header X-User
	expect_text err 'needs --host'

	web_start --host ci.example.org --triage-header X-User
	post 403 state=invalid "${origin[@]}"
	post 403 state=invalid "${origin[@]}" -H 'X-Remote-User: ann'
	post 403 state=invalid "${origin[@]}" "${user[@]}" -H 'X-User: bob'
	post 403 state=invalid "${user[@]}"
	post 403 state=invalid "${user[@]}" "${origin[@]}" -H 'Sec-Fetch-Site: same-site'
	for other in null https://example.org https://ci.example.org:8443 https://ci.example.org.example; do
		post 403 state=invalid "${user[@]}" -H "Origin: $other"
	done
	post 400 state=gone "${user[@]}" "${origin[@]}"
	post 400 "state=invalid&note=$(printf '%02001d' 0)" "${user[@]}" "${origin[@]}"
	post 413 "state=invalid&note=$(printf '%070000d' 0)" "${user[@]}" "${origin[@]}"
	post 404 'state=invalid&findings=99' "${user[@]}" "${origin[@]}"
	bisect list --json >listed
	expect_json listed 'all(.regressions[]; .triage == "open")'

	id=$(jq '.regressions[] | select(.job == "toy" and .function == "lex").id' listed)
	post 303 "state=wont_fix&findings=$id&note=It+is+%3Cb%3Eworth+it" "${user[@]}" "${origin[@]}"
	bisect list --json --triage wont_fix >listed
	expect_json listed '[.regressions[] | .job, .function, .triaged_by, .triaged_at > 0] ==
		["toy", "lex", "ann", true]'
	web_read "finding/$culprit?job=toy" -H 'Host: ci.example.org' "${user[@]}"
	grep -qE 'will not fix: It is <b>worth it \(by ann at [0-9-]+ [0-9:]+ UTC' text || fail "$(cat text)"
	post 303 'state=fixed&findings=every+job' "${user[@]}" "${origin[@]}"
	bisect list --json >listed
	expect_json listed '[.regressions[].triage] == ["fixed", "fixed", "fixed", "fixed"]'
}

test_only_the_given_host_names_are_answered() {
	local host
	expect_status 2 bisect web --listen 0 --host https://ci.example.org/
	expect_text err --host
	web_start --host ci.example.org --host '[::1]:8080'
	for host in ci.example.org CI.example.org:8443 '[::1]:8080'; do
		web_get 200 '' -H "Host: $host"
	done
	for host in example.org ci.example.org.example ci.example.org:x '[::1]:80' ''; do
		web_get 421 metrics -H "Host: $host"
	done
	web_get 421 style.css
}

test_search_forgives_case_accents_order_and_spaces() {
	local text type='db::Table<std::basic_string<char, std::char_traits<char> >, std::pair<int, float> >'
	history_new >/dev/null
	culprit=$(GIT_AUTHOR_NAME='Émile Sørensen' GIT_AUTHOR_EMAIL=es@example.org \
		history_commit 'Unroll the inner loops')
	history_job >job.json
	printf '%s 100\n' "$type::insert(int)" "$type::erase(int)" "${type/float/long}::erase(int)" >run.folded
	bisect import --job job.json --commit main run.folded
	web_start
	for text in émile Emile sorensen 'loops unroll' 'inner ÉMILE' '<es@example.org>'; do
		web_get 200 api/v1/search -G --data-urlencode "q=$text"
		expect_json body --arg id "$culprit" '[.commits[].commit] == [$id]'
	done
	web_get 200 'api/v1/search?q=outer+loops'
	expect_json body '.commits == []'
	for text in 'pair<int,float>' 'pair<int, float>' 'Table<...float...>::'; do
		web_get 200 api/v1/search -G --data-urlencode "q=$text"
		expect_json body '.functions | length == 2'
	done
	web_read 'search?q=table'
	for text in '<...>::insert(int)' '<...float...>::erase(int)' '<...long...>::erase(int)'; do
		expect_text text "db::Table$text"
	done
	web_follow insert
	expect_text text "$type::insert(int)"
}

run_tests
