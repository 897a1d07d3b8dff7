#include "store/board.h"

#include "store/catalog.h"
#include "store/names.h"

static const char *const board_states[] = {"up", "retrying", "set_aside", NULL};

BoardHealth store_board_health(Store *store, const char *name)
{
	g_autoptr(Query) row = store_query(store,
					   "SELECT state, faults, failing_since, retry_at,"
					   " needs_repair, worked_at FROM board WHERE name = ?",
					   sql_text(name));

	if (!query_next(row))
		return (BoardHealth){BOARD_UP};
	return (BoardHealth){.state = spelling_index(board_states, query_text(row, 0)),
			     .faults = query_int(row, 1),
			     .failing_since = (double)query_int(row, 2),
			     .retry_at = query_real(row, 3),
			     .needs_repair = query_int(row, 4),
			     .has_worked = query_int(row, 5)};
}

char *store_board_problem(Store *store, const char *name)
{
	return store_text(store, "SELECT problem FROM board WHERE name = ?", sql_text(name));
}

void store_board_set_health(Store *store, const char *name, const BoardHealth *health,
			    const char *problem)
{
	store_exec(
		store,
		"UPDATE board SET (state, faults, failing_since, retry_at, needs_repair, problem)"
		" = (?, ?, ?, ?, ?, coalesce(?, problem)) WHERE id = ?",
		sql_text(board_states[health->state]), sql_int(health->faults),
		sql_id((int64_t)health->failing_since), sql_real(health->retry_at),
		sql_int(health->needs_repair), sql_text(problem),
		sql_int(store_board(store, name)));
}

void store_board_worked(Store *store, int64_t board)
{
	store_exec(
		store,
		"UPDATE board SET state = 'up', problem = NULL, faults = 0, failing_since = NULL,"
		" needs_repair = 0, retry_at = 0, worked_at = strftime('%s') WHERE id = ?",
		sql_int(board));
}

Noise store_board_noise(Store *store, int64_t board)
{
	g_autoptr(Query) row = store_query(
		store, "SELECT noise_common, noise_own, noise_runs FROM board WHERE id = ?",
		sql_int(board));

	if (!query_next(row))
		return (Noise){0};
	return (Noise){.common = query_real(row, 0),
		       .own = query_real(row, 1),
		       .runs = query_real(row, 2)};
}

void store_board_set_noise(Store *store, int64_t board, Noise noise)
{
	store_exec(store,
		   "UPDATE board SET noise_common = ?, noise_own = ?, noise_runs = ? WHERE id = ?",
		   sql_real(noise.common), sql_real(noise.own), sql_real(noise.runs),
		   sql_int(board));
}
