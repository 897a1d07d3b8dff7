#include "mail/armor.h"
#include "mail/extract.h"
#include "mail/message.h"
#include "mail/mime.h"
#include "support/unit.h"
#include "sys/json.h"

#include <signal.h>
#include <string.h>

static const char manifest[] = "{\"version\": 1, \"job\": \"caf\u00e9 = 1\"}\n";

static MailMessage sample(void)
{
	static const char *const to[] = {"list@example.org", NULL};

	return (MailMessage){.from = "CI <ci@example.org>",
			     .to = to,
			     .subject = "A subject",
			     .date = 86400,
			     .id = "one@example.org",
			     .text = "Some text\n",
			     .html = "<p>Some text</p>",
			     .manifest = manifest};
}

static char *compose(MailMessage message)
{
	char *text = mail_compose(&message, NULL);

	assert_non_null(text);
	return text;
}

static char *replace(const char *text, const char *old, const char *new)
{
	g_auto(GStrv) pieces = g_strsplit(text, old, -1);

	return g_strjoinv(new, pieces);
}

static void assert_holds_manifests(const char *bytes, size_t size, unsigned count)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) found = mail_extract_manifests(bytes, size, &error);

	assert_no_error(error);
	/* The attachments come first, and then their copies in the text. */
	for (unsigned i = 0; i < count; i++)
		assert_string_equal(found[i], manifest);
	assert_true(!found[count] || g_strv_length(found) == 2 * count);
}

static void assert_holds_manifest(char *owned)
{
	assert_holds_manifests(owned, strlen(owned), 1);
	g_free(owned);
}

static void assert_refused(const char *text, const char *cause)
{
	g_autoptr(GError) error = NULL;

	assert_null(mail_extract_manifests(text, strlen(text), &error));
	assert_contains(error->message, cause);
}

