/* A manifest's claims, measured afresh. */
#pragma once

#include "manifest/manifest.h"
#include "report/render.h"
#include "report/verdict.h"

typedef struct {
	GPtrArray *reports; /* a Reports for each two points that the claims name */
	RangeVerdict verdict;
} Rerun;

void rerun_clear(Rerun *rerun);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rerun, rerun_clear)

/*
 * `job` is the manifest's, with the boards to use. With `fix`, that commit is measured in place of
 * first bad.
 */
bool rerun_measure(Rerun *rerun, const Manifest *manifest, const Job *job, const char *state,
		   const char *fix, GError **error);
