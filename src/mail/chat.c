#include "mail/chat.h"

#include "sys/text.h"

/* Discord takes 2,000 characters, the least of all, and each may double below. */
enum { LONGEST_LINE = 700, LONGEST_URL = 500 };

/* A space of no width breaks a mention, such as @here or <users/all>, and a link. */
static char *defuse(const char *line)
{
	g_autofree char *clean = text_clean_line(line, LONGEST_LINE);
	GString *text = g_string_new(clean);

	g_string_replace(text, "@", "@\u200b", 0);
	g_string_replace(text, "<", "<\u200b", 0);
	g_string_replace(text, "://", ":\u200b//", 0);
	return g_string_free(text, FALSE);
}

/* Symbols are full of _ and *, which Markdown leaves alone only in code. */
static json_t *markdown(char *line, const char *url)
{
	return json_sprintf("`%s`%s%s", g_strdelimit(line, "`", '\''), url ? "\n" : "",
			    url ? url : "");
}

static json_t *slack_body(const char *line, const char *url)
{
	g_autoptr(GString) text = g_string_new(line);

	if (url)
		g_string_append_printf(text, "\n%s", url);
	g_string_replace(text, "&", "&amp;", 0);
	g_string_replace(text, "<", "&lt;", 0);
	g_string_replace(text, ">", "&gt;", 0);
	return json_pack("{s:s, s:b}", "text", text->str, "mrkdwn", false);
}

/* Unlike a TextBlock, a TextRun is not read as Markdown. */
static json_t *teams_body(const char *line, const char *url)
{
	json_t *card = json_pack("{s:s, s:s, s:[{s:s, s:[{s:s, s:s}]}]}", "type", "AdaptiveCard",
				 "version", "1.2", "body", "type", "RichTextBlock", "inlines",
				 "type", "TextRun", "text", line);

	if (url)
		json_object_set_new(card, "actions",
				    json_pack("[{s:s, s:s, s:s}]", "type", "Action.OpenUrl",
					      "title", "Open the dashboard", "url", url));
	return json_pack("{s:s, s:[{s:s, s:n, s:o}]}", "type", "message", "attachments",
			 "contentType", "application/vnd.microsoft.card.adaptive", "contentUrl",
			 "content", card);
}

char *chat_body(WebhookFormat format, const char *line, const char *url)
{
	g_autofree char *safe = defuse(line);
	g_autoptr(json_t) body = NULL;

	if (url && strlen(url) > LONGEST_URL)
		url = NULL;
	if (format == WEBHOOK_SLACK)
		body = slack_body(safe, url);
	else if (format == WEBHOOK_TEAMS)
		body = teams_body(safe, url);
	else if (format == WEBHOOK_DISCORD)
		body = json_pack("{s:o, s:{s:[]}}", "content", markdown(safe, url),
				 "allowed_mentions", "parse");
	else /* Mattermost, and Google Chat, which refuses any member that it does not know */
		body = json_pack("{s:o}", "text", markdown(safe, url));
	return json_to_text(body);
}
