/* What a pull request is told. Each puts posts into the outbox, and saves the review. */
#pragma once

#include "scheduler/work.h"
#include "store/review.h"

/* A new review, which is approved unless there is a doubt. */
void review_begin(Engine *engine, Review *review, const char *doubt);

void review_start(Engine *engine, const Job *job, Review *review, int64_t hunt);

/* Its hunt is done. */
void review_answer(Engine *engine, const Job *job, Review *review);

/* It could not be tried. */
void review_fail(Engine *engine, const Job *job, Review *review, const char *problem);

/* Ends its hunt. `job` is NULL if there is no longer a way to tell the forge. */
void review_drop(Engine *engine, const Job *job, Review *review, const char *why);
