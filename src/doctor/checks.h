/* For this folder only. */
#pragma once

#include "doctor/doctor.h"

typedef struct {
	const char *kind;
	const char *name; /* or NULL */
} Subject;

void doctor_say(const Doctor *doctor, CheckStatus status, Subject subject, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/* Reports the error as a problem, unless a signal caused it, and returns false. */
bool doctor_fail(const Doctor *doctor, Subject subject, const GError *error);

/* Each returns false if it found a problem. `job` may be NULL. */
bool doctor_check_host(const Doctor *doctor);
bool doctor_check_board(const Doctor *doctor, const BoardSpec *board, const Job *job);

/* Does nothing for a job without them. */
void doctor_check_reviews(const Doctor *doctor, const Job *job);

/* `tips` has a commit for each component. Without a board, nothing is run. */
void doctor_dry_run(const Doctor *doctor, const Job *job, const char *const *tips,
		    const BoardSpec *board);
