# shellcheck shell=bash
# Completion for bisect(1). Commands and options are read from --help, so they fit any version.

_bisect_offer() {
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(
		while IFS= read -r word; do
			[[ $word && $word == "$current"* ]] && printf '%s\n' "$word"
		done | sort -u
	)
}

_bisect_words() {
	_bisect_offer < <(printf '%s\n' "$@")
}

# _bisect_paths -f|-d
_bisect_paths() {
	compopt -o filenames 2>/dev/null
	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$current")
}

_bisect_culprits() {
	_bisect_offer < <("$program" list --json "${state[@]}" 2>/dev/null |
		sed -n 's/.*"first_bad": "\([0-9a-f]\{12\}\).*/\1/p')
}

# Prints what an option's value is called, or nothing if it takes none.
_bisect_value_of() {
	local pattern="^ +($1, --[a-z-]+|(-., )?$1)=([^ ]+)" line
	[[ $1 =~ ^--?[a-z-]+$ ]] || return
	while IFS= read -r line; do
		[[ $line =~ $pattern ]] && echo "${BASH_REMATCH[3]}"
	done <<<"$help"
}

_bisect_value() {
	local states=(open acknowledged wont_fix invalid fixed)
	case $1 in
	DIR) _bisect_paths -d ;;
	*FILE* | *PATH*) _bisect_paths -f ;;&
	STATE) _bisect_words "${states[@]}" ;;
	STATUS) _bisect_words confirmed narrowed gradual inconclusive dismissed improved ;;
	*REV) _bisect_offer < <(git for-each-ref --format='%(refname:short)' 2>/dev/null) ;;
	esac
}

# _bisect_argument COMMAND POSITION
_bisect_argument() {
	case $1:$2 in
	show:0 | explain:0 | reproduce:0 | triage:0) _bisect_culprits ;;
	triage:1) _bisect_value STATE ;;
	compare:[12]) _bisect_value REV ;;
	top:* | diff:* | export:1) _bisect_value 'FILE|REV' ;;
	export:0) _bisect_offer < <(sed -n '/^Formats:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help") ;;
	passes:1 | show:* | explain:* | reproduce:* | triage:* | cancel:* | resend:* | status:* | list:* | gc:* | web:* | demo:*) ;;
	*) _bisect_paths -f ;;
	esac
}

_bisect() {
	local program=${COMP_WORDS[0]/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]}
	local command='' help='  --state=DIR' option='' value='' state=() position=0 at word
	COMPREPLY=()

	# Bash makes three words of --option=value.
	for ((at = 1; at < COMP_CWORD; at++)); do
		word=${COMP_WORDS[at]}
		if [[ $word == -- ]]; then
			_bisect_paths -f
			return 0
		elif [[ $word == = ]]; then
			value=${value:-OTHER}
		elif [[ $value ]]; then
			[[ $option == --state ]] && state=(--state "${word/#\~/$HOME}")
			value=''
		elif [[ $word == -?* ]]; then
			option=$word value=$(_bisect_value_of "$word")
		elif [[ $command ]]; then
			position=$((position + 1))
		else
			command=$word help=$("$program" "$word" --help 2>/dev/null)
		fi
	done
	[[ $current == = ]] && current=''

	if [[ $value ]]; then
		_bisect_value "$value"
	elif [[ ! $command && $current == -* ]]; then
		_bisect_words --help --version --state --json --quiet --verbose
	elif [[ ! $command || $command == help ]]; then
		_bisect_offer < <("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
	elif [[ $current == -* ]]; then
		_bisect_offer < <(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' <<<"$help")
	else
		_bisect_argument "$command" "$position"
	fi
	return 0
}

complete -F _bisect bisect
