#include "mail/message.h"

#include "mail/armor.h"
#include "mail/mime.h"
#include "sys/text.h"

#include <string.h>

enum { SUBJECT_LIMIT = 200, NAME_LIMIT = 60 };

/* Tuned: what the manifest may take of the text, so that the report's first screens always fit. */
enum { ARMOR_LIMIT = 22 << 10, ARMOR_PERCENT = 60 };

char *mail_new_id(const char *sender_address)
{
	g_autofree char *unique = text_unique_id();

	return g_strdup_printf("%s@%s", unique, mail_address_domain(sender_address));
}

/* GMime passes on what looks like an encoded word, which a reader would then decode. */
static char *header_text(const char *text, size_t limit)
{
	g_autofree char *line = text_clean_line(text, limit);
	GString *safe = g_string_new(g_strstrip(line));

	g_string_replace(safe, "=?", "=\u2060?", 0); /* the word joiner, which does not show */
	return g_string_free(safe, FALSE);
}

static void add_mailbox(GMimeMessage *mime, GMimeAddressType header, const Mailbox *mailbox)
{
	g_autofree char *name = mailbox->name ? header_text(mailbox->name, NAME_LIMIT) : NULL;

	g_mime_message_add_mailbox(mime, header, name, mailbox->address);
}

static bool add_mailboxes(GMimeMessage *mime, GMimeAddressType header, const char *const *texts,
			  GError **error)
{
	for (; *texts; texts++) {
		g_auto(Mailbox) mailbox = {0};

		if (!mailbox_parse(&mailbox, *texts, error))
			return false;
		add_mailbox(mime, header, &mailbox);
	}
	return true;
}

static bool add_addresses(GMimeMessage *mime, const MailMessage *message, GError **error)
{
	const Mailbox *author = message->author;

	if (author && !mail_address_is_valid(author->address))
		return error_set(error, "the author's address is not one mail address");
	if (!add_mailboxes(mime, GMIME_ADDRESS_TYPE_FROM, (const char *[]){message->from, NULL},
			   error))
		return false;
	if (author)
		add_mailbox(mime, GMIME_ADDRESS_TYPE_TO, author);
	return add_mailboxes(mime, author ? GMIME_ADDRESS_TYPE_CC : GMIME_ADDRESS_TYPE_TO,
			     message->to, error);
}

static void add_headers(GMimeMessage *mime, const MailMessage *message)
{
	GMimeObject *headers = GMIME_OBJECT(mime);
	g_autofree char *subject = header_text(message->subject, SUBJECT_LIMIT);
	g_autofree char *id = g_strdup_printf("<%s>", message->id);
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(message->date);

	g_mime_message_set_subject(mime, subject, "UTF-8");
	g_mime_message_set_date(mime, date);
	g_mime_object_set_header(headers, "Message-ID", id, NULL);
	if (message->thread) {
		g_autofree char *thread = g_strdup_printf("<%s>", message->thread);

		g_mime_object_set_header(headers, "In-Reply-To", thread, NULL);
		g_mime_object_set_header(headers, "References", thread, NULL);
	}
	g_mime_object_set_header(headers, "Auto-Submitted", "auto-generated", NULL);
	g_mime_object_set_header(headers, "X-Auto-Response-Suppress", "OOF, AutoReply", NULL);
}

static GMimePart *part_new(const char *type, const char *subtype, const char *text)
{
	GMimePart *part = g_mime_part_new_with_type(type, subtype);
	g_autoptr(GMimeStream) stream = g_mime_stream_mem_new_with_buffer(text, strlen(text));
	g_autoptr(GMimeDataWrapper) content =
		g_mime_data_wrapper_new_with_stream(stream, GMIME_CONTENT_ENCODING_DEFAULT);

	g_mime_part_set_content(part, content);
	return part;
}

/* Never in base64, which some lists refuse. */
static GMimeObject *text_part(const char *subtype, const char *text)
{
	g_autofree char *clean = text_clean(text);
	GMimePart *part = part_new("text", subtype, clean);
	bool as_is = g_mime_part_get_best_content_encoding(part, GMIME_ENCODING_CONSTRAINT_7BIT) ==
			     GMIME_CONTENT_ENCODING_DEFAULT &&
		     !g_str_has_prefix(clean, "From ") && !strstr(clean, "\nFrom ");

	g_mime_object_set_content_type_parameter(GMIME_OBJECT(part), "charset", "UTF-8");
	g_mime_part_set_content_encoding(part, as_is ? GMIME_CONTENT_ENCODING_7BIT
						     : GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE);
	return GMIME_OBJECT(part);
}

