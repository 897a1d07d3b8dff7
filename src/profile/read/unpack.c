/*
 * gzip, xz and zstd are decoded with their own libraries, not libarchive, which drops the last
 * stretch of a stream that is cut short and puts no limit on memory.
 */
#include "profile/read/unpack.h"

#include "sys/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <lzma.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { DECODER_MEMORY_LIMIT = 256 << 20, UTF16_SIZE_LIMIT = 256 << 20, GZIP_WINDOW = 15 + 16 };

typedef struct Decoder Decoder;

typedef struct {
	const char *name;
	/* Decodes some of `from` into the decoder's room. False if the stream is damaged. */
	bool (*step)(Decoder *decoder, Input *from);
} Codec;

struct Decoder {
	const Codec *codec;
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DCtx *zstd;
	uint8_t *into;
	size_t room;
	bool complete; /* it stands at the end of a stream */
};

static void decoder_close(void *state)
{
	Decoder *decoder = state;

	inflateEnd(&decoder->gzip);
	lzma_end(&decoder->xz);
	ZSTD_freeDCtx(decoder->zstd);
	g_free(decoder);
}

static bool step_gzip(Decoder *decoder, Input *from)
{
	z_stream *stream = &decoder->gzip;

	if (decoder->complete) {
		/* Another member may follow; gzip(1) ignores anything else. */
		if (!input_starts_with(from, "\x1f\x8b", 2)) {
			input_advance(from, from->available);
			return true;
		}
		inflateReset(stream);
	}
	if (!stream->state && inflateInit2(stream, GZIP_WINDOW) != Z_OK)
		return false;
	stream->next_in = from->next;
	stream->avail_in = MIN(from->available, UINT_MAX);
	stream->next_out = decoder->into;
	stream->avail_out = decoder->room;

	int status = inflate(stream, Z_NO_FLUSH);
	input_advance(from, stream->next_in - from->next);
	decoder->room = stream->avail_out;
	decoder->complete = status == Z_STREAM_END;
	return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
}

static bool step_xz(Decoder *decoder, Input *from)
{
	lzma_stream *stream = &decoder->xz;

	if (!stream->internal &&
	    lzma_stream_decoder(stream, DECODER_MEMORY_LIMIT, LZMA_CONCATENATED) != LZMA_OK)
		return false;
	stream->next_in = from->next;
	stream->avail_in = from->available;
	stream->next_out = decoder->into;
	stream->avail_out = decoder->room;

	lzma_ret status = lzma_code(stream, from->available > 0 ? LZMA_RUN : LZMA_FINISH);
	input_advance(from, from->available - stream->avail_in);
	decoder->room = stream->avail_out;
	decoder->complete = status == LZMA_STREAM_END;
	return status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR;
}

static bool step_zstd(Decoder *decoder, Input *from)
{
	ZSTD_inBuffer in = {from->next, from->available, 0};
	ZSTD_outBuffer out = {decoder->into, decoder->room, 0};

	if (!decoder->zstd)
		decoder->zstd = ZSTD_createDCtx();

	size_t status = ZSTD_decompressStream(decoder->zstd, &out, &in);
	input_advance(from, in.pos);
	decoder->room -= out.pos;
	decoder->complete = status == 0;
	return !ZSTD_isError(status);
}

static size_t decoder_read(Input *input, uint8_t *into, size_t size)
{
	Decoder *decoder = input->state;
	bool more = true;

	decoder->into = into;
	decoder->room = size;
	while (more && decoder->room == size) {
		more = input_want(input->below, 1);
		if (!more && decoder->complete)
			return 0;
		if (!decoder->codec->step(decoder, input->below)) {
			error_set(&input->error, "its %s compression is damaged",
				  decoder->codec->name);
			return 0;
		}
	}
	input->cut_short = decoder->room == size && !decoder->complete;
	return size - decoder->room;
}

