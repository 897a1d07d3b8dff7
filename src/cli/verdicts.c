#include "cli/verdicts.h"

#include "report/render.h"
#include "sys/log.h"

#include <stdio.h>

void verdicts_warn(const Reports *reports)
{
	for (size_t i = 0; i < reports->count; i++) {
		const Report *report = &reports->reports[i];

		for (size_t f = 0;
		     f < report->finding_count && report->status == SEARCH_INCONCLUSIVE; f++) {
			const ReportFinding *finding = report->findings[f];

			log_warning("%s%s%s is inconclusive: %s",
				    finding->function ? finding->function : "",
				    finding->function ? " in " : "", finding->benchmark->name,
				    finding->reason);
		}
	}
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
