/* Composes the messages that are due, and empties the outbox. */
#pragma once

#include "scheduler/work.h"

extern const WorkKind deliver_work;
