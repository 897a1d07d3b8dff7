# What both generators of manual pages need.

# The text as roff, in which nothing is a request or an escape.
function plain(text,    out, i, c) {
	out = text ~ /^[.']/ ? "\\&" : ""
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		if (c == "\\")
			c = "\\e"
		else if (c == "-")
			c = "\\-"
		else if (c == "\"")
			c = "\\(dq"
		else if (c == "'")
			c = "\\(aq"
		else if (c == "~")
			c = "\\(ti"
		out = out c
	}
	return out
}

# The same, with `code` in bold.
function prose(text,    parts, count, i, out) {
	count = split(plain(text), parts, "`")
	for (i = 1; i <= count; i++)
		out = out (i % 2 ? parts[i] : "\\fB" parts[i] "\\fR")
	return out
}

function begin_page(title, section) {
	printf ".TH %s %d \"\" \"bisect %s\" \"Bisect Manual\"\n", title, section, version
	print ".nr HY 0\n.nh"
	print ".ad l"
}
