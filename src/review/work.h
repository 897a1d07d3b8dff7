/* The daemon's reviews of pull requests. */
#pragma once

#include "scheduler/work.h"

/* Looks at each job's forge; and takes what was approved there to a hunt and an answer. */
extern const WorkKind review_poll_work, review_work;
