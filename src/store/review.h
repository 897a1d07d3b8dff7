/* Reviews of pull requests. Their migration explains the members. */
#pragma once

#include "store/db.h"

typedef enum {
	REVIEW_UNAPPROVED,
	REVIEW_WAITING,
	REVIEW_RUNNING,
	REVIEW_ANSWERED,
	REVIEW_DROPPED,
} ReviewState;

typedef struct {
	int64_t id, job;
	const char *project;
	int64_t number;
	const char *head;
	int64_t label_event;
	ReviewState state;
	int64_t hunt;
	unsigned faults;
	double retry_at;
	const char *verdict, *marker;
} Review;

/* Sets its id. */
void store_review_add(Store *store, Review *review);
void store_review_save(Store *store, const Review *review);

/* NULL if there is none. */
Review *store_review(Store *store, Arena *arena, int64_t id);

/* Those of all jobs that are unapproved, waiting or running, the oldest first. */
Review *store_open_reviews(Store *store, Arena *arena, size_t *count);

/* Whether that commit of that pull request has been taken up, under this label or a later one. */
bool store_review_is_taken(Store *store, const Review *like);

/* The last of the same pull request that was answered, or NULL. */
Review *store_review_last_answered(Store *store, Arena *arena, const Review *like);

/* When the job is to look at its forge. 0 means at once, and is what a new job has. */
double store_review_poll_at(Store *store, int64_t job);
void store_review_poll_now(Store *store, int64_t job);
void store_review_polled(Store *store, int64_t job, double next_at, const char *problem);
char *store_review_problem(Store *store, int64_t job);
