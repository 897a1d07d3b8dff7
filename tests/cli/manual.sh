#!/bin/bash
# The manual pages and the completion against the program and the schema.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$(dirname "$0")/../support/history.sh"

# Leaves a page in ./page as people read it, with each paragraph on one line.
render() {
	command -v groff >/dev/null || skip "groff is missing"
	expect_status 0 groff -man -ww -Tascii -P-cbou -rLL=2000n "$BISECT_BUILD/$1"
	expect_equal "$(cat err)" ''
	tr -s ' ' <out >page
}

commands() {
	sed -n 's/^COMMAND(\(.*\))$/\1/p' "$BISECT_SOURCE/src/cli/commands.def"
}

test_the_page_has_all_that_each_command_says_of_itself() {
	local command line section
	render bisect.1
	for command in $(commands); do
		# The command's own section, and the options that all share.
		awk -v start="^ bisect $command( |\$)" '/^[A-Z]/ { part = $0; own = 0 }
			part == "COMMANDS" && /^   bisect / { line = $0; sub(/^ +/, " ", line); own = line ~ start }
			own || part == "OPTIONS"' out | tr -s ' \n' ' ' >section
		expect_text section " bisect $command "
		section=$(<section)
		while IFS= read -r line; do
			[[ $section == *"$line"* ]] || fail "the page lacks this of $command: $line"
		done < <(bisect "$command" --help | sed '1,2d; /Options:$/d; /^$/d; s/^ *//' | tr -d '`' | tr -s ' ')
	done
}

test_the_page_has_every_variable_of_the_program() {
	local name
	render bisect.1
	grep -rhoE '"BISECT_[A-Z_]+[="]' --include='*.c' "$BISECT_SOURCE/src" | tr -d '"=' | sort -u >names
	expect_text names BISECT_OBJDUMP
	while read -r name; do
		expect_text page "$name"
	done <names
}

test_the_job_page_has_every_key_of_the_schema() {
	local key
	render bisect-job.5
	jq -r '[.. | objects | .properties? // {} | to_entries[]
		| select(.value.description? and (.value."$ref" // "" | . as $to
			| any("thresholds", "budget", "time_limits", "builders", "watch", "mail", "webhook",
				"upload", "experiments", "reviews"; $to == "#/$defs/" + .) | not)).key] | unique[]' \
		"$BISECT_SOURCE/docs/job.schema.json" >keys
	expect_text keys cache_limit
	while read -r key; do
		grep -qE "^ ([a-z_]+\.)?$key( |\$)" page || fail "$key has no entry"
	done <keys
	expect_text page 'cache_limit (default: "20G")'
	expect_text page 'name (required)'
	# shellcheck disable=SC2016
	expect_text page '"build": "make install PREFIX=\"$BISECT_PREFIX\""}'
	! grep -E '`|\]\(|^ \|' page || fail "Markdown is left"
}

# offers WORD...: what is offered for the last word.
offers() (
	set +eu
	# shellcheck source=contrib/completion.bash
	. "$BISECT_BUILD/completions/bisect"
	COMP_WORDS=("$BISECT" "$@") COMP_CWORD=$#
	_bisect
	printf '%s\n' "${COMPREPLY[@]}" | sort | paste -s -d ' '
)

test_commands_options_and_files_are_completed() {
	mkdir 'a folder'
	touch 'a job.json'
	expect_equal "$(offers '')" "$(commands | sort | paste -s -d ' ')"
	expect_equal "$(offers --state elsewhere rep)" reproduce
	expect_equal "$(offers run --go)" --good
	expect_equal "$(offers gc --dr)" --dry-run
	expect_equal "$(offers run a)" 'a folder a job.json'
	expect_equal "$(offers run --state '')" 'a folder'
	expect_equal "$(offers run --state =)" 'a folder'
	expect_equal "$(offers record -o 'a j')" 'a job.json'
	expect_equal "$(offers record -p '')" ''
	expect_equal "$(offers list --status = c)" confirmed
	expect_equal "$(offers export --job toy f)" 'findings folded'
	expect_equal "$(offers passes f.c a)" ''
	git init -q -b 'a-branch' && git commit -q --allow-empty -m First
	expect_equal "$(offers reproduce 1a2b --fix a-)$(offers export csv a-)" a-brancha-branch
}

test_culprits_and_their_states_are_completed() {
	culprit=$(history_slow)
	history_job >job.json
	expect_status 1 bisect run job.json --good good --state other
	expect_equal "$(offers show '')" ''
	expect_equal "$(offers show --state = other '')" "${culprit:0:12}"
	expect_equal "$(offers triage "$culprit" -m why w)" wont_fix
}

run_tests
