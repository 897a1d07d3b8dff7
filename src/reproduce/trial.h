/* A manifest's claims, measured afresh. */
#pragma once

#include "manifest/manifest.h"
#include "report/render.h"

typedef enum { TRIAL_ABSENT, TRIAL_UNSURE, TRIAL_PRESENT } TrialVerdict;

typedef struct {
	GPtrArray *reports; /* a Reports for each two points that the claims name */
	TrialVerdict verdict;
} Trial;

void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/*
 * `job` is the manifest's, with the boards to use. With `fix`, that commit is measured in place of
 * first bad.
 */
bool trial_run(Trial *trial, const Manifest *manifest, const Job *job, const char *state,
	       const char *fix, GError **error);
