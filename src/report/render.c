#include "report/render.h"

#include "render/html.h"
#include "report/layout.h"
#include "report/phrase.h"
#include "report/verdict.h"

char *report_to_text(const Report *report, const RenderOptions *options)
{
	Document document = {&document_text, g_string_new(NULL), options->color};

	layout_report(&document, report, options);
	return g_string_free(document.out, FALSE);
}

char *reports_to_text(const Reports *reports, const RenderOptions *options)
{
	Document document = {&document_text, g_string_new(NULL), options->color};

	layout_reports(&document, reports, options);
	return g_string_free(document.out, FALSE);
}

char *reports_to_list(const Reports *reports)
{
	Document document = {&document_text, g_string_new(NULL)};

	layout_list(&document, reports);
	return g_string_free(document.out, FALSE);
}

char *report_to_mail_html(const Report *report, const RenderOptions *options)
{
	g_autofree char *title = phrase_title(report);
	Document document = {&document_mail, html_start_page(g_string_new(NULL), title)};

	html_add(document.out, "</head>\n<body>\n<div style=\"max-width:860px;line-height:1.45;"
			       "font-family:Helvetica,Arial,sans-serif;font-size:14px\">\n");
	layout_report(&document, report, options);
	html_add(document.out, "</div>\n</body>\n</html>\n");
	return g_string_free(document.out, FALSE);
}

char *reports_to_html(const Reports *reports, const RenderOptions *options)
{
	g_autofree char *title =
		reports->count ? phrase_title(reports->reports) : verdict_headline(reports);
	Document document = {&document_page, html_start_page(g_string_new(NULL), title)};

	g_string_append_printf(document.out,
			       "<meta http-equiv=\"Content-Security-Policy\" "
			       "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
			       "<style>\n%s</style>\n</head>\n<body>\n",
			       html_style_sheet());
	layout_reports(&document, reports, options);
	html_add(document.out, "</body>\n</html>\n");
	return g_string_free(document.out, FALSE);
}
