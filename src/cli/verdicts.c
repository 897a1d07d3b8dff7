#include "cli/verdicts.h"

#include "report/render.h"
#include "sys/log.h"

#include <stdio.h>

void verdicts_warn(const Reports *reports)
{
	g_autoptr(GArray) doubts = verdict_doubts(reports);

	for (unsigned i = 0; i < doubts->len; i++)
		log_warning("%s", g_array_index(doubts, Doubt, i).text);
}

int verdicts_exit_status(RangeVerdict verdict, bool strict)
{
	if (verdict == VERDICT_REGRESSED)
		return EXIT_REGRESSION;
	return strict && verdict == VERDICT_UNPROVEN ? EXIT_UNPROVEN : EXIT_OK;
}

void verdicts_print(const Cli *cli, const Reports *reports)
{
	if (cli->json) {
		/* The text has these in their place. */
		for (size_t i = 0; i < reports->hunt_count; i++)
			for (const char **warning = reports->hunts[i]->warnings; *warning;
			     warning++)
				log_warning("%s", *warning);
		cli_print_json(reports_to_json(reports));
	} else {
		g_autofree char *text = reports_to_text(
			reports, &(RenderOptions){.state = cli->state, .color = cli_wants_color()});

		fputs(text, stdout);
	}
	verdicts_warn(reports);
}
