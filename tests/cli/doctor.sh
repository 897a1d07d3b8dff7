#!/bin/bash
# bisect init and bisect doctor.
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

make_project() {
	git init -q -b trunk spin
	echo 'int main(void) { for (volatile long i = 0; i < 100000000; i++); }' >spin/spin.c
	# shellcheck disable=SC2016
	printf 'all: spin\ninstall: spin\n\tinstall -D spin $(PREFIX)/bin/spin\n' >spin/Makefile
	git -C spin add -A
	git -C spin commit -q -m 'Spin'
}

# write_job FILTER: the starter job, changed by jq.
write_job() {
	make_project
	bisect init --repo spin - | jq "$1" >job.json
}

test_the_starter_job_builds_and_runs_as_it_is() {
	need_sampling
	make_project
	mkdir spin/ci
	(cd spin/ci && bisect init -q)
	expect_json spin/ci/job.json '.components[0] | .repo == ".." and .branch == "trunk"'
	bisect doctor spin/ci/job.json --build >out || true
	expect_no_text out problem
	expect_text out 'pairs of runs resolve a slowdown of'
	expect_text out 'most is in main'
}

test_init_overwrites_nothing_unasked() {
	make_project
	echo mine >job.json
	expect_status 2 bisect init --repo spin
	expect_equal "$(cat job.json)" mine
	touch spin/CMakeLists.txt
	expect_status 0 bisect init --repo spin --force
	expect_json job.json '.components[0].build | contains("cmake -B")'
}

test_init_takes_a_url_but_no_password() {
	expect_status 0 bisect init --repo https://example.org/tools/cc.git -
	expect_json out '.name == "cc"'
	expect_status 2 bisect init --repo https://me:hunter2@example.org/cc.git
	expect_no_text err hunter2
	expect_status 2 bisect init --repo nowhere
	expect_text err 'there is no repository'
}

test_doctor_reports_every_problem_at_once() {
	write_job '.components[0].branch = "mian" | .benchmarks[0].run = "echo \"open"
		| .boards = [{name: "down", exec: ["false"]}]
		| .mail = {sendmail: "./absent", from: "ci@example.org", to: "list@example.org"}
		| .upload = {url: "http://127.0.0.1/", token_file: "absent"}'
	expect_status 2 bisect doctor job.json --json
	expect_json out '[.checks[] | select(.status == "problem").subject]
		== ["benchmark spin", "component spin", "board down", "mail", "upload"]'
}

test_doctor_points_at_a_mistake_in_the_job() {
	write_job '.benchmarks[0].verfy = "true"'
	expect_status 2 bisect doctor job.json
	expect_text out 'unknown key "verfy" (did you mean "verify"?)'
}

test_doctor_quotes_a_build_that_fails() {
	write_job '.metric = "size" | .components[0].build = "make nothing"'
	expect_status 0 bisect doctor job.json
	LC_ALL=C expect_status 2 bisect doctor job.json --build
	expect_text out 'No rule to make target'
}

test_a_build_that_does_not_repeat_is_only_a_warning() {
	write_job '.metric = "size" | .benchmarks[0].build = "date +%s%N >stamp"'
	expect_status 0 bisect doctor job.json --build
	expect_text out 'is not reproducible (stamp'
}

test_without_a_job_the_boards_of_the_site_are_checked() {
	echo '{"boards": [{"name": "a", "exec": ["false"]}, {"name": "b", "exec": ["false"]}]}' >site
	BISECT_SITE=site expect_status 2 bisect doctor --board b
	expect_text out 'problem  board b'
	expect_no_text out 'board a'
}

run_tests
