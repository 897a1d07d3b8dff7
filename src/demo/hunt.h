/* The demo's hunt. It knows nothing of the planted commit, which only checks its verdict. */
#pragma once

#include "demo/project.h"
#include "report/report.h"
#include "store/db.h"

/* Hunts the whole history afresh, then measures more of it for the dashboard. */
Reports *demo_hunt(const DemoProject *project, Store *store, const char *state, GError **error);

/* Is the planted commit confirmed, and nothing else called a regression? */
bool demo_verdict_is_right(const DemoProject *project, const Reports *reports);
