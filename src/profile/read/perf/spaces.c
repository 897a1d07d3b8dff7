#include "profile/read/perf/spaces.h"

typedef struct {
	PerfSpace space;
	unsigned users;
	size_t *total; /* PerfSpaces.mappings */
} SharedSpace;

static void release(void *data)
{
	SharedSpace *shared = data;

	if (--shared->users > 0)
		return;
	*shared->total -= shared->space.mappings->len;
	g_array_unref(shared->space.mappings);
	g_free(shared);
}

PerfSpaces perf_spaces_new(void)
{
	return (PerfSpaces){.by_pid = g_hash_table_new_full(NULL, NULL, NULL, release)};
}

void perf_spaces_clear(PerfSpaces *spaces)
{
	g_hash_table_unref(spaces->by_pid);
}

const PerfSpace *perf_spaces_get(const PerfSpaces *spaces, uint32_t pid)
{
	return g_hash_table_lookup(spaces->by_pid, GUINT_TO_POINTER(pid));
}

static PerfSpace *space_to_change(PerfSpaces *spaces, uint32_t pid)
{
	SharedSpace *shared = g_hash_table_lookup(spaces->by_pid, GUINT_TO_POINTER(pid));

	if (!shared || shared->users > 1) {
		SharedSpace own = {.users = 1, .total = &spaces->mappings};

		own.space.mappings = shared ? g_array_copy(shared->space.mappings)
					    : g_array_new(FALSE, FALSE, sizeof(PerfMapping));
		spaces->mappings += own.space.mappings->len;
		shared = g_memdup2(&own, sizeof own);
		g_hash_table_insert(spaces->by_pid, GUINT_TO_POINTER(pid), shared);
	}
	shared->space.version = ++spaces->version;
	return &shared->space;
}

static unsigned first_ending_after(const GArray *mappings, uint64_t address)
{
	unsigned low = 0, high = mappings->len;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if (g_array_index(mappings, PerfMapping, middle).end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

void perf_spaces_map(PerfSpaces *spaces, uint32_t pid, PerfMapping mapping)
{
	if (mapping.end <= mapping.start)
		return;
	GArray *mappings = space_to_change(spaces, pid)->mappings;
	const PerfMapping *old = (const PerfMapping *)mappings->data;
	unsigned first = first_ending_after(mappings, mapping.start), last = first, count = 0;
	PerfMapping pieces[3];

	while (last < mappings->len && old[last].start < mapping.end)
		last++;
	if (first < last && old[first].start < mapping.start) {
		pieces[count] = old[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < last && old[last - 1].end > mapping.end) {
		pieces[count] = old[last - 1];
		pieces[count].offset += mapping.end - pieces[count].start;
		pieces[count++].start = mapping.end;
	}
	if (first < last)
		g_array_remove_range(mappings, first, last - first);
	g_array_insert_vals(mappings, first, pieces, count);
	spaces->mappings = spaces->mappings + count - (last - first);
}

void perf_spaces_fork(PerfSpaces *spaces, uint32_t parent, uint32_t child)
{
	SharedSpace *shared = g_hash_table_lookup(spaces->by_pid, GUINT_TO_POINTER(parent));

	if (!shared) {
		perf_spaces_forget(spaces, child);
		return;
	}
	shared->users++;
	g_hash_table_insert(spaces->by_pid, GUINT_TO_POINTER(child), shared);
}

void perf_spaces_forget(PerfSpaces *spaces, uint32_t pid)
{
	g_hash_table_remove(spaces->by_pid, GUINT_TO_POINTER(pid));
}

const PerfMapping *perf_space_find(const PerfSpace *space, uint64_t address)
{
	if (!space)
		return NULL;
	unsigned index = first_ending_after(space->mappings, address);

	if (index == space->mappings->len)
		return NULL;
	const PerfMapping *mapping = &g_array_index(space->mappings, PerfMapping, index);
	return mapping->start <= address ? mapping : NULL;
}
