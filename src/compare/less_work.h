/* Commits that shorten a benchmark, after which its setup is divided among fewer rounds. */
#pragma once

#include "compare/sequential.h"

/* Whether that alone may be why a cost rose for each unit of work. It is open while it looks so,
 * but the runs leave doubt. */
Ruling work_merely_fell(Comparison comparison, const Group *group);
