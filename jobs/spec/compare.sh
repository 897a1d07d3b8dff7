#!/bin/sh
# Takes the place of SPEC's specdiff on a board, which has no Perl. Words must be equal; numbers
# may differ by either tolerance, or with --obiwan by one; up to --skiptol may differ by more.
#
# usage: compare.sh [SPECDIFF_OPTION...] EXPECTED ACTUAL
set -eu

absolute=0 relative=0 skips=0 binary=false fold=0 off_by_one=0
while [ $# -gt 2 ]; do
	case $1 in
	--abstol) absolute=$2 && shift ;;
	--reltol) relative=$2 && shift ;;
	--skiptol) skips=$2 && shift ;;
	--binary) binary=true ;;
	--ignorecase) fold=1 ;;
	--obiwan) off_by_one=1 ;;
	esac
	shift
done

cmp -s "$1" "$2" && exit
if $binary || [ ! -f "$1" ] || [ ! -f "$2" ]; then
	echo "$2 differs from $1" >&2
	exit 1
fi

awk -v expected="$1" -v absolute="$absolute" -v relative="$relative" -v skips="$skips" \
	-v fold="$fold" -v off_by_one="$off_by_one" '
function size(x) { return x < 0 ? -x : x }
function differ(why) { print FILENAME ":" NR ": " why; failed = 1; exit 1 }
function words(line, into) {
	gsub(/[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/, " & ", line)
	gsub(/\r/, "", line)
	return split(fold ? tolower(line) : line, into, " ")
}
{
	if ((getline line <expected) <= 0) differ("more lines than expected")
	count = words(line, want)
	if (words($0, got) != count) differ("expected: " line)
	for (i = 1; i <= count; i++) {
		if (want[i] "" == got[i] "") continue
		if (want[i] !~ /[0-9]/ || got[i] !~ /[0-9]/) differ("expected: " line)
		error = size(want[i] - got[i])
		if (off_by_one && error <= 1) continue
		if (error > absolute + 0 && error > relative * size(want[i] + 0) && skips-- <= 0)
			differ("expected: " line)
	}
}
END { if (!failed && (getline line <expected) > 0) differ("fewer lines than expected") }
' "$2" >&2
