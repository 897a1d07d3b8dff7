#include "cli/verdicts.h"

#include "report/render.h"
#include "sys/log.h"

#include <stdio.h>

void verdicts_warn(const Reports *reports)
{
	const ReportHunt *hunt = reports->whole;

	for (size_t i = 0; i < hunt->benchmark_count; i++) {
		g_autofree char *doubt = verdict_doubt(reports, hunt, &hunt->benchmarks[i]);

		if (doubt)
			log_warning("%s", doubt);
	}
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
		g_autoptr(json_t) document = reports_to_json(reports);

		/* The text has these in their place. */
		for (const char **warning = reports->hunts[0]->warnings; *warning; warning++)
			log_warning("%s", *warning);
		cli_print_json(document);
	} else {
		g_autofree char *text = reports_to_text(
			reports, &(RenderOptions){.state = cli->state, .color = cli_wants_color()});

		fputs(text, stdout);
	}
	verdicts_warn(reports);
}
