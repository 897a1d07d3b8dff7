#include "store/review.h"

static const char *const states[] = {"unapproved", "waiting", "running",
				     "answered",   "dropped", NULL};

static RECORD_DEFINE(Review, FIELDS(Review, id, job, project, number, head, label_event),
		     FIELD_WORD(Review, state, states),
		     FIELDS(Review, hunt, faults, retry_at, verdict, marker));

#define OF_PULL " FROM review WHERE job = ? AND project = ? AND number = ?"

void store_review_add(Store *store, Review *review)
{
	review->id = store_int(store,
			       "INSERT INTO review (job, project, number, head, label_event, state)"
			       " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
			       sql_int(review->job), sql_text(review->project),
			       sql_int(review->number), sql_text(review->head),
			       sql_int(review->label_event), sql_text(states[review->state]));
}

void store_review_save(Store *store, const Review *review)
{
	store_exec(store,
		   "UPDATE review SET state = ?, hunt = ?, faults = ?, retry_at = ?, verdict = ?,"
		   " marker = ? WHERE id = ?",
		   sql_text(states[review->state]), sql_id(review->hunt), sql_int(review->faults),
		   sql_real(review->retry_at), sql_text(review->verdict), sql_text(review->marker),
		   sql_int(review->id));
}

Review *store_review(Store *store, Arena *arena, int64_t id)
{
	return store_record(store, arena, RECORD(Review), "SELECT * FROM review WHERE id = ?",
			    sql_int(id));
}

Review *store_open_reviews(Store *store, Arena *arena, size_t *count)
{
	return store_records(store, arena, RECORD(Review), count,
			     "SELECT * FROM review"
			     " WHERE state IN ('unapproved', 'waiting', 'running') ORDER BY +id");
}

bool store_review_is_taken(Store *store, const Review *like)
{
	return store_int(store,
			 "SELECT 1" OF_PULL " AND head = ? AND label_event >= ?"
			 " AND +state IN ('waiting', 'running', 'answered')",
			 sql_int(like->job), sql_text(like->project), sql_int(like->number),
			 sql_text(like->head), sql_int(like->label_event));
}

Review *store_review_last_answered(Store *store, Arena *arena, const Review *like)
{
	return store_record(store, arena, RECORD(Review),
			    "SELECT *" OF_PULL " AND +state = 'answered' ORDER BY id DESC",
			    sql_int(like->job), sql_text(like->project), sql_int(like->number));
}

double store_review_poll_at(Store *store, int64_t job)
{
	return store_real(store, "SELECT poll_at FROM review_poll WHERE job = ?", sql_int(job));
}

void store_review_poll_now(Store *store, int64_t job)
{
	store_exec(store, "DELETE FROM review_poll WHERE job = ?", sql_int(job));
}

void store_review_polled(Store *store, int64_t job, double next_at, const char *problem)
{
	store_exec(store, "INSERT OR REPLACE INTO review_poll VALUES (?, ?, ?)", sql_int(job),
		   sql_real(next_at), sql_text(problem));
}

char *store_review_problem(Store *store, int64_t job)
{
	return store_text(store, "SELECT problem FROM review_poll WHERE job = ?", sql_int(job));
}
