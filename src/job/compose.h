/* Turns "benchmark_defaults" and "matrix" into documents that hold neither. */
#pragma once

#include "job/reader.h"

enum { JOB_MAX_MATRIX = 100 };

/* One document for each job, which the reader's files own. Mistakes go to the reader. */
GPtrArray *compose_jobs(Reader *reader);
