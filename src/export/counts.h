/* Costs by function as CSV. */
#pragma once

#include "export/selection.h"

#include <stdio.h>

/* A row for each stored run and function, written as it is read. */
bool export_counts_csv(const Selection *selection, FILE *out, GError **error);

/* A row for each function of one event. */
char *export_profile_csv(const Profile *profile, const ProfileEvent *event);
