# shellcheck shell=bash
# For tests of how the daemon follows the job of history.sh. Source lib.sh and history.sh first.

# job [JQ_OPTION...] [JQ_FILTER]: writes job.json. Its mail goes to state/outbox.
job() {
	history_job "$@" | jq '.mail = {from: "ci@example.org", to: ["list@example.org"],
		maintainers: ["admin@example.org"], authors: true, dry_run: true} |
		.experiments //= {on_demand: true}' >job.json
}

# pass [STATUS]: one visit of cron.
# shellcheck disable=SC2120
pass() {
	expect_status "${1-0}" bisect daemon --once job.json
}

# shellcheck disable=SC2120
watch() {
	history_new >/dev/null
	job "$@"
	pass
}

expect_listed() {
	bisect list --real --json >listed
	expect_findings listed "$@"
}

expect_status_json() {
	bisect status --json >status.json
	expect_json status.json "$@"
}

expect_all_judged() {
	expect_status_json --arg tip "$(history_git rev-parse main)" \
		'.jobs[0] | [.baseline, .behind, .unjudged, .problem] == [$tip, 0, [], null]'
}

# expect_unjudged BENCHMARK FROM TO TEXT: this is the only stretch, and its reason has the text.
expect_unjudged() {
	expect_status_json --arg stretch "$1 $2 $3" --arg text "$4" '.jobs[0].unjudged | length == 1 and
		(.[0] | "\(.benchmark) \(.from) \(.to)" == $stretch and (.reason | contains($text)))'
}

# messages_to ADDRESS [TEXT]: counts those with the text in their subject.
messages_to() {
	sqlite3 state/bisect.db "SELECT count(*) FROM message JOIN delivery ON message = message.id
		WHERE recipient = '$1' AND instr(subject, '${2-}')"
}
