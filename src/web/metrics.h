/* The farm's health in Prometheus's text format. docs/dashboard.md lists the metrics. */
#pragma once

#include "store/db.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

void metrics_write(GString *out, Store *store, const char *state);
