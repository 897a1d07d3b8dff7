/* One event's part of a `perf report`, and how its rounded figures become costs. */
#pragma once

#include "profile/read/report/graph.h"

typedef struct {
	const ProfileLocation *location;
	double self, children; /* percentages; negative where there is none */
	ProfileCost stated;    /* from the Samples and Period columns */
	unsigned first_node;
	const char *command; /* interned, or NULL */
} SectionRow;

typedef struct {
	const char *event;
	ProfileCost total;     /* from the heading; 0 where it is not given */
	bool total_is_rounded; /* its samples, as in "7K" */
	bool has_samples, has_periods;
	GArray *rows;
	Graph graph;
} Section;

/* Adds the rows to the section's event. */
void section_add_to(Section *section, Profile *profile);
