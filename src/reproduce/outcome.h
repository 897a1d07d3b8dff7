/* What a reproduction, and a candidate fix, came to. */
#pragma once

#include "reproduce/rerun.h"

/* In both, `fixed` is the rerun of a candidate fix, or NULL. */
char *rerun_to_text(const Rerun *rerun, const Rerun *fixed, const RenderOptions *options);
json_t *rerun_to_json(const Rerun *rerun, const Rerun *fixed);

/* A fix is not clear if it only moved the cost out of the function that was measured. */
void rerun_doubt_fix(const Rerun *rerun, Rerun *fixed);