TEST(only_one_plain_address_is_valid)
{
	static const char *const bad[] = {
		"",
		"nobody",
		"a@",
		"@example.org",
		"a@example.org,b@example.org",
		"a@example.org\r\nRCPT TO:<b@example.org>",
		"a b@example.org",
		"-oQ@example.org",
		"a%b.example@example.org",
		"|sh@example.org",
		"a..b@example.org",
		"\"a\"@example.org",
		"root@box.(none)",
		"j\xf6rg@example.org",
		"=?UTF-8?Q?a=0A?=@example.org",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		assert_false(mail_address_is_valid(bad[i]));
	assert_true(mail_address_is_valid("o'first.last+tag@sub-1.example.org"));
}

TEST(a_mailbox_is_read_as_people_write_it)
{
	static const char *const good[][3] = {
		{" <a@example.org> ", NULL, "a@example.org"},
		{"A.b+c@Example.ORG", NULL, "A.b+c@Example.ORG"},
		{"a@xn--bcher-kva.example", NULL, "a@xn--bcher-kva.example"},
		{"a@my_host", NULL, "a@my_host"},
		{"\"Doe, J.\" <a@example.org>", "Doe, J.", "a@example.org"},
		{"Doe, J. <a@example.org>", "Doe, J.", "a@example.org"},
		{"Zo\u00eb<a@example.org>", "Zo\u00eb", "a@example.org"},
		{"CI (arm) <a@example.org>", "CI (arm)", "a@example.org"},
		{"[CI] perf <a@example.org>", "[CI] perf", "a@example.org"},
		{"CI: perf <a@example.org>", "CI: perf", "a@example.org"},
		{"CI @ lab <a@example.org>", "CI @ lab", "a@example.org"},
		{"a@example.org <a@example.org>", "a@example.org", "a@example.org"},
	};
	static const char *const bad[] = {"",
					  "list",
					  "a@example.org b@example.org",
					  "A <a@example.org",
					  "a@example.org, b@example.org",
					  "A <a@example.org>, B <b@example.org>",
					  "team: a@example.org;"};

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		g_auto(Mailbox) mailbox = {0};

		assert_true(mailbox_parse(&mailbox, good[i][0], NULL));
		assert_int_equal(g_strcmp0(mailbox.name, good[i][1]), 0);
		assert_string_equal(mailbox.address, good[i][2]);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		assert_false(mailbox_parse(&(Mailbox){0}, bad[i], NULL));
}

/* This must be the first to use GMime. */
TEST(starting_gmime_leaves_sigpipe_alone)
{
	signal(SIGPIPE, SIG_DFL);
	mime_init();
	assert_true(signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

TEST(a_domain_covers_its_subdomains_and_no_look_alike)
{
	const char *patterns[] = {"@Example.org", "Some One <one@example.net>", NULL};

	assert_true(mail_address_matches("a@example.ORG", patterns));
	assert_true(mail_address_matches("a@lab.example.org", patterns));
	assert_true(mail_address_matches("One+git@example.net", patterns));
	assert_false(mail_address_matches("a@badexample.org", patterns));
	assert_false(mail_address_matches("a@example.org.example.com", patterns));
	assert_false(mail_address_matches("someone@example.net", patterns));
}

TEST(an_opt_out_file_is_read_as_people_write_it)
{
	const char *path = scratch_write(
		"opt-out", "\xef\xbb\xbf"
			   "a@example.org\r\n\r\n# x@example.org\r\n"
			   "\"Author, Test\" <b@example.org>; c@example.org\u00a0# on leave\r\n"
			   "example.net");
	g_auto(GStrv) patterns = mail_address_read_patterns(path, NULL);
	g_autofree char *joined = g_strjoinv(" ", patterns);

	assert_string_equal(joined, "a@example.org b@example.org c@example.org example.net");
}

TEST(a_reply_names_its_thread)
{
	MailMessage message = sample();

	message.thread = "zero@example.org";
	g_autofree char *text = compose(message);
	assert_contains(text, "From: CI <ci@example.org>\r\nTo: list@example.org\r\n"
			      "Subject: A subject\r\nDate: Fri, 02 Jan 1970 00:00:00 +0000\r\n"
			      "Message-ID: <one@example.org>\r\nIn-Reply-To: <zero@example.org>\r\n"
			      "References: <zero@example.org>\r\n");
}

TEST(text_that_mail_would_alter_is_encoded)
{
	MailMessage message = sample();

	message.subject = "=?UTF-8?Q?a?=";
	message.text = "From here\nJ\xf6rg = \n";
	g_autofree char *text = compose(message);
	g_autofree char *subject = g_strndup(strstr(text, "Subject: "),
					     strstr(text, "\r\nDate") - strstr(text, "Subject: "));
	g_autofree char *read = g_mime_utils_header_decode_text(NULL, subject);
	assert_string_equal(read, "Subject: =\u2060?UTF-8?Q?a?=");
	assert_contains(text, "quoted-printable\r\n\r\n=46rom here\r\nJ=C3=B6rg =3D=20\r\n");
}

TEST(a_bad_recipient_fails_the_message)
{
	MailMessage message = sample();
	g_autoptr(GError) error = NULL;

	message.to = (const char *[]){"a@example.org\nBcc: b@example.org", NULL};
	assert_null(mail_compose(&message, &error));
	assert_contains(error->message, "is not one mail address");
}

TEST(the_manifest_survives_any_line_ends_and_encoding)
{
	g_autofree char *text = compose(sample());
	size_t size;
	g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &size, NULL);

	assert_holds_manifest(g_strdup(text));
	assert_holds_manifest(replace(text, "\r\n", "\n"));
	assert_holds_manifest(replace(text, "\r\n", "\r"));
	assert_holds_manifest(replace(text, "\r\n", "\r\r\n"));
	assert_holds_manifest(g_strconcat("\xef\xbb\xbf\r\n", text, NULL));
	assert_holds_manifests(wide, size, 1);
}

TEST(the_manifest_is_found_in_mbox_and_emlx_files)
{
	g_autofree char *text = compose(sample());
	const char *separator = "From ci@example.org Fri Jan  2 00:00:00 1970\n";
	g_autofree char *thread = g_strconcat(separator, "Subject: a\n\nFrom me, no manifest\n\n",
					      separator, text, "\n", separator, text, NULL);

	assert_holds_manifests(thread, strlen(thread), 2);
	assert_holds_manifest(g_strdup_printf("%zu   \n%s<?xml version=\"1.0\"?>\n<plist/>\n",
					      strlen(text), text));
}

TEST(the_manifest_is_found_in_a_forward)
{
	g_autofree char *text = compose(sample());
	g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
	const char *start = "content-type: Multipart/Mixed;\n\tBOUNDARY=b\n\n--b\n\nSee.\n--b \n";

	assert_holds_manifest(
		g_strconcat(start, "Content-Type: message/rfc822\n\n", text, "--b--\n", NULL));
	assert_holds_manifest(g_strconcat(start,
					  "Content-Type: application/octet-stream; name=a.eml\n"
					  "Content-Transfer-Encoding: BASE64\n\n",
					  encoded, "\n--b--\n", NULL));
}

TEST(the_manifest_is_found_after_a_gateway_rewrote_it)
{
	assert_holds_manifest(
		g_strdup("Content-Type: multipart/mixed; boundary=\"=_a b\"\n\n"
			 "--=_a b\nContent-Type: text/plain; charset=iso-8859-1\n"
			 "Content-Disposition: attachment;\n"
			 " filename*=UTF-8''bisect-manifest.json\n"
			 "Content-Transfer-Encoding: quoted-printable\n\n"
			 "{\"version\": 1, =\n\"job\": \"caf=E9 =3D 1\"}\n\n--=_a b--\n"));
}

static char *only_manifest(const char *text)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) found = mail_extract_manifests(text, strlen(text), &error);

	assert_no_error(error);
	assert_int_equal(g_strv_length(found), 1);
	return g_strdup(found[0]);
}

