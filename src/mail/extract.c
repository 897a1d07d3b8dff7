#include "mail/extract.h"

#include "mail/armor.h"
#include "mail/message.h"
#include "mail/mime.h"
#include "sys/text.h"

#include <string.h>

enum { SIZE_LIMIT = 256 << 20, DEPTH_LIMIT = 20 };

typedef struct {
	GPtrArray *attached, *in_text;
	GError *damage; /* of a block in a text */
} Found;

static void found_clear(Found *found)
{
	g_ptr_array_unref(found->attached);
	g_ptr_array_unref(found->in_text);
	g_clear_error(&found->damage);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

/* A reply that quotes half a block must not hide a whole one elsewhere in the thread. */
static void search_text(const char *text, Found *found)
{
	if (text)
		armor_read(text, found->in_text, found->damage ? NULL : &found->damage);
}

static bool search_message(const char *text, unsigned depth, Found *found, GError **error);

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

static char *part_text(GMimePart *part, GError **error)
{
	GMimeDataWrapper *content = g_mime_part_get_content(part);
	g_autoptr(GMimeStream) stream = g_mime_stream_mem_new();
	GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));

	if (content)
		g_mime_data_wrapper_write_to_stream(content, stream);
	return bytes->len ? text_decode((const char *)bytes->data, bytes->len, error)
			  : g_strdup("");
}

/* Gateways change an attachment's type and clients its name, so either one is enough. */
static bool part_is(GMimePart *part, const char *type, const char *subtype, const char *in_name)
{
	const char *name = g_mime_part_get_filename(part);

	return g_mime_content_type_is_type(g_mime_object_get_content_type(GMIME_OBJECT(part)), type,
					   subtype) ||
	       (name && strstr(name, in_name));
}

static bool search_leaf(GMimePart *part, unsigned depth, Found *found, GError **error)
{
	bool is_manifest = part_is(part, "application", "json", "bisect-manifest");

	/* GMime leaves a forwarded message unparsed if it is encoded. */
	if (!is_manifest && !part_is(part, "message", "*", ".eml")) {
		g_autofree char *prose =
			part_is(part, "text", "*", ".txt") ? part_text(part, NULL) : NULL;

		search_text(prose, found);
		return true;
	}

	g_autofree char *text = part_text(part, error);
	if (!text)
		return false;
	if (!is_manifest)
		return search_message(text, depth + 1, found, error);
	/* A gateway may leave a note under the name of what it took out. */
	if (text[strspn(text, " \t\r\n")] == '{')
		g_ptr_array_add(found->attached, g_steal_pointer(&text));
	return true;
}

static bool search_part(GMimeObject *part, unsigned depth, Found *found, GError **error)
{
	if (depth > DEPTH_LIMIT)
		return error_set(error, "the message's parts are nested more than %d deep",
				 DEPTH_LIMIT);
	if (GMIME_IS_PART(part))
		return search_leaf(GMIME_PART(part), depth, found, error);
	if (GMIME_IS_MESSAGE_PART(part)) {
		GMimeMessage *inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(part));

		return !inner ||
		       search_part(g_mime_message_get_mime_part(inner), depth + 1, found, error);
	}
	if (GMIME_IS_MULTIPART(part)) {
		GMimeMultipart *parts = GMIME_MULTIPART(part);

		for (int i = 0; i < g_mime_multipart_get_count(parts); i++)
			if (!search_part(g_mime_multipart_get_part(parts, i), depth + 1, found,
					 error))
				return false;
	}
	return true;
}

static bool search_message(const char *text, unsigned depth, Found *found, GError **error)
{
	/* After one header GMime skips lines that are none, such as the count of an .emlx file. */
	g_autofree char *padded = g_strconcat("X:\n", text + strspn(text, " \t\r\n"), "\n", NULL);
	g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(padded, strlen(padded));
	g_autoptr(GMimeParser) parser = g_mime_parser_new_with_stream(stream);
	g_autoptr(GMimeObject) top = g_mime_parser_construct_part(parser, NULL);

	return search_part(top, depth, found, error);
}

/* GMime's mbox reader would split at any "From " line, and not all clients escape those. */
static bool search_mailbox(const char *text, Found *found, GError **error)
{
	g_auto(GStrv) messages = g_regex_split_simple("^From [^:\n]*\\d:\\d.*\n", text,
						      G_REGEX_MULTILINE | G_REGEX_RAW, 0);

	mime_init();
	for (char **message = messages; *message; message++)
		if (!search_message(*message, 0, found, error))
			return false;
	return true;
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
	g_autofree char *text = text_unmark(bytes, size, error);
	if (!text)
		return NULL;
	unify_line_ends(text);

	g_auto(Found) found = {g_ptr_array_new_with_free_func(g_free),
			       g_ptr_array_new_with_free_func(g_free)};
	if (!search_mailbox(text, &found, error))
		return NULL;
	/* Text that was saved or pasted without its headers. */
	if (!found.attached->len && !found.in_text->len)
		search_text(text, &found);

	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	for (unsigned i = 0; i < found.attached->len; i++)
		g_strv_builder_add(all, found.attached->pdata[i]);
	for (unsigned i = 0; i < found.in_text->len; i++)
		g_strv_builder_add(all, found.in_text->pdata[i]);
	if (found.attached->len || found.in_text->len)
		return g_strv_builder_end(all);
	if (found.damage)
		g_propagate_error(error, g_steal_pointer(&found.damage));
	else
		error_set(error, "no manifest is attached or in the text (a recovery has none); %s",
			  remedy);
	return NULL;
}
