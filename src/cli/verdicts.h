/* What a command prints when its hunt has ended. */
#pragma once

#include "cli/cli.h"
#include "report/verdict.h"

/* The reports of one hunt, as text or JSON, and a warning for each question left open. */
void verdicts_print(const Cli *cli, const Reports *reports);

/* The warnings alone, for each benchmark that was not judged. */
void verdicts_warn(const Reports *reports);

int verdicts_exit_status(RangeVerdict verdict, bool strict);
