#include "mail/message.h"

#include "sys/text.h"

#include <string.h>

enum {
	SUBJECT_LIMIT = 200,
	NAME_LIMIT = 60,
	FOLD_COLUMN = 76,
	LINE_LIMIT = 998,
	/* In base64, these bytes keep a line of one encoded word within FOLD_COLUMN. */
	WORD_BYTES = 39,
	BASE64_LINE_BYTES = 57,
};

char *mail_new_id(const char *sender_address)
{
	g_autofree char *unique = text_unique_id();

	return g_strdup_printf("%s@%s", unique, mail_address_domain(sender_address));
}

/* A reader would decode text that merely looks like an encoded word. */
static bool needs_encoding(const char *text)
{
	return !g_str_is_ascii(text) || strstr(text, "=?");
}

/* RFC 2047 words, split between whole characters. */
static void append_encoded_words(GString *out, const char *text)
{
	while (*text) {
		const char *end = text;

		while (*end && g_utf8_next_char(end) - text <= WORD_BYTES)
			end = g_utf8_next_char(end);
		g_autofree char *word = g_base64_encode((const guchar *)text, end - text);
		g_string_append_printf(out, "=?UTF-8?B?%s?=%s", word, *end ? "\r\n " : "");
		text = end;
	}
}

static void append_subject(GString *out, const char *subject)
{
	g_autofree char *clean = g_strstrip(text_clean_line(subject, SUBJECT_LIMIT));
	size_t line_start = out->len;

	g_string_append(out, "Subject: ");
	if (needs_encoding(clean)) {
		append_encoded_words(out, clean);
	} else {
		for (const char *c = clean; *c; c++) {
			if (*c == ' ' && c[1] != ' ' &&
			    out->len - line_start + strcspn(c + 1, " ") >= FOLD_COLUMN) {
				g_string_append(out, "\r\n");
				line_start = out->len;
			}
			g_string_append_c(out, *c);
		}
	}
	g_string_append(out, "\r\n");
}

static bool append_mailbox(GString *out, const char *text, GError **error)
{
	g_auto(Mailbox) mailbox = {0};

	if (!mailbox_parse(&mailbox, text, error))
		return false;
	if (!mailbox.name) {
		g_string_append(out, mailbox.address);
		return true;
	}
	g_autofree char *name = text_clean_line(mailbox.name, NAME_LIMIT);
	if (needs_encoding(name)) {
		append_encoded_words(out, name);
		g_string_append(out, "\r\n");
	} else {
		g_string_append_c(out, '"');
		for (const char *c = name; *c; c++) {
			if (*c == '"' || *c == '\\')
				g_string_append_c(out, '\\');
			g_string_append_c(out, *c);
		}
		g_string_append_c(out, '"');
	}
	g_string_append_printf(out, " <%s>", mailbox.address);
	return true;
}

static bool append_mailboxes(GString *out, const char *header, const char *const *mailboxes,
			     GError **error)
{
	if (!mailboxes || !*mailboxes)
		return true;
	g_string_append_printf(out, "%s: ", header);
	for (; *mailboxes; mailboxes++) {
		if (!append_mailbox(out, *mailboxes, error))
			return false;
		g_string_append(out, mailboxes[1] ? ",\r\n " : "\r\n");
	}
	return true;
}

/* strftime() would name the day and the month in the user's language. */
static void append_date(GString *out, int64_t unix_seconds)
{
	static const char days[] = "MonTueWedThuFriSatSun";
	static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
	g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(unix_seconds);
	g_autofree char *rest = g_date_time_format(date, "%Y %H:%M:%S +0000");

	g_string_append_printf(out, "Date: %.3s, %02d %.3s %s\r\n",
			       days + 3 * (g_date_time_get_day_of_week(date) - 1),
			       g_date_time_get_day_of_month(date),
			       months + 3 * (g_date_time_get_month(date) - 1), rest);
}

