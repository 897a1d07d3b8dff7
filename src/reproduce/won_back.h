/* How much of a regression a candidate fix takes away. */
#pragma once

#include "reproduce/rerun.h"

typedef struct {
	const ReportFinding *without, *with;
	bool remains;       /* it is still real with the fix */
	SearchChange share; /* of the loss: 1 is all of it, and below 0 the fix makes it worse */
} WonBack;

/* An array of WonBack: one for each real finding of `rerun` that `fixed` measured again. */
GArray *won_back_list(const Rerun *rerun, const Rerun *fixed);

/* Of those that remain, or else of all, the one that is furthest from cured. NULL for none. */
const WonBack *won_back_least(const GArray *all);

/* Whether the runs show that some loss got smaller. */
bool won_back_any(const GArray *all);

/* "83% [79%, 87%]". */
char *won_back_phrase_share(const WonBack *won);

/* "It wins back 83% [79%, 87%] of the loss: parse in compile goes from +87% to +15%." */
char *won_back_phrase(const WonBack *won);

json_t *won_back_to_json(const WonBack *won);

/* One whose function is back while its benchmark keeps most of the loss; or NULL. */
const WonBack *won_back_elsewhere(const GArray *all);
