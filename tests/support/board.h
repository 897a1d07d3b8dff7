/* Boards in the scratch folder, which their commands know as $SCRATCH. */
#pragma once

#include "board/board.h"
#include "support/unit.h"

/* Specs own their strings, but those of a test are never freed. */
#define WORD(text) ((char *)(text))
#define WORDS(...) ((char **)(const char *[]){__VA_ARGS__, NULL})

/* Starts with an empty board and an empty folder "payload". */
#define BOARD_TEST(behaviour) cmocka_unit_test_setup(behaviour, reset_test_board)
int reset_test_board(void **state);

/* This machine; unless `prefix` is NULL, through that script, in which "$@" is the shell. */
BoardSpec test_board(const char *prefix);

/* Runs "payload" in a session of its own. The board must not fail. */
RunResult run_once(const BoardSpec *board, const RunSpec *spec, unsigned repeat);

void assert_run_fails(const BoardSpec *board, const RunSpec *spec, ErrorCode code,
		      const char *part);

/* The samples taken in the function of that name, in any object; NULL: in all. */
uint64_t samples_in(const Profile *profile, const char *function);

/* Skips the test where the system forbids or lacks perf_event_open. */
void skip_unless_sampling(const BoardSpec *board);
