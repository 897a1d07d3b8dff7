#!/bin/bash
# The starter job of each build system, built by the real tool.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

start_project() {
	command -v "$1" >/dev/null || skip "there is no $1"
	git init -q -b trunk project
	echo 'int answer(void) { return ANSWER + MORE; }' >project/answer.c
	echo 'int answer(void); int main(void) { return answer(); }' >project/main.c
}

# expect_starter SYSTEM: its commands, run as a hunt would run them, give the program's answer,
# which it gets from the flags of an experiment.
expect_starter() {
	expect_status 0 bisect init --repo project --force
	expect_text err "built with $1"
	expect_json job.json '.benchmarks[0].comment | contains("same work every time")'
	rm -rf prefix payload build
	mkdir prefix payload
	export BISECT_PREFIX=$PWD/prefix
	export BISECT_CFLAGS='-DANSWER=40 -DMORE=2' BISECT_LDFLAGS=-Wl,--defsym=linked=1
	(cd project && sh -c "$(jq -r '.components[0].build' ../job.json)") >log 2>&1 || fail "$(cat log)"
	(cd payload && sh -c "$(jq -r '.benchmarks[0].build' ../job.json)")
	[ "$1" = Cargo ] || nm payload/bin/* | grep ' linked$' >/dev/null || fail "the linker got no flags"
	rm -rf prefix build
	expect_status 42 env -C payload LD_LIBRARY_PATH="$(jq -r '.benchmarks[0].run_env[]' job.json)" \
		sh -c "$(jq -r '.benchmarks[0].run' job.json)"
}

test_cmake_with_and_without_install_rules() {
	start_project cmake
	printf '%s\n' 'cmake_minimum_required(VERSION 3.14)' 'project(p C)' \
		'add_library(answer SHARED answer.c)' 'add_executable(tool main.c)' \
		'target_link_libraries(tool answer)' >project/CMakeLists.txt
	expect_starter CMake
	echo 'install(TARGETS tool answer)' >>project/CMakeLists.txt
	expect_starter CMake
	expect_text job.json 'cmake --install'
}

test_meson_with_and_without_install_rules() {
	start_project meson
	for installs in false true; do
		printf '%s\n' "project('p', 'c')" \
			"answer = shared_library('answer', 'answer.c', version: '1.0.0', install: $installs)" \
			"executable('tool', 'main.c', link_with: answer, install: $installs)" >project/meson.build
		expect_starter Meson
	done
	expect_text job.json 'meson install'
}

test_make_without_an_install_rule() {
	start_project make
	# shellcheck disable=SC2016
	printf 'project: main.c answer.c\n\t$(CC) -o $@ $^\nuninstall:\n' >project/GNUmakefile
	expect_starter Make
}

test_a_cargo_workspace() {
	start_project cargo
	mkdir -p project/cli/src
	printf '[workspace]\nmembers = ["cli"]\n' >project/Cargo.toml
	printf '%s\n' '[package]' 'name = "cli"' 'version = "0.1.0"' '[[bin]]' 'name = "tool"' \
		'path = "src/main.rs"' >project/cli/Cargo.toml
	echo 'fn main() { std::process::exit(42) }' >project/cli/src/main.rs
	expect_starter Cargo
}

test_a_guess_is_called_one() {
	start_project git
	expect_status 0 bisect init --repo project
	expect_text err 'no build system was recognised'
}

run_tests
