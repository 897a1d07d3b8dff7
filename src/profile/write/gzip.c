#include "profile/write.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16 };

GBytes *pack_gzip(const void *bytes, size_t size)
{
	GByteArray *packed = g_byte_array_new();
	z_stream stream = {.next_in = bytes};
	int status = deflateInit2(&stream, 4, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY);

	while (status == Z_OK) {
		uint8_t chunk[16384];
		size_t left = size - stream.total_in;

		stream.avail_in = MIN(left, UINT_MAX);
		stream.next_out = chunk;
		stream.avail_out = sizeof chunk;
		status = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
		g_byte_array_append(packed, chunk, sizeof chunk - stream.avail_out);
	}
	if (status != Z_STREAM_END)
		g_error("zlib ran out of memory");
	deflateEnd(&stream);
	return g_byte_array_free_to_bytes(packed);
}
