#include "store/names.h"

#include "search/search.h"

const char *const status_names[] = {
	[SEARCH_CONFIRMED] = "confirmed",
	[SEARCH_NARROWED] = "narrowed",
	[SEARCH_GRADUAL] = "gradual",
	[SEARCH_INCONCLUSIVE] = "inconclusive",
	[SEARCH_DISMISSED] = "dismissed",
	[SEARCH_IMPROVED] = "improved",
	NULL,
};

const char *const kind_names[] = {
	[SEARCH_SLOWER] = "slower",
	[SEARCH_BIGGER] = "bigger",
	[SEARCH_TIMES_OUT] = "times_out",
	[SEARCH_CRASHES] = "crashes",
	[SEARCH_ANSWERS_WRONGLY] = "answers_wrongly",
	NULL,
};

const char *const code_names[] = {
	[SEARCH_CODE_UNKNOWN] = "unknown",
	[SEARCH_CODE_CHANGED] = "changed",
	[SEARCH_CODE_MOVED] = "moved",
	[SEARCH_CODE_IDENTICAL] = "identical",
	NULL,
};

const char *const purpose_names[] = {
	[SEARCH_DETECT] = "detect",
	[SEARCH_LOCATE] = "locate",
	[SEARCH_CONFIRM] = "confirm",
	[SEARCH_SIZE] = "size",
	NULL,
};

const char *const hunt_state_names[] = {"running", "blocked",   "concluded", "done",
					"failed",  "cancelled", NULL};

const char *const board_state_names[] = {"up", "retrying", "set_aside", NULL};

const char *const triage_names[] = {"open", "acknowledged", "wont_fix", "invalid", "fixed", NULL};

const char *const outcome_names[] = {
	[SEARCH_RAN] = "ok",
	[SEARCH_CRASHED] = "crashed",
	[SEARCH_WRONG_OUTPUT] = "wrong_output",
	[SEARCH_TIMED_OUT] = "timed_out",
	NULL,
};
