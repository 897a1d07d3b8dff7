/* How the database and the JSON spell the search's enumerations. Each table ends with NULL. */
#pragma once

#include "search/search.h"

extern const char *const status_names[];      /* by SearchStatus */
extern const char *const kind_names[];        /* by SearchKind */
extern const char *const code_names[];        /* by SearchCode */
extern const char *const purpose_names[];     /* by SearchPurpose */
extern const char *const outcome_names[];     /* by SearchOutcome */
extern const char *const hunt_state_names[];  /* by HuntState */
extern const char *const board_state_names[]; /* by BoardState */
extern const char *const triage_names[];

/* For SQL: the statuses of a regression that is real. */
#define REAL_STATUSES "('confirmed', 'narrowed', 'gradual')"

/* For SQL, of a row of "finding". A try's are not: they name commits that have not landed. */
#define IS_TRIAGED                                                                                 \
	" (SELECT is_triaged FROM hunt CROSS JOIN hunt_kind ON name = hunt.kind"                   \
	" WHERE hunt.id = finding.hunt)"

static inline bool finding_is_real(SearchStatus status)
{
	return status == SEARCH_CONFIRMED || status == SEARCH_NARROWED || status == SEARCH_GRADUAL;
}

static inline bool finding_is_failure(SearchKind kind)
{
	return kind == SEARCH_TIMES_OUT || kind == SEARCH_CRASHES || kind == SEARCH_ANSWERS_WRONGLY;
}
