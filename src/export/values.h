/* Elapsed time, memory and scores as CSV. */
#pragma once

#include "export/selection.h"

#include <stdio.h>

/* A row for each value of each stored run, written as it is read. */
bool export_values_csv(const Selection *selection, FILE *out, GError **error);