static void assert_text_holds_manifest(char *owned)
{
	g_autofree char *found = only_manifest(owned);
	g_autoptr(json_t) expected = json_loads(manifest, 0, NULL),
			  actual = json_loads(found, 0, NULL);

	assert_true(json_equal(actual, expected));
	g_free(owned);
}

TEST(the_manifest_in_the_text_survives_lists_replies_and_archives)
{
	MailMessage message = sample();

	message.is_plain = true;
	g_autofree char *whole = compose(message);
	g_autofree char *text = replace(strstr(whole, "\r\n\r\n"), "\r\n", "\n");
	g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
	assert_null(strstr(whole, "multipart"));
	assert_text_holds_manifest(g_strconcat(whole, "____\r\nA list's footer\r\n", NULL));
	assert_text_holds_manifest(
		g_strconcat("Content-Transfer-Encoding: base64\n\n", encoded, NULL));
	assert_text_holds_manifest(g_strconcat("Content-Type: multipart/mixed; boundary=b\n\n--b\n",
					       text,
					       "\n--b\nContent-Type: text/plain; "
					       "name=bisect-manifest.json.txt\n\nRemoved.\n--b--\n",
					       NULL));
	assert_text_holds_manifest(replace(text, "\n", "\n> > "));
	assert_text_holds_manifest(replace(text, "\n", "\n JD> "));
	assert_text_holds_manifest(replace(text, "\n", " "));
	assert_text_holds_manifest(replace(text, "\n", "<br>\n<span class=\"q\">&gt;&nbsp;"));
	assert_text_holds_manifest(g_strdup(strstr(text, "-----BEGIN")));

	memset(strstr(text, "-----END") - 40, '>', 8);
	assert_refused(text, "cut short or damaged");
}

