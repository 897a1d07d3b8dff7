/* A fixed amount of work, by which a board's noise is measured. */
#pragma once

/* Spends time in four functions whose names start with "workload_", in proportion to `rounds`. */
void workload_run(unsigned long rounds);
