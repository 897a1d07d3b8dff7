/* The kind of hunt that experiments on a finding. */
#pragma once

#include "hunt/hunt.h"

StepResult experiment_take_step(Engine *engine, Hunt *hunt);
