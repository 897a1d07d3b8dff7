/* What a job's weekly digest says, and when the next is due. */
#pragma once

#include "store/db.h"

/* When the period of the next digest began; `now`, if none had or the clock was set back. */
int64_t store_digest_since(Store *store, int64_t job, int64_t now);

/* Adds the notice for the period that ends now, and begins the next. */
void store_digest_add(Store *store, int64_t job, int64_t now);

/* For a job that asks for none, so that its first digest never covers years. */
void store_digest_stop(Store *store, int64_t job);

typedef enum { DIGEST_NEW, DIGEST_FIXED, DIGEST_OPEN, DIGEST_GAINS, DIGEST_SECTIONS } DigestSection;

/* The findings of one commit or range, by the largest of them. */
typedef struct {
	const char *component, *last_good, *first_bad;
	const char *subject; /* NULL unless first_bad is a confirmed culprit */
	const char *benchmark, *function, *metric, *score, *kind;
	double change;  /* NaN for a failure */
	int64_t others; /* further functions and benchmarks */
	const char *triage, *fixed_by;
	bool is_new; /* its function had no cost before */
} DigestEntry;
RECORD_DECLARE(DigestEntry);

/* The largest first. The period includes `since` and not `until`. */
DigestEntry *store_digest_entries(Store *store, Arena *arena, int64_t job, DigestSection section,
				  int64_t since, int64_t until, size_t *count);
