#include "store/board.h"

#include "store/catalog.h"
#include "store/names.h"

static RECORD_DEFINE(BoardHealth, FIELD_WORD(BoardHealth, state, board_state_names),
		     FIELDS(BoardHealth, faults, failing_since, retry_at, needs_repair,
			    has_worked));

BoardHealth store_board_health(Store *store, const char *name)
{
	BoardHealth health = {BOARD_UP};
	g_autoptr(Query) row = store_query(
		store,
		"SELECT state, faults, coalesce(failing_since, 0) AS failing_since, retry_at,"
		" needs_repair, worked_at NOT NULL AS has_worked FROM board WHERE name = ?",
		sql_text(name));

	if (query_next(row))
		query_record(row, NULL, RECORD(BoardHealth), &health);
	return health;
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
		sql_text(board_state_names[health->state]), sql_int(health->faults),
		sql_id((int64_t)health->failing_since), sql_real(health->retry_at),
		sql_int(health->needs_repair), sql_text(problem),
		sql_int(store_board(store, name)));
}

void store_board_worked(Store *store, int64_t board)
{
	store_exec(
		store,
		"UPDATE board SET state = 'up', problem = NULL, faults = 0, failing_since = NULL,"
		" needs_repair = 0, retry_at = 0, worked_at = unixepoch() WHERE id = ?",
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
