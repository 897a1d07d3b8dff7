#!/bin/bash
# Benchmarks that reach past their payload, into a prefix that holds whichever commit was built last.
# shellcheck disable=SC2016
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

OWN_PROFILE='{"profile": "out"}'
LINK='cc "$BISECT_JOB_DIR/linked.c" -L"$BISECT_PREFIX" -lwork -o main'
COPY='cp "$BISECT_PREFIX/libwork.so" .'

# hunt STATUS BUILD RUN [KEYS]: over two commits that differ in a library and a program.
hunt() {
	local answer
	if [ ! -d repo ]; then
		git init -q -b main repo
		for answer in 1 2; do
			echo "int work(void) { return $answer; } int main(void) { return !work(); }" >repo/work.c
			git -C repo add -A
			git -C repo commit -qm "Answer $answer"
		done
		echo 'int work(void); int main(void) { return !work(); }' >linked.c
		printf '#include <dlfcn.h>\nint main(void) { return !dlopen(PATH, RTLD_NOW); }\n' >opens.c
	fi
	jq -n --arg build "$2" --arg run "$3; echo 'work 50000' >out" --argjson keys "${4:-null}" '{
		name: "outside", budget: {runs: 8},
		components: [{name: "work", repo: "repo", branch: "main", build:
			"cc -shared -fPIC work.c -o $BISECT_PREFIX/libwork.so; cc work.c -o $BISECT_PREFIX/tool"}],
		benchmarks: [{name: "main", build: $build, run: $run} + $keys]}' >job.json
	expect_status "$1" bisect run job.json --good main~1 --bad main --json
}

expect_refused() {
	expect_text out "prefix$1, which is outside"
}

test_a_run_that_loads_the_prefixs_library_is_an_error_and_no_fault_of_the_board() {
	need_sampling
	hunt 2 "$LINK -Wl,-rpath,\$BISECT_PREFIX && $COPY" ./main
	expect_refused /libwork.so
	expect_status 0 bisect status --json
	expect_json out 'all(.boards[]; .state == "up")'
}

test_equal_payloads_do_not_hide_code_that_lives_in_the_prefix() {
	need_sampling
	hunt 2 "$LINK -Wl,-rpath,\$BISECT_PREFIX" ./main
	expect_refused /libwork.so
	hunt 2 'cc "$BISECT_JOB_DIR/opens.c" -DPATH=\"$BISECT_PREFIX/libwork.so\" -o main' ./main
	expect_refused /libwork.so
	hunt 2 'echo "cd $BISECT_PREFIX && ./tool" >go.sh' 'sh go.sh'
	expect_refused /tool
}

test_a_run_path_that_is_overridden_does_no_harm() {
	local keys
	need_sampling
	for keys in null "$OWN_PROFILE"; do
		hunt 0 "$LINK -Wl,--enable-new-dtags,-rpath,\$BISECT_PREFIX && $COPY" 'LD_LIBRARY_PATH=. ./main' "$keys"
	done
	hunt 0 "$LINK -Wl,-rpath,'\$ORIGIN':\$BISECT_PREFIX && $COPY" ./main "$OWN_PROFILE"
}

test_a_benchmark_with_its_own_profile_is_checked_when_it_is_built() {
	hunt 2 "$LINK -Wl,-rpath,\$BISECT_PREFIX && $COPY" ./main "$OWN_PROFILE"
	expect_refused /libwork.so
	hunt 2 'cc "$BISECT_JOB_DIR/opens.c" -DPATH=\"$BISECT_PREFIX/libwork.so\" -o main' ./main "$OWN_PROFILE"
	expect_refused /libwork.so
	hunt 2 'echo ". ./inner.sh" >go.sh; echo "$BISECT_PREFIX/tool" >inner.sh' 'sh go.sh' "$OWN_PROFILE"
	expect_text out 'inner.sh uses'
	hunt 2 "$LINK" "LD_LIBRARY_PATH=$(pwd -P)/state/builders/0/prefix ./main" "$OWN_PROFILE"
	expect_refused ''
}

test_a_folder_that_an_unsampled_run_may_load_from_is_a_warning() {
	hunt 0 'cc "$BISECT_JOB_DIR/opens.c" -DPATH=\"$BISECT_PREFIX/%s.so\" -o main' true "$OWN_PROFILE"
	expect_json out '.hunts[0].warnings | any(contains("prefix/libwork.so"))'
}

test_data_in_the_prefix_is_a_warning_and_a_script_that_names_it_an_error() {
	hunt 0 'echo 1 >$BISECT_PREFIX/table; cc "$BISECT_JOB_DIR/opens.c" -DPATH=\"$BISECT_PREFIX/table\" -o main' true "$OWN_PROFILE"
	expect_json out '.hunts[0].warnings | any(contains("prefix/table"))'
	hunt 2 'echo "sys.path.append(\"$BISECT_PREFIX\")" >go.py' 'python3 go.py' "$OWN_PROFILE"
	expect_text out 'go.py uses'
}

test_a_payload_that_only_tells_how_it_was_built_stays_equal() {
	hunt 0 'echo "CC=$BISECT_PREFIX/tool" >Makefile
		cc "$BISECT_JOB_DIR/opens.c" "-DPATH=\"built by $BISECT_PREFIX/tool\"" -o main' false "$OWN_PROFILE"
	expect_json out '.hunts[0] | .runs == 0 and .warnings == []'
}

run_tests
