/* What looks and the daemon's hunts do to a job's baseline and anchor. */
#pragma once

#include "hunt/hunt.h"

/* HuntKind's hooks. */
bool baseline_survives(Engine *engine, const Hunt *hunt, const SearchProgress *progress,
		       const char *problem);
void baseline_advance(Engine *engine, Watch *watch, const Job *job, const HuntRow *hunt);
void anchor_advance(Engine *engine, Watch *watch, const Job *job, const HuntRow *hunt);

/* For the first look, a force-push, or a change to the job's components. */
void baseline_move(Engine *engine, Watch *watch, int64_t point);

/* Forgets the commits past the baseline that did not build. */
void baseline_forget_broken(Engine *engine, Watch *watch);

bool anchor_is_due(const Watch *watch, const Job *job);

/* Moves it up to the baseline. */
void anchor_drop(Watch *watch);
