#include "mail/address.h"

#include "mail/mime.h"
#include "sys/file.h"
#include "sys/text.h"

#include <string.h>

enum { ADDRESS_LIMIT = 254, PATTERN_FILE_LIMIT = 16 << 20 };

void mailbox_clear(Mailbox *mailbox)
{
	g_clear_pointer(&mailbox->name, g_free);
	g_clear_pointer(&mailbox->address, g_free);
}

/* GMime skips what it cannot read, so the address must be the last thing in the text. */
static bool ends_with_address(const char *text, const char *address)
{
	g_autofree char *bracketed = g_strdup_printf("<%s>", address);

	return g_str_equal(text, address) || g_str_has_suffix(text, bracketed);
}

/* People leave out the quotes that a name such as "[CI] perf" or "CI: perf" needs. */
static char *quote_name(const char *text)
{
	size_t length = strcspn(text, "<@\"\\");
	g_autofree char *name = g_strchomp(g_strndup(text, length));

	return *name && text[length] == '<' ? g_strdup_printf("\"%s\" %s", name, text + length)
					    : g_strdup(text);
}

bool mailbox_parse(Mailbox *mailbox, const char *text, GError **error)
{
	mime_init();

	g_autofree char *line = g_strstrip(text_clean_line(text, 0));
	g_autofree char *quoted = quote_name(line);
	g_autoptr(InternetAddressList) list = internet_address_list_parse(NULL, quoted);
	InternetAddress *only = list && internet_address_list_length(list) == 1
					? internet_address_list_get_address(list, 0)
					: NULL;

	*mailbox = (Mailbox){0};
	if (INTERNET_ADDRESS_IS_MAILBOX(only)) {
		const char *name = internet_address_get_name(only);
		const char *address =
			internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(only));

		if (mail_address_is_valid(address) && ends_with_address(line, address)) {
			*mailbox =
				(Mailbox){name && *name ? g_strdup(name) : NULL, g_strdup(address)};
			return true;
		}
	}

	g_autofree char *shown = text_clean_line(text, 100);
	return error_set(error,
			 "\"%s\" is not one mail address; write name@example.org or "
			 "Some Name <name@example.org>",
			 shown);
}

/* Letters, digits and `others`, with single dots between them. */
static bool is_dotted(const char *text, size_t length, const char *others)
{
	if (length == 0 || text[0] == '.' || text[0] == '-' || text[length - 1] == '.')
		return false;
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '.' ? text[i + 1] == '.'
				   : !g_ascii_isalnum(text[i]) && !strchr(others, text[i]))
			return false;
	}
	return true;
}

bool mail_address_is_valid(const char *address)
{
	const char *at = address ? strchr(address, '@') : NULL;

	/* Some servers take "%" and "!" for a route, "|" and "/" for a program or a file. */
	return at && strlen(address) <= ADDRESS_LIMIT && !strstr(address, "=?") &&
	       is_dotted(address, at - address, "#$&'*+-=?^_{}~") &&
	       is_dotted(at + 1, strlen(at + 1), "-_");
}

const char *mail_address_domain(const char *address)
{
	return strchr(address, '@') + 1;
}

static bool is_in_domain(const char *address, const char *domain)
{
	const char *own = mail_address_domain(address);

	if (strlen(own) < strlen(domain))
		return false;
	const char *tail = own + strlen(own) - strlen(domain);
	return g_ascii_strcasecmp(tail, domain) == 0 && (tail == own || tail[-1] == '.');
}

static bool is_same_mailbox(const char *address, const char *pattern)
{
	g_autofree char *untagged = g_strdup_printf("%.*s@%s", (int)strcspn(address, "+@"), address,
						    mail_address_domain(address));

	return g_ascii_strcasecmp(address, pattern) == 0 ||
	       g_ascii_strcasecmp(untagged, pattern) == 0;
}

bool mail_address_matches(const char *address, const char *const *patterns)
{
	if (!patterns || !mail_address_is_valid(address))
		return false;
	for (; *patterns; patterns++) {
		const char *pattern = *patterns;
		g_auto(Mailbox) mailbox = {0};

		if (mailbox_parse(&mailbox, pattern, NULL)
			    ? is_same_mailbox(address, mailbox.address)
			    : is_in_domain(address, pattern + strspn(pattern, "*@.")))
			return true;
	}
	return false;
}

char **mail_address_read_patterns(const char *path, GError **error)
{
	size_t size;
	g_autofree char *bytes = file_read(path, PATTERN_FILE_LIMIT, &size, error);
	g_autofree char *text = bytes ? text_decode(bytes, size, error) : NULL;

	if (!text)
		return NULL;

	/* A no-break space comes with addresses that are pasted from a web page. */
	g_autoptr(GString) plain = g_string_new(text);
	g_string_replace(plain, "\u00a0", " ", 0);

	g_auto(GStrv) lines = g_strsplit_set(plain->str, "\r\n", -1);
	g_autoptr(GStrvBuilder) patterns = g_strv_builder_new();
	for (char **line = lines; *line; line++) {
		(*line)[strcspn(*line, "#")] = '\0';

		g_auto(GStrv) words = g_strsplit_set(*line, " \t,;:<>\"", -1);
		for (char **word = words; *word; word++) {
			if (strpbrk(*word, "@."))
				g_strv_builder_add(patterns, *word);
		}
	}
	return g_strv_builder_end(patterns);
}