static bool append_headers(GString *out, const MailMessage *message, GError **error)
{
	if (!append_mailboxes(out, "From", (const char *[]){message->from, NULL}, error) ||
	    !append_mailboxes(out, "To", message->to, error) ||
	    !append_mailboxes(out, "Cc", message->cc, error))
		return false;
	append_subject(out, message->subject);
	append_date(out, message->date);
	g_string_append_printf(out, "Message-ID: <%s>\r\n", message->id);
	if (message->thread)
		g_string_append_printf(out, "In-Reply-To: <%s>\r\nReferences: <%s>\r\n",
				       message->thread, message->thread);
	g_string_append(out, "Auto-Submitted: auto-generated\r\n"
			     "X-Auto-Response-Suppress: OOF, AutoReply\r\n"
			     "MIME-Version: 1.0\r\n");
	return true;
}

/* A line that starts with "From " would be altered in an mbox file. */
static bool can_travel_as_is(char **lines)
{
	for (; *lines; lines++) {
		if (!g_str_is_ascii(*lines) || strlen(*lines) >= LINE_LIMIT ||
		    g_str_has_prefix(*lines, "From "))
			return false;
	}
	return true;
}

static void append_quoted_printable(GString *out, const char *line)
{
	size_t column = 0;

	for (const char *c = line; *c; c++) {
		if (column + strlen("=XX") >= FOLD_COLUMN) {
			g_string_append(out, "=\r\n");
			column = 0;
		}
		bool literal =
			g_ascii_isspace(*c) ? c[1] != '\0' : g_ascii_isprint(*c) && *c != '=';
		if (literal && !(column == 0 && strncmp(c, "From ", strlen("From ")) == 0)) {
			g_string_append_c(out, *c);
			column++;
		} else {
			g_string_append_printf(out, "=%02X", (unsigned char)*c);
			column += strlen("=XX");
		}
	}
}

static char *text_part(const char *subtype, const char *text)
{
	g_autofree char *clean = text_clean(text);
	g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
	bool as_is = can_travel_as_is(lines);
	GString *out = g_string_new(NULL);

	g_string_printf(out,
			"Content-Type: text/%s; charset=UTF-8\r\n"
			"Content-Transfer-Encoding: %s\r\n\r\n",
			subtype, as_is ? "7bit" : "quoted-printable");
	for (char **line = lines; *line && (**line || line[1]); line++) {
		if (as_is)
			g_string_append(out, *line);
		else
			append_quoted_printable(out, *line);
		g_string_append(out, "\r\n");
	}
	return g_string_free(out, false);
}

static char *manifest_part(const char *manifest)
{
	GString *out = g_string_new(
		"Content-Type: application/json; name=\"" MAIL_MANIFEST_NAME "\"\r\n"
		"Content-Disposition: attachment; filename=\"" MAIL_MANIFEST_NAME "\"\r\n"
		"Content-Transfer-Encoding: base64\r\n\r\n");
	size_t size = strlen(manifest);

	for (size_t at = 0; at < size; at += BASE64_LINE_BYTES) {
		g_autofree char *line = g_base64_encode((const guchar *)manifest + at,
							MIN(BASE64_LINE_BYTES, size - at));
		g_string_append_printf(out, "%s\r\n", line);
	}
	return g_string_free(out, false);
}

/* Takes both parts. A boundary that is their own checksum cannot occur in them. */
static char *join_parts(const char *subtype, char *first, char *second)
{
	g_autofree char *both = g_strconcat(first, second, NULL);
	g_autofree char *boundary = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);

	boundary[32] = '\0';
	char *joined =
		g_strdup_printf("Content-Type: multipart/%s;\r\n boundary=\"%s\"\r\n\r\n"
				"--%s\r\n%s\r\n--%s\r\n%s\r\n--%s--\r\n",
				subtype, boundary, boundary, first, boundary, second, boundary);
	g_free(first);
	g_free(second);
	return joined;
}

char *mail_compose(const MailMessage *message, GError **error)
{
	g_autoptr(GString) headers = g_string_new(NULL);

	if (!append_headers(headers, message, error))
		return NULL;

	g_autofree char *body = text_part("plain", message->text);
	if (message->html)
		body = join_parts("alternative", body, text_part("html", message->html));
	if (message->manifest)
		body = join_parts("mixed", body, manifest_part(message->manifest));
	return g_strconcat(headers->str, body, NULL);
}
