#include "web/frame.h"

#include "render/html.h"
#include "sys/text.h"

#include <time.h>

static void write_head(GString *out, const Page *page)
{
	g_autofree char *title = g_strconcat(page->title, " - bisect", NULL);

	html_add(html_start_page(out, title),
		 "<link rel=\"stylesheet\" href=\"%sstyle.css\">\n"
		 "<link rel=\"icon\" href=\"%sicon.svg\">\n",
		 page->root, page->root);
	if (page_text(page, "refresh"))
		html_add(out, "<meta http-equiv=\"refresh\" content=\"%s\">\n",
			 page_text(page, "refresh"));
	html_add(out, "</head>\n");
}

static void write_navigation(GString *out, const Page *page)
{
	const char *root = page->root, *query = page_text(page, "q");

	html_add(out,
		 "<header><nav><a class=\"brand\" href=\"%s\"><img src=\"%sicon.svg\" alt=\"\" "
		 "width=\"22\" height=\"22\">bisect</a>\n<a href=\"%sfindings\">Findings</a>\n"
		 "<a href=\"%scompare\">Compare</a>\n"
		 "<form action=\"%ssearch\" role=\"search\"><input type=\"search\" name=\"q\" "
		 "value=\"%s\" placeholder=\"Commit, author or function\" "
		 "aria-label=\"Search for a commit or a function\"></form></nav></header>\n",
		 root, root, root, root, root, query ? query : "");
}

void frame_write(GString *out, const Page *page, const char *json_url)
{
	g_autofree char *now = text_time(time(NULL));

	write_head(out, page);
	html_add(out, "<body>\n");
	write_navigation(out, page);
	g_string_append_printf(out, "<main>\n%s</main>\n", page->out->str);
	html_add(out, "<footer><span>bisect " PACKAGE_VERSION ", %s</span>", now);
	if (json_url)
		html_link(out, json_url, "This page as JSON");
	html_add(out, "<a href=\"%smetrics\">Metrics</a></footer>\n</body>\n</html>\n", page->root);
}

void frame_write_error(GString *out, Page *page, unsigned status, const char *message)
{
	page->title = status == HTTP_NOT_FOUND     ? "Not found"
		      : status == HTTP_BAD_REQUEST ? "Bad request"
		      : status == HTTP_FORBIDDEN || status == HTTP_WRONG_METHOD
			      ? "Refused"
			      : "Something went wrong";
	html_add(g_string_truncate(page->out, 0),
		 "<h1>%s</h1>\n<p class=\"empty\">%s</p>\n<p><a href=\"%s\">Overview</a></p>\n",
		 page->title, message, page->root);
	frame_write(out, page, NULL);
}
