/* Composes what is news, and empties the outbox. */
#pragma once

#include "scheduler/work.h"

extern const WorkKind deliver_work;
