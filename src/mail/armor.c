#include "mail/armor.h"

#include "sys/json.h"

#include <lzma.h>
#include <string.h>

/* Without spaces, so that no client breaks them. */
#define BEGIN "BEGIN-BISECT-MANIFEST"
#define END "END-BISECT-MANIFEST"

enum {
	LINE_LENGTH = 64, /* leaves room for several levels of quoting */
	XZ_PRESET = 2,
	BEST_RATIO = 20, /* tuned: sources pack about 4 to 1, so more is not worth trying */
	UNPACKED_LIMIT = 16 << 20,
	DECODER_MEMORY = 128 << 20,
};

static char *pack(const json_t *manifest, size_t room)
{
	g_autofree char *text = json_to_text(manifest);
	size_t size = strlen(text), packed_size = 0;
	g_autofree uint8_t *packed = g_malloc(room + 1);

	/* Base64 takes 4 bytes for 3, and each line two more. */
	if (size > MIN(room * BEST_RATIO, UNPACKED_LIMIT) ||
	    lzma_easy_buffer_encode(XZ_PRESET, LZMA_CHECK_CRC32, NULL, (const uint8_t *)text, size,
				    packed, &packed_size,
				    room * 3 / 4 * LINE_LENGTH / (LINE_LENGTH + 2)) != LZMA_OK)
		return NULL;
	return g_base64_encode(packed, packed_size);
}

static size_t drop_files_above(json_t *manifest, size_t limit)
{
	size_t dropped = 0, i;
	json_t *file;

	json_array_foreach (json_object_get(manifest, "files"), i, file) {
		const char *key = json_object_get(file, "text") ? "text" : "base64";

		if (json_string_length(json_object_get(file, key)) > limit)
			dropped += json_object_del(file, key) == 0;
	}
	return dropped;
}

char *armor_write(const char *manifest, size_t room)
{
	g_autoptr(json_t) document = json_loads(manifest, 0, NULL);
	g_autofree char *encoded = document ? pack(document, room) : NULL;
	size_t dropped = 0;

	for (size_t limit = room * BEST_RATIO; document && !encoded && limit; limit /= 2) {
		size_t more = drop_files_above(document, limit - 1);

		dropped += more;
		if (more)
			encoded = pack(document, room);
	}
	if (!encoded)
		return NULL;

	GString *block =
		g_string_new("The manifest that --from reads, packed with xz and base64.\n");
	if (dropped)
		g_string_append_printf(block,
				       "This copy has no room for %zu of the job's files; name a "
				       "folder that has\nthem with --files.\n",
				       dropped);
	g_string_append(block, "\n-----" BEGIN "-----\n");
	for (size_t at = 0, length = strlen(encoded); at < length; at += LINE_LENGTH)
		g_string_append_printf(block, "%.*s\n", LINE_LENGTH, encoded + at);
	g_string_append(block, "-----" END "-----\n");
	return g_string_free(block, FALSE);
}

char *armor_defuse(const char *text)
{
	GString *safe = g_string_new(text);

	g_string_replace(safe, BEGIN, "BEGIN_BISECT_MANIFEST", 0);
	return g_string_free(safe, FALSE);
}

static char *unpack(const char *block, size_t length)
{
	/* Tags, entities and quoting such as "JD> ". The decoder skips other marks itself. */
	g_autoptr(GRegex) noise = g_regex_new("<[^<>]*>|^[^<\n]*(>|&gt;)|&#?\\w+;",
					      G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autofree char *encoded =
		g_regex_replace_literal(noise, block, (gssize)length, 0, "", 0, NULL);
	gsize size = 0;
	g_autofree uint8_t *packed = encoded ? g_base64_decode(encoded, &size) : NULL;
	g_autofree uint8_t *text = g_malloc(UNPACKED_LIMIT);
	uint64_t memory = DECODER_MEMORY;
	size_t read = 0, written = 0;

	if (!size || lzma_stream_buffer_decode(&memory, 0, NULL, packed, &read, size, text,
					       &written, UNPACKED_LIMIT) != LZMA_OK)
		return NULL;
	return g_strndup((const char *)text, written);
}

bool armor_read(const char *text, GPtrArray *found, GError **error)
{
	enum { MOST_BLOCKS = 64 }; /* each may unpack to 16 MiB */
	unsigned blocks = 0, whole = 0;

	for (const char *start; (start = strstr(text, BEGIN)) && blocks < MOST_BLOCKS; blocks++) {
		text = start + strlen(BEGIN);

		const char *end = strstr(text, END);
		char *manifest = end ? unpack(text, end - text) : NULL;
		if (manifest) {
			g_ptr_array_add(found, manifest);
			whole++;
		}
	}
	return whole || !blocks ||
	       error_set(error, "the manifest in the message's text is cut short or damaged; use "
				"the original message, or a reply that quotes all of it");
}
