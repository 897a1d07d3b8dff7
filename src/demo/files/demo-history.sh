#!/bin/sh
# Makes the repository `store` from the files beside it. The commits are the same every time.
# Prints the ids of the commit that is slow and of the next one, which changes only tests.
set -eu

# shellcheck disable=SC2046
unset $(git rev-parse --local-env-vars) GIT_DEFAULT_HASH
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 XDG_CONFIG_HOME="$PWD"
export GIT_AUTHOR_NAME='Demo Author' GIT_AUTHOR_EMAIL=author@example.org
export GIT_COMMITTER_NAME="$GIT_AUTHOR_NAME" GIT_COMMITTER_EMAIL=$GIT_AUTHOR_EMAIL
time=1767261600

commit() {
	time=$((time + 43200))
	git add --all
	GIT_AUTHOR_DATE="$time +0000" GIT_COMMITTER_DATE="$time +0000" git commit -q -m "$1"
}

# edit FILE SED_SCRIPT MESSAGE
edit() {
	sed -i "$2" "$1"
	commit "$3"
}

# append FILE LINE MESSAGE
append() {
	printf '%s\n' "$2" >>"$1"
	commit "$3"
}

add_test() {
	append tests/cases "$1" "Test $1"
}

# add_constant FILE NAME VALUE MESSAGE
add_constant() {
	append "$1" "unsigned $2(void) { return $3; }" "$4"
}

git init -q --template= store
mv store.h chunk.c index.c store/
cd store
git symbolic-ref HEAD refs/heads/main
mkdir tests
echo 'Stores each chunk of data once.' >README
commit 'Cut data into chunks and index them'
git tag v1

add_test 'an empty input'
add_constant chunk.c format_version 1 'Tell callers the version of the format'
edit index.c 's/NAME_SEED = 1/NAME_SEED = 5381/' 'Seed the hash of names'
git tag v1.1
append README 'Equal data gives equal chunks, wherever it starts.' 'Explain how chunks are cut'
edit chunk.c 's/DIGEST_SEED = 1/DIGEST_SEED = 7919/' 'Seed the digest'
add_constant index.c longest_name 255 'State the longest name'
git tag v1.2
add_test 'names that differ in one bit'
edit index.c 's/mix(mix(hash ^ name\[i\]))/mix(hash ^ name[i])/' 'Mix each byte of a name only once'
add_constant chunk.c digest_size 8 'State the size of a digest'
git tag v1.3
edit chunk.c 's/BOUNDARY_BITS = 13/BOUNDARY_BITS = 14/' 'Make chunks twice as large'
add_test 'a chunk at the end of the data'
edit chunk.c 's/DIGEST_SEED =/FIRST_DIGEST =/' 'Rename the seed'
edit chunk.c 's/DIGEST_SEED/FIRST_DIGEST/' 'Fix the build'
add_constant index.c most_shards 4096 'Limit the number of shards'
git tag v1.4
add_constant chunk.c key_size 8 'State the size of a key'
append README 'Chunks are scrambled with their own digest.' 'Explain where keys come from'
edit chunk.c 's/format_version(void) { return 1/format_version(void) { return 2/' \
	'Raise the version of the format'

edit chunk.c 's/^\t\tsum = mix(sum ^ word);/&\n\t\tsum ^= sum >> 47;/' \
	'Fold the top of the checksum into its low bits

Some callers keep only the low 16 bits, which did not depend on the top
of the last word.'
git rev-parse HEAD
add_test 'a checksum cut to 16 bits'
git rev-parse HEAD

add_constant chunk.c checksum_size 8 'State the size of a checksum'
git tag v1.5
edit index.c 's/NAME_SEED = 5381/NAME_SEED = 65599/' 'Spread short names better'
append README 'A checksum guards each stored chunk.' 'Mention the checksum'
edit chunk.c 's/mix(key + i) \* MULTIPLIER/mix(key + i)/' 'Scramble with one multiplication'
git tag v1.6
add_test 'scrambling twice'
add_constant index.c index_version 1 'Tell callers the version of the index'
edit chunk.c 's/FIRST_DIGEST = 7919/FIRST_DIGEST = 104729/' 'Give the new format its own digests'
add_test 'a thousand shards'
append README 'This is version 2.' 'Release version 2'
git tag v2
