# Writes bisect(1): the template, with what each command's --help says in place of @COMMANDS@ and
# @OPTIONS@. Variables: program, version.

function is_common(option) {
	return option ~ /--(state|json|quiet|verbose|help)(=|$)/
}

function print_option(line, common,    option, value) {
	sub(/^ +/, "", line)
	match(line, /  +/)
	option = substr(line, 1, RSTART - 1)
	line = substr(line, RSTART + RLENGTH)
	if (is_common(option) != common)
		return
	if (match(option, /=/)) {
		value = "=\\fI" plain(substr(option, RSTART + 1)) "\\fR"
		option = substr(option, 1, RSTART - 1)
	}
	printf ".TP\n\\fB%s\\fR%s\n%s.\n", plain(option), value, prose(line)
}

function help_of(command) {
	return "LC_ALL=C " program " " command " --help"
}

# The paragraphs of a help are the usage, the summary, two of options, and then its details.
function print_command(name,    help, line, paragraph, was_blank) {
	help = help_of(name)
	while ((help | getline line) > 0) {
		if (line == "") {
			paragraph += !was_blank
			was_blank = 1
			continue
		}
		if (paragraph == 0 && sub(/^ +bisect [^ ]+ [^ ]+ */, "", line))
			printf ".SS \"bisect %s%s\"\n", name, line == "" ? "" : " " plain(line)
		else if (paragraph == 1)
			print prose(line) "."
		else if (paragraph < 4 && line ~ /^ +-/)
			print_option(line, 0)
		else if (paragraph >= 4 && line ~ /^ /)
			print ".nf\n" prose(line) "\n.fi"
		else if (paragraph >= 4)
			print (was_blank ? ".PP\n" : "") prose(line)
		was_blank = 0
	}
	close(help)
}

function print_commands(    help, line, words, count) {
	help = help_of("")
	while ((help | getline line) > 0)
		if (line ~ /^  [a-z]/ && split(line, words, " ") && ++count)
			print_command(words[1])
	if (!count) {
		print program " lists no commands" >"/dev/stderr"
		exit 1
	}
}

function print_common_options(    help, line) {
	help = help_of("status")
	while ((help | getline line) > 0)
		if (line ~ /^ +-/)
			print_option(line, 1)
	close(help)
}

BEGIN { begin_page("BISECT", 1) }
$0 == "@COMMANDS@" { print_commands(); next }
$0 == "@OPTIONS@" { print_common_options(); next }
{ print }
