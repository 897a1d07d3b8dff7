/* What a reproduction, and a candidate fix, came to. */
#pragma once

#include "reproduce/trial.h"

/* In both, `fixed` is the trial of a candidate fix, or NULL. */
char *trial_to_text(const Trial *trial, const Trial *fixed, const RenderOptions *options);
json_t *trial_to_json(const Trial *trial, const Trial *fixed);
