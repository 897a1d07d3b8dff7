# Writes bisect-job(5) from docs/job-file.md. Variable: version.

# The other pages of the manual are installed under their file names.
function without_links(text,    label) {
	while (match(text, /\[[^][]*\]\([^)]*\)/)) {
		label = substr(text, RSTART + 1, RLENGTH)
		text = substr(text, 1, RSTART - 1) substr(label, 1, index(label, "]") - 1) \
		       substr(text, RSTART + RLENGTH)
	}
	return text
}

function text_of(markdown) {
	gsub(/\*\*/, "", markdown)
	return prose(without_links(markdown))
}

# A row becomes a paragraph under its first cell. Its other cells are told by their headings.
function print_row(    cells, count, i, note) {
	count = split($0, cells, / *\| */) - 1
	if (headings[3] == "default" && cells[3] != "")
		note = cells[3] == "required" ? " (required)" : " (default: " cells[3] ")"
	print ".TP\n" text_of(cells[2] note)
	if (count == 3 || headings[3] == "default")
		print text_of(cells[count]) "."
	else
		for (i = 3; i <= count; i++)
			print toupper(substr(headings[i], 1, 1)) substr(headings[i], 2) ": " \
			      text_of(cells[i]) "."
}

BEGIN {
	begin_page("BISECT\\-JOB", 5)
	print ".SH NAME\nbisect\\-job \\- what bisect builds and measures, and where"
}

/^```/ {
	in_example = !in_example
	print in_example ? ".PP\n.RS 2\n.EX" : ".EE\n.RE"
	next
}
in_example { print plain($0); next }
/^$/ { after_blank = 1; next }

/^# / { print ".SH DESCRIPTION" }
/^## / { print ".SH \"" plain(toupper(substr($0, 4))) "\"" }
/^### / { print ".SS \"" plain(substr($0, 5)) "\"" }
/^#/ { after_heading = 1; next }

/^\|/ && after_blank { split($0, headings, / *\| */) }
/^\| [^-]/ && !after_blank { print_row() }
/^- / { print ".IP \\(bu 2\n" text_of(substr($0, 3)) }
/^([^|-]|-[^ ])/ {
	if (after_blank && !after_heading)
		print ".PP"
	sub(/^ +/, "")
	print text_of($0)
}
{ after_blank = after_heading = 0 }

END { print ".SH \"SEE ALSO\"\n.BR bisect (1)" }
