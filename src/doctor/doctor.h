/* Finds what would stop a job, or blunt its verdicts, before a hunt does. It sends no mail. */
#pragma once

#include "job/job.h"

typedef enum { CHECK_OK, CHECK_WARNING, CHECK_PROBLEM } CheckStatus;

/* The text is untrusted. */
typedef struct {
	CheckStatus status;
	const char *subject; /* "state", "board tx1-01" */
	const char *detail;  /* perhaps several lines */
} Check;

typedef struct {
	const char *state;
	const char *job_path; /* NULL: this machine, and the boards of the site file */
	const char *board;    /* the only one to check, or NULL */
	bool build;           /* also build the tips and run each benchmark once */
	void (*report)(const Check *check, void *data); /* as each check ends */
	void *data;
} Doctor;

/* Stops early after a signal. */
void doctor_examine(const Doctor *doctor);
