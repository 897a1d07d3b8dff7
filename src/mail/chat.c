#include "mail/chat.h"

#include "sys/text.h"

/* Discord takes 2,000 characters, the least of all, and each may double below. */
enum { LONGEST_LINE = 700, LONGEST_URL = 500 };

/* A space of no width breaks a mention, such as @here, and a link. */
static GString *defuse(const char *job, const char *summary)
{
	g_autofree char *line = g_strdup_printf("%s: %s", job, summary);
	g_autofree char *clean = text_clean_line(line, LONGEST_LINE);
	GString *text = g_string_new(clean);

	g_string_replace(text, "@", "@\u200b", 0);
	g_string_replace(text, "://", ":\u200b//", 0);
	return text;
}

static void escape_for_slack(GString *text)
{
	g_string_replace(text, "&", "&amp;", 0);
	g_string_replace(text, "<", "&lt;", 0);
	g_string_replace(text, ">", "&gt;", 0);
}

char *chat_text(const char *job, const char *summary)
{
	GString *text = defuse(job, summary);

	escape_for_slack(text);
	g_string_replace(text, "](", "]\u200b(", 0);
	return g_string_free(text, FALSE);
}

/* Symbols are full of _ and *, which Markdown leaves alone only in code. */
static json_t *markdown(char *line, const char *url)
{
	return json_sprintf("`%s`%s%s", g_strdelimit(line, "`", '\''), url ? "\n" : "",
			    url ? url : "");
}

static json_t *slack_body(GString *line, const char *url)
{
	if (url)
		g_string_append_printf(line, "\n%s", url);
	escape_for_slack(line);
	return json_pack("{s:s, s:b}", "text", line->str, "mrkdwn", false);
}

/* Unlike a TextBlock, a TextRun is not read as Markdown. */
static json_t *teams_body(const char *line, const char *url)
{
	json_t *card = json_pack("{s:s, s:s, s:s, s:[{s:s, s:[{s:s, s:s}]}]}", "$schema",
				 "http://adaptivecards.io/schemas/adaptive-card.json", "type",
				 "AdaptiveCard", "version", "1.2", "body", "type", "RichTextBlock",
				 "inlines", "type", "TextRun", "text", line);

	if (url)
		json_object_set_new(card, "actions",
				    json_pack("[{s:s, s:s, s:s}]", "type", "Action.OpenUrl",
					      "title", "Open the dashboard", "url", url));
	return json_pack("{s:s, s:[{s:s, s:n, s:o}]}", "type", "message", "attachments",
			 "contentType", "application/vnd.microsoft.card.adaptive", "contentUrl",
			 "content", card);
}

char *chat_body(WebhookFormat format, const char *job, const char *summary, const char *url)
{
	g_autoptr(GString) line = defuse(job, summary);
	g_autoptr(json_t) body = NULL;

	g_string_replace(line, "<", "<\u200b", 0); /* as in Google Chat's <users/all> */
	if (url && strlen(url) > LONGEST_URL)
		url = NULL;
	if (format == WEBHOOK_SLACK)
		body = slack_body(line, url);
	else if (format == WEBHOOK_TEAMS)
		body = teams_body(line->str, url);
	else if (format == WEBHOOK_DISCORD)
		body = json_pack("{s:o, s:{s:[]}}", "content", markdown(line->str, url),
				 "allowed_mentions", "parse");
	else /* Mattermost, and Google Chat, which refuses any member that it does not know */
		body = json_pack("{s:o}", "text", markdown(line->str, url));
	return json_to_text(body);
}
