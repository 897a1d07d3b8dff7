#!/bin/sh
# Compiles the test case with both compilers, into before/ and after/, and shows how the function's
# code differs. Exits with 0 if it does, 1 if it does not and 2 on trouble.
#
# usage: sh run.sh COMPILER_BEFORE COMPILER_AFTER [full]
set -u
[ $# -ge 2 ] || { sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2; }

# Has $symbols, compile_SIDE SOURCE OUTPUT COMPILER..., and full_SIDE and small_SIDE for the sources.
# shellcheck source=/dev/null
. "$(dirname "$0")/settings.sh"

# compile SIDE COMPILER SIZE
compile() {
	mkdir -p "$1" || exit 2
	# shellcheck disable=SC2086 # the compiler may come with options
	"compile_$1" "$(dirname "$0")/$("$3_$1")" "$1/all.s" $2 || exit 2
	# The function alone, with its labels numbered as they come.
	awk -v symbols="^(${symbols:?})[.:]" '
		$0 ~ symbols { inside = 1 }
		$1 == ".size" { inside = 0 }
		!inside || /^[ \t]*(#|\/\/)/ || /^\.L(VL|tmp|FB|FE|B[BEI][0-9]+:|func)/ { next }
		/^[ \t]+\./ && $1 != ".p2align" { next }
		{
			line = ""
			while (match($0, /\.L[A-Za-z_]*[0-9_]+/)) {
				label = substr($0, RSTART, RLENGTH)
				if (!(label in number)) number[label] = ++count
				line = line substr($0, 1, RSTART - 1) ".L" number[label]
				$0 = substr($0, RSTART + RLENGTH)
			}
			print line $0
		}' "$1/all.s" >"$1/function.s"
	[ -s "$1/function.s" ] || { echo "$1/all.s does not define $symbols" >&2 && exit 2; }
}

size=small
[ "${3-}" != full ] || size=full
compile before "$1" $size
compile after "$2" $size
if diff -u before/function.s after/function.s; then
	echo "Both compilers give the same code."
	exit 1
fi
