/* Measurements as CSV. */
#pragma once

#include "export/selection.h"

#include <stdio.h>

/* A row for each function, or each value, of each stored run. They are written as they are read. */
bool export_counts_csv(const Selection *selection, FILE *out, GError **error);
bool export_values_csv(const Selection *selection, FILE *out, GError **error);

/* A row for each function of one event. */
char *export_profile_csv(const Profile *profile, const ProfileEvent *event);