TEST(a_commit_cannot_bring_a_manifest_of_its_own)
{
	g_autofree char *forged = armor_write("{\"job\": \"forged\"}", 1000);
	MailMessage message = sample();

	message.text = message.html = forged;
	message.manifest = NULL;
	g_autofree char *whole = compose(message);
	assert_refused(whole, "no manifest");
}

TEST(a_size_limit_costs_the_html_then_the_attachment_then_the_end_of_the_text)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	MailMessage message = sample();

	for (int i = 0; i < 1000; i++)
		g_string_append_printf(lines, "\u5185\u8054 %d\n", i);
	message.text = message.html = lines->str;
	message.signature = "Signed\n";
	g_autofree char *whole = compose(message);
	message.size_limit = strlen(whole) - 1;
	g_autofree char *no_html = compose(message);
	assert_true(!strstr(no_html, "text/html") && strstr(no_html, "application/json"));
	message.size_limit = strlen(no_html) - 1;
	g_autofree char *bare = compose(message);
	assert_true(!strstr(bare, "application/json") && strstr(bare, " 999\r\n"));
	message.size_limit = 10240;
	g_autofree char *cut = compose(message);
	assert_in_range(strlen(cut), 10200, 10240);
	assert_contains(cut, "[Cut here");
	assert_contains(cut, "Signed");
	assert_text_holds_manifest(g_strdup(cut));
}

TEST(large_files_make_way_in_the_manifest_of_the_text)
{
	g_autoptr(GString) noise = g_string_new(NULL);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int i = 0; i < 2000; i++)
		g_string_append_printf(noise, "%x", g_rand_int(random));
	g_autofree char *large = g_strdup_printf(
		"{\"files\": [{\"path\": \"a\", \"base64\": \"%s\"}, {\"text\": \"b\"}]}",
		noise->str);
	g_autofree char *block = armor_write(large, 4000);
	assert_contains(block, "no room for 1 of the job's files");
	g_autofree char *rest = only_manifest(block);
	assert_string_equal(rest, "{\"files\":[{\"path\":\"a\"},{\"text\":\"b\"}]}");
	assert_null(armor_write(large, 20));
}

TEST(a_file_without_a_manifest_is_refused_with_the_remedy)
{
	g_autoptr(GString) deep = g_string_new(NULL);

	for (int i = 0; i < 1000; i++)
		g_string_append(deep, "Content-Type: message/rfc822\n\n");
	assert_refused(deep->str, "nested more than 20 deep");
	assert_refused("", "save the whole message");
	assert_refused("Subject: a\n\nSaved as text.\n", "no manifest is attached");
	assert_refused("\xd0\xcf\x11\xe0\xa1\xb1", "Outlook .msg");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(starting_gmime_leaves_sigpipe_alone),
		cmocka_unit_test(a_mailbox_is_read_as_people_write_it),
		cmocka_unit_test(only_one_plain_address_is_valid),
		cmocka_unit_test(a_domain_covers_its_subdomains_and_no_look_alike),
		cmocka_unit_test(an_opt_out_file_is_read_as_people_write_it),
		cmocka_unit_test(a_reply_names_its_thread),
		cmocka_unit_test(text_that_mail_would_alter_is_encoded),
		cmocka_unit_test(a_bad_recipient_fails_the_message),
		cmocka_unit_test(the_manifest_survives_any_line_ends_and_encoding),
		cmocka_unit_test(the_manifest_is_found_in_mbox_and_emlx_files),
		cmocka_unit_test(the_manifest_is_found_in_a_forward),
		cmocka_unit_test(the_manifest_is_found_after_a_gateway_rewrote_it),
		cmocka_unit_test(the_manifest_in_the_text_survives_lists_replies_and_archives),
		cmocka_unit_test(a_commit_cannot_bring_a_manifest_of_its_own),
		cmocka_unit_test(
			a_size_limit_costs_the_html_then_the_attachment_then_the_end_of_the_text),
		cmocka_unit_test(large_files_make_way_in_the_manifest_of_the_text),
		cmocka_unit_test(a_file_without_a_manifest_is_refused_with_the_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
