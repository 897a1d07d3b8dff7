/* What the daemon's hunts do to a job's baseline and anchor. Most of these are HuntKind's hooks. */
#pragma once

#include "hunt/hunt.h"

bool baseline_survives(Store *store, const Hunt *hunt, const SearchProgress *progress);
void baseline_note_recoveries(Store *store, const Hunt *hunt, size_t position, bool was_judged);
void baseline_advance(Store *store, Watch *watch, const Job *job, const HuntRow *hunt);
void anchor_advance(Store *store, Watch *watch, const Job *job, const HuntRow *hunt);

bool anchor_is_due(const Watch *watch, const Job *job);

/* Moves it up to the baseline. */
void anchor_drop(Watch *watch);
