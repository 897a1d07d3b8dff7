#include "notify/audience.h"

#include "mail/address.h"
#include "sys/log.h"

void culprit_clear(Culprit *culprit)
{
	g_free(culprit->report.findings);
	g_free(culprit->report.hunts);
	g_free(culprit->thread);
	reports_free(culprit->loaded);
}

static void add_finding(Report *report, const ReportFinding *finding)
{
	report->findings[report->finding_count++] = finding;
	for (size_t i = 0; i < report->hunt_count; i++)
		if (report->hunts[i] == finding->hunt)
			return;
	report->hunts[report->hunt_count++] = finding->hunt;
}

static void add_findings(Report *to, const Report *from, const Job *job, bool own)
{
	for (size_t i = 0; i < from->finding_count; i++) {
		const ReportHunt *hunt = from->findings[i]->hunt;

		if (hunt->state == HUNT_DONE && g_str_equal(hunt->job, job->name) == own)
			add_finding(to, from->findings[i]);
	}
}

bool culprit_load(Culprit *culprit, const Notice *notice, SearchStatus status, const char *sha,
		  GError **error)
{
	culprit->loaded = reports_load(notice->store, notice->state,
				       &(ReportQuery){.commit = sha, .depth = REPORT_FULL}, error);
	if (!culprit->loaded)
		return false;

	for (size_t i = 0; i < culprit->loaded->count; i++) {
		const Report *whole = &culprit->loaded->reports[i];
		Report *report = &culprit->report;

		if (!g_str_equal(whole->commit.id, sha) || whole->status != status)
			continue;
		*report = *whole;
		report->findings = g_new0(const ReportFinding *, whole->finding_count + 1);
		report->hunts = g_new0(const ReportHunt *, whole->finding_count + 1);
		report->finding_count = report->hunt_count = 0;
		add_findings(report, whole, notice->job, true);
		size_t own_count = report->finding_count;
		add_findings(report, whole, notice->job, false);
		culprit->own = *report;
		culprit->own.finding_count = own_count;
		culprit->thread =
			g_strdup_printf("%s/%s", status_names[status],
					store_culprit_original(notice->store, notice->arena, sha));
		break;
	}
	return true;
}

/* GitHub and GitLab give these to authors who hide their address. */
static bool takes_no_mail(const char *address)
{
	g_autofree char *lower = g_ascii_strdown(address, -1);

	return g_str_has_prefix(lower, "noreply@") || g_str_has_prefix(lower, "no-reply@") ||
	       g_str_has_prefix(mail_address_domain(lower), "users.noreply.");
}

static const char *check_opt_out(const JobMail *mail, const char *address)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) listed =
		mail->opt_out_file ? mail_address_read_patterns(mail->opt_out_file, &error) : NULL;

	if (error) {
		log_warning("writing to no author: %s", error->message);
		return "The author was not written to: the opt-out file cannot be read.";
	}
	if (mail_address_matches(address, (const char *const *)mail->opt_out) ||
	    mail_address_matches(address, (const char *const *)listed))
		return "The author was not written to, having opted out.";
	return NULL;
}

const char *audience_shuns_author(const Notice *notice, const Report *report)
{
	const JobMail *mail = &notice->job->mail;
	const char *address = report->author_email;

	if (!mail->authors)
		return "This job writes to no authors.";
	if (!mail_address_is_valid(address) || takes_no_mail(address))
		return "The author was not written to: the commit has no usable address.";
	if (mail->author_domains[0] &&
	    !mail_address_matches(address, (const char *const *)mail->author_domains))
		return "The author was not written to: the address is outside the allowed domains.";
	return check_opt_out(mail, address);
}

const char *audience_excludes_author(const Notice *notice, const Report *report)
{
	const JobMail *mail = &notice->job->mail;

	if (mail->authors && !notice->row->mails_authors)
		return "The author was not written to: this is old history.";
	if (mail->authors && report_is_layout_effect(report))
		return "The author was not written to: the commit only moved the code.";
	if (mail->authors && report_is_luck(report))
		return "The author was not written to: other layouts show that it was luck.";

	const char *shunned = audience_shuns_author(notice, report);

	if (shunned)
		return shunned;
	if (store_author_messages_today(notice->store, notice->row->job, draft_channel(notice)) >=
	    mail->daily_cap)
		return "The author was not written to: the job has reached its daily cap.";
	return NULL;
}

static bool has_finding(const Notice *notice, const Report *report, Channel channel,
			const char *recipient, bool was_told)
{
	for (size_t i = 0; i < report->finding_count; i++)
		if (store_was_told(notice->store, report->findings[i]->id, channel, recipient) ==
		    was_told)
			return true;
	return false;
}

bool audience_lacks(const Notice *notice, const Report *report, Channel channel,
		    const char *recipient)
{
	return has_finding(notice, report, channel, recipient, false);
}

static bool has_heard(const Notice *notice, const Report *report, Channel channel,
		      const char *recipient)
{
	return has_finding(notice, report, channel, recipient, true);
}

const char **audience_choose(const Notice *notice, const Report *report, AudienceTest *test)
{
	char **all = notice->job->mail.to;
	const char **chosen = arena_array(notice->arena, const char *, g_strv_length(all));

	for (const char **next = chosen; *all; all++) {
		g_auto(Mailbox) mailbox = {0};

		/* One that does not parse is kept, for the composer to complain of. */
		if (!mailbox_parse(&mailbox, *all, NULL) ||
		    test(notice, report, draft_channel(notice), mailbox.address))
			*next++ = *all;
	}
	return chosen;
}

bool audience_follow_up(const Notice *notice, Draft draft, json_t *details, GError **error)
{
	if (has_heard(notice, draft.about, CHANNEL_WEBHOOK, notice->job->name))
		draft_queue_event(notice, &draft, details);
	else
		json_decref(details);
	draft.to = audience_choose(notice, draft.about, has_heard);
	if (draft.author &&
	    !has_heard(notice, draft.about, draft_channel(notice), draft.author->author_email))
		draft.author = NULL;
	return draft_queue_mail(notice, &draft, error);
}
