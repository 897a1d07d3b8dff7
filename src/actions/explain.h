/* Experiments on a culprit, on demand. */
#pragma once

#include "report/report.h"

/*
 * Runs those that the confirmed findings of `reports` have not had, or with `fresh` all, and waits
 * for them. Jobs are read from their files again, which may allow more by now.
 */
bool culprit_explain(Store *store, const char *state, const Reports *reports, bool fresh,
		     GError **error);
