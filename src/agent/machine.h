/* The board's processors and their state. */
#pragma once

#include <sched.h>
#include <stdbool.h>

const char *machine_node(void);

void machine_online_cpus(cpu_set_t *cpus);

/* Chooses where commands run ("" for anywhere), and moves the agent out of their way. */
void machine_pin(const char *list);

/* The processors on which commands run. */
const cpu_set_t *machine_run_cpus(void);

/* Sets the governor of those processors until machine_restore(). */
void machine_set_governor(const char *governor);
void machine_restore(void);

/* Answers DESCRIBE. */
void machine_serve_describe(void);

/* Whether nohz_full stops the timer tick on any of them. */
bool machine_has_tickless(const cpu_set_t *cpus);
