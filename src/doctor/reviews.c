/* Whether a job can review pull requests, and what they could reach. */
#include "doctor/checks.h"

#include "forge/forge.h"
#include "job/confine.h"

static const Subject subject = {"reviews"};

static void check_forge(const Doctor *doctor, const Job *job)
{
	g_autoptr(Arena) arena = arena_new();
	g_autoptr(GError) error = NULL;
	const PullRequests *labelled = forge_list_labelled(job, NULL, arena, &error);

	if (labelled)
		doctor_say(
			doctor, CHECK_OK, subject,
			"%s has %zu open pull request%s with the label \"%s\"; nothing was posted",
			job->reviews.project, labelled->count, labelled->count == 1 ? "" : "s",
			job->reviews.label);
	else
		doctor_fail(doctor, subject, error);
}

static void check_confinement(const Doctor *doctor, const Job *job)
{
	g_autoptr(GError) error = NULL;

	if (job->reviews.trusted) {
		doctor_say(doctor, CHECK_WARNING, subject,
			   "pull requests are trusted, so a labelled one can read the token");
		return;
	}
	if (job_check_confinement(job, &error))
		doctor_say(doctor, CHECK_OK, subject, "bubblewrap can confine pull requests");
	else
		doctor_fail(doctor, subject, error);
	for (size_t i = 0; i < job->board_count && metric_needs_runs(job->metric); i++)
		if (job->boards[i].kind != BOARD_LOCAL)
			doctor_say(doctor, CHECK_WARNING, subject,
				   "runs on board %s are not confined: a labelled pull request can "
				   "do all that the board's user can",
				   job->boards[i].name);
}

void doctor_check_reviews(const Doctor *doctor, const Job *job)
{
	if (!job->reviews.enabled)
		return;
	check_forge(doctor, job);
	check_confinement(doctor, job);
}
