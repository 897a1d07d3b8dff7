#include "profile/summary.h"
#include "profile/write.h"

#include <inttypes.h>

GBytes *profile_to_folded(const Profile *profile, const ProfileEvent *event)
{
	g_autoptr(Summary) summary = summary_new(profile, event, SUMMARY_BY_SYMBOL);
	g_autoptr(GHashTable) stacks = summary_stacks(summary);
	g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(stacks), (GCompareFunc)strcmp);
	bool counts = event->period > 0 && event->quality != PROFILE_SAMPLES_UNKNOWN;
	GString *text = g_string_new(NULL);

	for (const GList *item = sorted; item; item = item->next) {
		const ProfileCost *cost = g_hash_table_lookup(stacks, item->data);

		g_string_append_printf(text, "%s %" PRIu64 "\n", (const char *)item->data,
				       counts ? cost->samples : cost->weight);
	}
	return g_string_free_to_bytes(text);
}