static GMimeObject *manifest_part(const char *manifest)
{
	GMimePart *part = part_new("application", "json", manifest);

	g_mime_part_set_filename(part, MAIL_MANIFEST_NAME);
	g_mime_part_set_content_encoding(part, GMIME_CONTENT_ENCODING_BASE64);
	return GMIME_OBJECT(part);
}

/* Takes both parts. GMime's own boundary follows from the time, so a commit could hold it. */
static GMimeObject *join_parts(const char *subtype, GMimeObject *first, GMimeObject *second)
{
	GMimeMultipart *both = g_mime_multipart_new_with_subtype(subtype);
	g_autofree char *boundary = text_unique_id();

	g_mime_multipart_set_boundary(both, boundary);
	g_mime_multipart_add(both, first);
	g_mime_multipart_add(both, second);
	g_object_unref(first);
	g_object_unref(second);
	return GMIME_OBJECT(both);
}

static char *write_message(GMimeMessage *mime)
{
	GMimeFormatOptions *options = g_mime_format_options_new();

	g_mime_format_options_set_newline_format(options, GMIME_NEWLINE_FORMAT_DOS);
	g_autofree char *written = g_mime_object_to_string(GMIME_OBJECT(mime), options);
	GString *text = g_string_new(written);

	g_mime_format_options_free(options);
	/* An mbox file would alter such a line. Only a quoted-printable part has one. */
	g_string_replace(text, "\nFrom ", "\n=46rom ", 0);
	if (!g_str_has_suffix(text->str, "\r\n"))
		g_string_append(text, "\r\n");
	return g_string_free(text, FALSE);
}

/* `trailer` ends the text. */
static char *render(const MailMessage *message, const char *trailer, GError **error)
{
	g_autoptr(GMimeMessage) mime = g_mime_message_new(FALSE);

	if (!add_addresses(mime, message, error))
		return NULL;
	add_headers(mime, message);

	g_autofree char *text = g_strconcat(message->text, trailer, NULL);
	g_autoptr(GMimeObject) body = text_part("plain", text);
	if (message->html)
		body = join_parts("alternative", body, text_part("html", message->html));
	if (message->manifest)
		body = join_parts("mixed", body, manifest_part(message->manifest));
	g_mime_message_set_mime_part(mime, body);
	return write_message(mime);
}

static char *render_start(MailMessage message, size_t length, const char *trailer)
{
	const char *newline = memrchr(message.text, '\n', length);
	g_autofree char *text =
		g_strdup_printf("%.*s\n[Cut here to fit the size limit.]\n",
				newline ? (int)(newline - message.text) + 1 : 0, message.text);

	message.text = text;
	return render(&message, trailer, NULL);
}

/* How much the encoding adds depends on the text, so the longest start is searched for. */
static char *render_cut(const MailMessage *message, const char *trailer)
{
	size_t fits = 0, too_long = MIN(strlen(message->text), message->size_limit);

	while (fits + 1 < too_long) {
		size_t middle = (fits + too_long) / 2;
		g_autofree char *whole = render_start(*message, middle, trailer);

		*(strlen(whole) <= message->size_limit ? &fits : &too_long) = middle;
	}
	return render_start(*message, fits, trailer);
}

static char *write_trailer(const MailMessage *message)
{
	size_t room = message->size_limit ? message->size_limit / 100 * ARMOR_PERCENT : ARMOR_LIMIT;
	g_autofree char *armor =
		message->manifest ? armor_write(message->manifest,
						message->is_plain ? room : MIN(room, ARMOR_LIMIT))
				  : NULL;
	GString *trailer = g_string_new(NULL);

	/* Before the signature, which clients leave out when they quote. */
	if (message->manifest)
		g_string_append_printf(
			trailer, "\n%s",
			armor ? armor
			      : "The manifest is too large for this text. If it is not attached, "
				"ask for the\nreport's manifest.json.\n");
	if (message->signature)
		g_string_append_printf(trailer, "\n-- \n%s", message->signature);
	return g_string_free(trailer, FALSE);
}

char *mail_compose(const MailMessage *message, GError **error)
{
	g_autofree char *text = armor_defuse(message->text);
	g_autofree char *html =
		message->html && !message->is_plain ? armor_defuse(message->html) : NULL;
	g_autofree char *trailer = write_trailer(message);
	MailMessage rest = *message;

	rest.text = text;
	rest.html = html;
	if (rest.is_plain)
		rest.manifest = NULL;
	mime_init();
	for (;;) {
		g_autofree char *whole = render(&rest, trailer, error);

		if (!whole || !rest.size_limit || strlen(whole) <= rest.size_limit)
			return g_steal_pointer(&whole);
		if (rest.html)
			rest.html = NULL;
		else if (rest.manifest)
			rest.manifest = NULL;
		else
			return render_cut(&rest, trailer);
	}
}