static Input *open_decoder(Input *below, const Codec *codec)
{
	static const InputSource source = {decoder_read, decoder_close};
	Decoder *decoder = g_new0(Decoder, 1);

	decoder->codec = codec;
	return input_new(&source, decoder, below);
}

static la_ssize_t feed_archive(struct archive *archive G_GNUC_UNUSED, void *data,
			       const void **bytes)
{
	Input *below = data;

	input_want(below, 1);
	size_t size = below->available;
	*bytes = below->next;
	input_advance(below, size);
	return (la_ssize_t)size;
}

static void archive_failed(Input *input)
{
	const char *cause = archive_error_string(input->state);

	error_set(&input->error, "cannot be unpacked: %s", cause ? cause : "it holds no file");
	input->ended = true;
}

static size_t read_archive(Input *input, uint8_t *into, size_t size)
{
	la_ssize_t count = archive_read_data(input->state, into, size);

	if (count >= 0)
		return (size_t)count;
	if (input->below->ended && input->position + input->available > 0)
		input->cut_short = true;
	else
		archive_failed(input);
	return 0;
}

static void close_archive(void *state)
{
	archive_read_free(state);
}

static bool is_content(struct archive_entry *entry)
{
	const char *path = archive_entry_pathname(entry);
	g_autofree char *name = g_path_get_basename(path ? path : "data");

	/* macOS packs a file's attributes beside it, as "._NAME". */
	return archive_entry_filetype(entry) == AE_IFREG && !g_str_has_prefix(name, "._");
}

static Input *open_archive(Input *below)
{
	static const InputSource source = {read_archive, close_archive};
	struct archive *archive = archive_read_new();
	Input *input = input_new(&source, archive, below);
	struct archive_entry *entry;

	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip_streamable(archive);
	archive_read_support_format_raw(archive);
	if (archive_read_open(archive, below, NULL, feed_archive, NULL) == ARCHIVE_OK) {
		for (int status;
		     (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK ||
		     status == ARCHIVE_WARN;)
			if (is_content(entry))
				return input;
	}
	archive_failed(input);
	return input;
}

static Input *open_utf16(Input *below)
{
	Input *input = input_new(NULL, NULL, below);

	input->ended = true;
	if (input_want(below, UTF16_SIZE_LIMIT + 1)) {
		error_set(&input->error, "is UTF-16 text of over %d MiB; convert it to UTF-8",
			  UTF16_SIZE_LIMIT >> 20);
		return input;
	}
	char *text = text_decode((const char *)below->next, below->available, &input->error);
	if (text) {
		input->next = input->buffer = (uint8_t *)text;
		input->available = strlen(text);
	}
	return input;
}

static bool is_archive(Input *input)
{
	enum { TAR_MAGIC_OFFSET = 257 };

	if (input_starts_with(input, "PK\3\4", 4) ||
	    input_starts_with(input, "\x04\x22\x4d\x18", 4))
		return true;
	if (input_want(input, 10) && memcmp(input->next, "BZh", 3) == 0 &&
	    memcmp(input->next + 4, "1AY&SY", 6) == 0)
		return true;
	return input_want(input, 512) && input->next[TAR_MAGIC_OFFSET - 1] == '\0' &&
	       memcmp(input->next + TAR_MAGIC_OFFSET, "ustar", 5) == 0;
}

Input *unpack_layer(Input *input)
{
	static const Codec gzip = {"gzip", step_gzip}, xz = {"xz", step_xz},
			   zstd = {"zstd", step_zstd};

	if (input_starts_with(input, "\x1f\x8b", 2))
		return open_decoder(input, &gzip);
	if (input_starts_with(input, "\3757zXZ", 6))
		return open_decoder(input, &xz);
	if (input_starts_with(input, "\x28\xb5\x2f\xfd", 4))
		return open_decoder(input, &zstd);
	if (input_starts_with(input, "\xff\xfe", 2) || input_starts_with(input, "\xfe\xff", 2))
		return open_utf16(input);
	return is_archive(input) ? open_archive(input) : NULL;
}
