# shellcheck shell=bash
# A dashboard on a free port of loopback. Source lib.sh and history.sh first.

# A sanitizer tells of a leak only by the status with which the server ends.
web_stop() {
	kill -TERM "$web_pid"
	wait "$web_pid" || fail "bisect web ended badly: $(cat web.log)"
}

# web_start [OPTION...]: sets $site, which ends in a slash. The server ends with the test.
web_start() {
	: >web.json
	"$BISECT" web --listen 127.0.0.1:0 --json "$@" >>web.json 2>web.log &
	web_pid=$!
	trap web_stop EXIT
	wait_until grep -q '}' web.json
	site=$(jq -er .url web.json)
}

# web_get STATUS PATH [CURL_OPTION...]: leaves the reply in the files body and headers.
web_get() {
	local status
	status=$(curl -sS --noproxy '*' --globoff --path-as-is -o body -D headers \
		-w '%{http_code}' "${@:3}" "$site$2")
	[ "$status" = "$1" ] || fail "$2: status $status, not $1: $(head -c 3000 body web.log)"
}

# Runs a command of visit.py.
web_visit() {
	/usr/bin/python3 -B "$BISECT_SOURCE/tests/support/visit.py" "$@"
}

# web_hunt SUBJECT FUNCTION [JQ_OPTION...] [JQ_FILTER]: hunts a history in which the commit
# $culprit, between $good and $bad, makes the function 30% slower.
# shellcheck disable=SC2034
web_hunt() {
	history_new >/dev/null
	good=$(history_commit 'Start' "$2=5000")
	history_pad 3
	culprit=$(history_commit "$1" "$2=6500")
	history_pad 2
	bad=$(history_git rev-parse HEAD)
	history_job "${@:3}" >job.json
	expect_status 1 bisect run job.json --good "$good" --bad "$bad"
}

# web_read PATH [CURL_OPTION...]: also leaves the page's words, on one line, in the file text.
web_read() {
	web_get 200 "$@"
	web_visit words <body >text
}

# web_follow TEXT: reads the page behind the first link in the file body whose words have the text.
web_follow() {
	local address
	address=$(web_visit link "$1" <body)
	web_read "${address#*./}"
}

# web_copy_findings FIRST LAST JOB: gives each finding of that job's first hunt to more commits,
# whose ids are those numbers.
web_copy_findings() {
	sqlite3 state/bisect.db <<-END
		CREATE TEMP TABLE copies AS SELECT finding.*, value FROM finding, generate_series($1, $2)
			WHERE hunt = (SELECT min(hunt.id) FROM hunt JOIN job ON job.id = job WHERE name = '$3')
			AND first_bad NOT LIKE '%00000000' ORDER BY function, value;
		UPDATE copies SET id = NULL, first_bad = printf('%04d%036d', value, 0);
		ALTER TABLE copies DROP COLUMN value;
		INSERT OR IGNORE INTO revision (sha, subject, author_name, author_email, committed_at)
			SELECT first_bad, 'Change ' || substr(first_bad, 1, 4), 'A. Name', '', 1 FROM copies;
		INSERT INTO finding SELECT * FROM copies;
	END
}
