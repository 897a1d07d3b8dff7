/* Shares builders and boards among the running hunts. */
#pragma once

#include "scheduler/work.h"

/* False for work whose hunt has ended, or waits for its command to be run again. */
bool hunts_want(Engine *engine, const Attempt *attempt);
