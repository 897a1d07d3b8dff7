/* The optional sections of perf.data: where it was recorded, event names and build ids. */
#include "profile/read/perf/reader.h"

enum { BUILD_ID_SIZE = 20, MISC_BUILD_ID_SIZE = 1 << 15 };

char *perf_build_id_text(Cursor bytes)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < bytes.left; i++)
		g_string_append_printf(text, "%02x", bytes.next[i]);
	return g_string_free(text, FALSE);
}

void perf_read_build_id(PerfReader *reader, PerfHeader header, Cursor body)
{
	unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	cursor_u32(&body); /* the process */
	Cursor id = cursor_take(&body, BUILD_ID_SIZE + 4);
	const char *path = cursor_string(&body);

	if (body.overrun || mode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    g_hash_table_size(reader->build_ids) >= PERF_ID_LIMIT)
		return;
	id.left = header.misc & MISC_BUILD_ID_SIZE ? MIN(id.next[BUILD_ID_SIZE], BUILD_ID_SIZE)
						   : BUILD_ID_SIZE;
	/* perf lists the kernel under the path of its image, if it found one. */
	if (mode == PERF_RECORD_MISC_KERNEL && strstr(path, "vmlinux"))
		path = PROFILE_KERNEL;
	g_hash_table_insert(reader->build_ids, (void *)profile_string(reader->profile, path),
			    perf_build_id_text(id));
}

static void read_build_ids(PerfReader *reader, Cursor content)
{
	while (content.left > 0) {
		PerfHeader header = perf_header(&content);

		if (header.size < PERF_RECORD_HEADER_SIZE)
			return;
		perf_read_build_id(reader, header,
				   cursor_take(&content, header.size - PERF_RECORD_HEADER_SIZE));
	}
}

static const char *padded_string(Cursor *content)
{
	uint32_t size = cursor_u32(content);
	Cursor text = cursor_take(content, size);

	return cursor_string(&text);
}

static void read_host(PerfReader *reader, Cursor content)
{
	reader->profile->origin.host = profile_string(reader->profile, padded_string(&content));
}

static void read_release(PerfReader *reader, Cursor content)
{
	reader->profile->origin.kernel_release =
		profile_string(reader->profile, padded_string(&content));
}

static void read_event_names(PerfReader *reader, Cursor content)
{
	uint32_t count = cursor_u32(&content), attribute_size = cursor_u32(&content);

	for (unsigned i = 0; i < MIN(count, reader->events->len); i++) {
		cursor_skip(&content, attribute_size);
		uint64_t ids = cursor_u32(&content);

		perf_rename_event(reader->events->pdata[i], padded_string(&content));
		cursor_skip(&content, ids * sizeof(uint64_t));
	}
}

static void read_sample_times(PerfReader *reader, Cursor content)
{
	uint64_t first = cursor_u64(&content), last = cursor_u64(&content);

	if (last > first)
		reader->profile->seconds = (double)(last - first) / 1e9;
}

static void refuse_folder(PerfReader *reader, Cursor content G_GNUC_UNUSED)
{
	perf_fail(reader, "is one part of what perf record --threads wrote; use the output of "
			  "perf script");
}

static void note_simpleperf(PerfReader *reader, Cursor content G_GNUC_UNUSED)
{
	reader->from_simpleperf = true;
}

typedef void FeatureReader(PerfReader *reader, Cursor content);

static FeatureReader *const readers[] = {
	[2] = read_build_ids,
	[3] = read_host,
	[4] = read_release,
	[12] = read_event_names,
	[21] = read_sample_times,
	[24] = refuse_folder,
	[128] = simpleperf_read_files,
	[129] = note_simpleperf,
	[132] = simpleperf_read_protobuf_files,
};

bool perf_feature_is_used(uint64_t feature)
{
	return feature < G_N_ELEMENTS(readers) && readers[feature];
}

void perf_read_feature(PerfReader *reader, uint64_t feature, Cursor content)
{
	if (perf_feature_is_used(feature))
		readers[feature](reader, content);
}
