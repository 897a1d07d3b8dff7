#include "fuzz/support/profile.h"

#include "profile/read.h"
#include "profile/write.h"
#include "render/top.h"

static void show(const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_SYMBOL);
	g_autoptr(GString) text = g_string_new(NULL);
	ProfileCost sum = event->omitted;

	for (unsigned i = 0; i < summary->functions->len; i++)
		profile_cost_add(&sum, ((SummaryFunction *)summary->functions->pdata[i])->self);
	g_assert(sum.weight == event->total.weight ||
		 MAX(sum.weight, event->total.weight) > INT64_MAX);

	g_array_unref(summary_calls(summary, NULL));
	json_decref(top_to_json(summary, &(TopView){.inclusive = true}));
	top_write(&(Document){&document_text, text}, summary, &(TopView){.limit = 3});
	g_assert(g_utf8_validate(text->str, -1, NULL) && !strchr(text->str, '\033'));
}

static void use(const Profile *profile)
{
	const ProfileEvent *event = profile ? profile_main_event(profile) : NULL;

	if (!event)
		return;
	show(profile, event);

	g_autoptr(GBytes) recording = profile_to_recording(profile);
	g_autoptr(Profile) copy = profile_read_bytes(g_bytes_get_data(recording, NULL),
						     g_bytes_get_size(recording), NULL);
	g_assert(copy && profile_main_event(copy)->total.weight >= event->total.weight);
}

void fuzz_profile_bytes(const uint8_t *data, size_t size)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Profile) profile = profile_read_bytes(data, size, &error);

	g_assert(!profile != !error);
	use(profile);
}

void fuzz_profile_text(TextReader *reader, const uint8_t *data, size_t size)
{
	g_autoptr(Input) input = input_from_memory(data, size);
	g_auto(Lines) lines = lines_from(input);
	g_autoptr(Profile) profile = profile_new();
	g_autoptr(GError) error = NULL;

	if (reader(profile, &lines, &error))
		use(profile);
	profile_free(profile_read_bytes(data, size, NULL));
}
