/* Which experiments a confirmed finding gets. */
#pragma once

#include "job/job.h"
#include "store/hunt.h"
#include "store/report.h"

/* For a hunt whose reports are ready: those that its job asks for, and that its mail waits for. */
void experiments_begin(Store *store, const HuntRow *hunt, const Job *job, double now);

typedef struct {
	const Job *job;
	int64_t config;
	int64_t hunt; /* that made the findings */
	const char *culprit;
	bool fresh; /* also those that a finding has had */
} ExperimentRequest;

/* For a command that waits: all that the findings have not had. Adds the new hunts to `hunts`. */
void experiments_request(Store *store, const ExperimentRequest *request, GArray *hunts);
