#include "mail/extract.h"

#include "mail/message.h"
#include "sys/text.h"

#include <string.h>

enum { SIZE_LIMIT = 256 << 20, DEPTH_LIMIT = 20, BOUNDARY_LIMIT = 200 };

/* Lines that end in LF, inside a NUL-terminated text. */
typedef struct {
	const char *start, *end;
} Span;

/* The headers that matter here, unfolded, and what follows them. */
typedef struct {
	GString *type, *disposition, *encoding;
	Span body;
} Part;

static bool search_part(Span text, bool in_digest, unsigned depth, GPtrArray *found,
			GError **error);

static Span span_of(const char *text)
{
	return (Span){text, text + strlen(text)};
}

static Span take_line(Span *text)
{
	const char *newline = memchr(text->start, '\n', text->end - text->start);
	Span line = {text->start, newline ? newline : text->end};

	text->start = newline ? newline + 1 : text->end;
	return line;
}

static bool starts_with(Span text, const char *prefix)
{
	return (size_t)(text.end - text.start) >= strlen(prefix) &&
	       g_ascii_strncasecmp(text.start, prefix, strlen(prefix)) == 0;
}

static bool is_blank(Span line)
{
	while (line.start < line.end && g_ascii_isspace(*line.start))
		line.start++;
	return line.start == line.end;
}

/* Clients end lines with CRLF or LF, old ones with CR, and a text-mode copy with CR CR LF. */
static void unify_line_ends(char *text)
{
	bool has_newline = strchr(text, '\n');
	char *out = text;

	for (const char *in = text; *in; in++) {
		if (*in != '\r')
			*out++ = *in;
		else if (!has_newline)
			*out++ = '\n';
	}
	*out = '\0';
}

static void part_clear(Part *part)
{
	g_string_free(part->type, true);
	g_string_free(part->disposition, true);
	g_string_free(part->encoding, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Part, part_clear)

static Part part_read(Span text)
{
	Part part = {g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)};
	GString *value = NULL;

	while (text.start < text.end) {
		Span line = take_line(&text);

		if (is_blank(line))
			break;
		if (!g_ascii_isspace(*line.start)) {
			value = starts_with(line, "Content-Type:")                ? part.type
				: starts_with(line, "Content-Disposition:")       ? part.disposition
				: starts_with(line, "Content-Transfer-Encoding:") ? part.encoding
										  : NULL;
			if (value)
				line.start = strchr(line.start, ':') + 1;
		}
		while (value && !value->len && line.start < line.end &&
		       g_ascii_isspace(*line.start))
			line.start++;
		if (value)
			g_string_append_len(value, line.start, line.end - line.start);
	}
	part.body = text;
	return part;
}

static bool value_is(const GString *value, const char *prefix)
{
	return starts_with(span_of(value->str), prefix);
}

static char *find_boundary(const Part *part)
{
	g_autoptr(GRegex) parameter =
		g_regex_new(";\\s*boundary\\s*=\\s*(?|\"([^\"]+)\"|([^;\\s\"]+))",
			    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(parameter, part->type->str, 0, &match))
		return NULL;
	g_autofree char *boundary = g_match_info_fetch(match, 1);
	return strlen(boundary) <= BOUNDARY_LIMIT ? g_strconcat("--", boundary, NULL) : NULL;
}

static GString *decode_quoted_printable(Span text)
{
	GString *out = g_string_new(NULL);

	while (text.start < text.end) {
		Span line = take_line(&text);

		while (line.end > line.start && g_ascii_isspace(line.end[-1]))
			line.end--;
		bool continued = line.end > line.start && line.end[-1] == '=';
		for (const char *c = line.start; c < line.end - continued; c++) {
			if (*c == '=' && g_ascii_isxdigit(c[1]) && g_ascii_isxdigit(c[2])) {
				g_string_append_c(out, g_ascii_xdigit_value(c[1]) << 4 |
							       g_ascii_xdigit_value(c[2]));
				c += 2;
			} else {
				g_string_append_c(out, *c);
			}
		}
		if (!continued)
			g_string_append_c(out, '\n');
	}
	return out;
}

static char *part_decode(const Part *part, GError **error)
{
	g_autoptr(GString) bytes =
		value_is(part->encoding, "quoted-printable")
			? decode_quoted_printable(part->body)
			: g_string_new_len(part->body.start, part->body.end - part->body.start);

	if (value_is(part->encoding, "base64") && bytes->len > 1)
		g_base64_decode_inplace(bytes->str, &bytes->len);
	return text_decode(bytes->str, bytes->len, error);
}

/* Gateways change an attachment's type and clients its name, so either one is enough. */
static bool is_manifest(const Part *part)
{
	return value_is(part->type, "application/json") ||
	       strstr(part->type->str, "bisect-manifest") ||
	       strstr(part->disposition->str, "bisect-manifest");
}

