/* What audits of builds have shown. sql/009-audit.sql explains the members. */
#pragma once

#include "store/line.h"

typedef struct {
	int64_t job;
	const char *recipe; /* borrowed */
	bool clean_only;
	unsigned passed, unaudited;
	double not_before, audited_at;
} BuildTrust;

BuildTrust store_trust(Store *store, int64_t job, const char *recipe);
void store_trust_save(Store *store, const BuildTrust *trust);

/* How many audits the hunt has made of a build that it observed, and of those that it replaced. */
unsigned store_audits(Store *store, int64_t hunt, int64_t build);

/* Notes that the hunt has made so many, and that the build is as good as clean. */
void store_audits_set(Store *store, int64_t hunt, int64_t build, unsigned audits);
void store_audit_spent(Store *store, int64_t hunt, unsigned builds);

void store_void_build(Store *store, int64_t build);
void store_void_builds(Store *store, int64_t job, bool clean_ones_too);
void store_void_own_builds(Store *store, int64_t hunt);

/* Deletes a hunt's observations of void builds, and of all pairs that ran their payloads. */
void store_forget_void(Store *store, int64_t hunt);

/*
 * The points that the daemon has passed since its baseline was last built from clean trees, up to
 * `baseline`. They have only an id, a component and `merge`.
 */
Line store_unaudited_line(Store *store, Arena *arena, int64_t job, int64_t baseline);
