#include "render/html.h"

#include "sys/embedded.h"
#include "sys/text.h"

void html_add(GString *out, const char *format, ...)
{
	va_list arguments;

	/* GLib misreads such a precision, and silently garbles every argument. */
	g_assert(!strstr(format, "%.*"));
	va_start(arguments, format);
	g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
	va_end(arguments);

	g_autofree char *clean = text_clean(markup);
	g_string_append(out, clean);
}

static bool is_harmless(const char *address)
{
	bool has_scheme = address[strcspn(address, ":/?#")] == ':';

	return !has_scheme || g_str_has_prefix(address, "http://") ||
	       g_str_has_prefix(address, "https://");
}

void html_link(GString *out, const char *address, const char *label)
{
	if (address && is_harmless(address))
		html_add(out, "<a href=\"%s\">%s</a>", address, label);
	else
		html_add(out, "%s", label);
}

void html_name(GString *out, const char *address, const char *label, const char *whole)
{
	bool is_whole = g_str_equal(label, whole);

	if (!is_whole)
		html_add(out, "<span title=\"%s\">", whole);
	html_link(out, address, label);
	if (!is_whole)
		html_add(out, "</span>");
}

const char *html_style_sheet(void)
{
	extern const EmbeddedFile render_assets[];

	return render_assets[0].data;
}

GString *html_start_page(GString *out, const char *title)
{
	html_add(out,
		 "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		 "<title>%s</title>\n",
		 title);
	return out;
}
