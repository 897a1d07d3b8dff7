#!/bin/sh
# usage: embed.sh TABLE_NAME FILE...
# Prints a C table of the files (see sys/embedded.h), so that the program needs none at run time.
set -eu

table=$1
shift
echo '#include "sys/embedded.h"'
index=0
for file; do
	echo "static const unsigned char file${index}[] = {"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	echo '0};'
	index=$((index + 1))
done
echo "const EmbeddedFile ${table}[] = {"
index=0
for file; do
	echo "{\"${file##*/}\", (const char *)file$index, sizeof file$index - 1},"
	index=$((index + 1))
done
echo '{0}};'