static bool is_message(const Part *part, bool in_digest)
{
	return value_is(part->type, "message/") || (in_digest && !part->type->len) ||
	       strstr(part->type->str, ".eml") || strstr(part->disposition->str, ".eml");
}

/* A last part that is not closed counts too: the file may have been cut short. */
static bool search_multipart(const Part *part, unsigned depth, GPtrArray *found, GError **error)
{
	g_autofree char *boundary = find_boundary(part);
	bool digest = value_is(part->type, "multipart/digest");
	Span rest = part->body;
	const char *child = NULL;

	while (boundary && rest.start < rest.end) {
		Span line = take_line(&rest);

		if (!starts_with(line, boundary))
			continue;
		Span after = {line.start + strlen(boundary), line.end};
		bool last = starts_with(after, "--");
		if (!last && !is_blank(after))
			continue;
		if (child && !search_part((Span){child, line.start}, digest, depth, found, error))
			return false;
		if (last)
			return true;
		child = rest.start;
	}
	return !child || search_part((Span){child, rest.end}, digest, depth, found, error);
}

static bool search_part(Span text, bool in_digest, unsigned depth, GPtrArray *found, GError **error)
{
	if (depth > DEPTH_LIMIT)
		return error_set(error, "the message's parts are nested more than %d deep",
				 DEPTH_LIMIT);

	g_auto(Part) part = part_read(text);
	if (value_is(part.type, "multipart/"))
		return search_multipart(&part, depth + 1, found, error);

	bool manifest = is_manifest(&part);
	if (!manifest && !is_message(&part, in_digest))
		return true;
	if (!manifest && !value_is(part.encoding, "base64") &&
	    !value_is(part.encoding, "quoted-printable"))
		return search_part(part.body, false, depth + 1, found, error);

	g_autofree char *content = part_decode(&part, error);
	if (!content)
		return false;
	if (manifest) {
		g_ptr_array_add(found, g_steal_pointer(&content));
		return true;
	}
	unify_line_ends(content);
	return search_part(span_of(content), false, depth + 1, found, error);
}

/* The line that starts a message in an mbox file: "From SENDER Mon Sep 17 00:00:00 2001". */
static bool is_mbox_separator(Span line)
{
	size_t length = line.end - line.start;

	if (strncmp(line.start, "From ", strlen("From ")) != 0)
		return false;
	const char *colon = memchr(line.start, ':', length);
	return colon && g_ascii_isdigit(colon[-1]) && g_ascii_isdigit(colon[1]);
}

/* The byte count that starts an .emlx file passes for a header of no interest. */
static bool search_mailbox(const char *text, GPtrArray *found, GError **error)
{
	Span rest = span_of(text + strspn(text, " \t\n"));
	const char *message = rest.start;

	while (rest.start < rest.end) {
		Span line = take_line(&rest);

		if (!is_mbox_separator(line))
			continue;
		if (!search_part((Span){message, line.start}, false, 0, found, error))
			return false;
		message = rest.start;
	}
	return search_part((Span){message, rest.end}, false, 0, found, error);
}

static const char *foreign_format(const char *bytes, size_t size)
{
	static const struct {
		const char *magic, *name;
	} formats[] = {
		{"\xd0\xcf\x11\xe0", "an Outlook .msg file"},
		{"%PDF", "a PDF file"},
		{"PK\x03\x04", "a zip archive"},
		{"\x1f\x8b", "compressed with gzip"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		size_t length = strlen(formats[i].magic);

		if (size >= length && memcmp(bytes, formats[i].magic, length) == 0)
			return formats[i].name;
	}
	return NULL;
}

char **mail_extract_manifests(const char *bytes, size_t size, GError **error)
{
	static const char remedy[] = "save the whole message as .eml (\"download original\", "
				     "\"raw source\"), or save its attachment " MAIL_MANIFEST_NAME;
	const char *foreign = foreign_format(bytes, size);

	if (size > SIZE_LIMIT) {
		error_set(error, "the mailbox is larger than %d MiB; save the one message",
			  SIZE_LIMIT >> 20);
		return NULL;
	}
	if (foreign) {
		error_set(error, "this is %s; %s", foreign, remedy);
		return NULL;
	}
	g_autofree char *text = text_decode(bytes, size, error);
	if (!text)
		return NULL;
	unify_line_ends(text);

	g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
	if (!search_mailbox(text, found, error))
		return NULL;
	if (found->len == 0) {
		error_set(error, "no manifest is attached (a reply or a recovery has none); %s",
			  remedy);
		return NULL;
	}
	g_ptr_array_add(found, NULL);
	return (char **)g_ptr_array_free(g_steal_pointer(&found), false);
}
