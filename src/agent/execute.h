/* Runs one command, samples it or something else meanwhile, and says how it ended. */
#pragma once

#include "agent/sampler.h"

/* In an attached agent, a command's three streams are the descriptors from this one on. */
enum { EXECUTE_FIRST_STREAM = 3 };

/* `sampler` may be NULL if the request has no target. */
void execute_serve(const WireExecute *request, Sampler *sampler);
