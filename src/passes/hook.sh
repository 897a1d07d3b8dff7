#!/bin/sh
# Stands between a compiler's driver and its parts during a build, and keeps each file that may
# hold the function, preprocessed while its sources are still there. See capture.c.
#
# As "wrap", it is GCC's -wrapper. As "as", it is Clang's assembler.
here=${0%/*}

# keep ASSEMBLY: makes the folder $unit if the file is of interest.
keep() {
	: >"$here/seen"
	grep '^[[:space:]]*\.type.*function' "$1" | grep -qFf "$here/word" ||
		grep -m1 '^[[:space:]]*\.file' "$1" | grep -qFf "$here/files" || return
	unit=$(mktemp -d "$here/units/XXXXXXXX") && cp "$1" "$unit/code.s" &&
		printf %s "${LD_LIBRARY_PATH-}" >"$unit/libraries"
}

# gcc_compile CC1 ARGUMENT...
gcc_compile() {
	case ${1##*/} in
	cc1) suffix=i ;;
	cc1plus) suffix=ii ;;
	*) exec "$@" ;;
	esac
	case " $* " in *" -E "* | *" --output-pch"*) exec "$@" ;; esac
	output='' previous=''
	for word; do
		shift
		if [ "$previous" = -o ]; then
			output=$word
		elif [ "$word" != -o ]; then
			set -- "$@" "$word"
		fi
		previous=$word
	done
	code=$(mktemp "$here/code.XXXXXXXX") && "$@" -o "$code" || exit
	if keep "$code"; then
		driver=$(command -v "$COLLECT_GCC")
		case $driver in /*) ;; *) driver=$PWD/$driver ;; esac
		printf %s "$driver" >"$unit/driver"
		printf %s "$COLLECT_GCC_OPTIONS" >"$unit/options"
		"$@" -w -E -o "$unit/case.$suffix"
	fi
	if [ "${output:--}" = - ]; then cat "$code"; else cat "$code" >"$output"; fi || exit
	rm "$code"
}

# GCC finds us by -B too, and must be given the assembler that it would have found.
gcc_assembler() {
	eval "set -- $COLLECT_GCC_OPTIONS"
	for word; do
		shift
		case $word in "$here/") set -- "$@" "$here/nothing/" ;; *) set -- "$@" "$word" ;; esac
	done
	# Under -flto, an outer driver has listed its -B folders there.
	unset COMPILER_PATH
	found=$("$COLLECT_GCC" "$@" -print-prog-name=as)
	case $found in "$here"/*) echo as ;; *) echo "$found" ;; esac
}

# clang_assemble ASSEMBLY OBJECT DRIVER ARGUMENT...: the driver's command may have many sources.
clang_assemble() {
	code=$1 object=$2 source='' previous=''
	name=$(sed -n '/^[[:space:]]*\.file/{s/^[^"]*"\([^"]*\)".*/\1/p;q;}' "$code")
	shift 2
	for word; do
		shift
		case $previous:$word in
		-include:* | -imacros:* | *:-?*) set -- "$@" "$word" ;;
		*:"$name" | *:*/"$name") source=$word ;;
		*:- | *.[cCsSi] | *.cc | *.cpp | *.cxx | *.c++ | *.ii) ;;
		*) set -- "$@" "$word" ;;
		esac
		previous=$word
	done
	set -- "$@" -fintegrated-as -w -Qunused-arguments
	if [ -n "$source" ] && keep "$code"; then
		"$@" -E "$source" -MJ "$unit/command.json" -o "$unit/case"
	fi
	exec "$@" -c -x assembler "$code" -o "$object"
}

if [ "${0##*/}" = wrap ]; then
	gcc_compile "$@"
elif [ "$1" = --driver ]; then
	shift
	clang_assemble "$@"
elif [ -n "${COLLECT_GCC_OPTIONS-}" ]; then
	exec "$(gcc_assembler)" "$@"
else
	while [ $# -gt 3 ] && [ "$1" != -o ]; do shift; done # to: -o OBJECT ASSEMBLY
	xargs -0 -x "$0" --driver "$3" "$2" <"/proc/$PPID/cmdline"
fi
