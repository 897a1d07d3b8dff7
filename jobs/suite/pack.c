/*
 * Compression: hash-chain LZ77 with adaptive binary range coding, there and back.
 * The input gives a size in bytes, then the words from which a text of that size is composed.
 */
#include "suite.h"

#include <string.h>

enum { WINDOW_BITS = 15, HASH_BITS = 14, MIN_MATCH = 4, MAX_MATCH = 255 + MIN_MATCH };
enum { MAX_CHAIN = 24, MAX_WORDS = 512, MAX_WORD = 32, ODDS_BITS = 12 };

/* One coder serves both ways: it narrows [low, high] and, when decoding, follows `value`. */
typedef struct {
	uint8_t *cursor;
	uint32_t low, high, value;
	int decoding;
	int16_t is_match[2], length[256], distance[1 << WINDOW_BITS], literal[256][256];
} Coder;

typedef struct {
	uint32_t length, distance;
} Match;

static uint32_t chain_head[1 << HASH_BITS], chain_next[1 << WINDOW_BITS];

static uint8_t *compose_text(FILE *input, uint32_t size)
{
	static char words[MAX_WORDS][MAX_WORD];
	uint32_t count = 0;
	while (count < MAX_WORDS && fscanf(input, "%31s", words[count]) == 1)
		count++;
	if (!count)
		give_up("the input has no words");

	char *text = allocate(size + MAX_WORD + 2, 1);
	uint64_t seed = 1;
	for (char *end = text; end < text + size;) {
		end = stpcpy(end, words[random_below(&seed, 1 + random_below(&seed, count))]);
		end = stpcpy(end, random_below(&seed, 12) ? " " : ".\n");
	}
	return (uint8_t *)text;
}

/* `bias` is how far the odds of a one are from even. */
static uint32_t code_bit(Coder *coder, int16_t *bias, uint32_t bit)
{
	int half = 1 << (ODDS_BITS - 1);
	uint64_t range = coder->high - coder->low;
	uint32_t middle = coder->low + (uint32_t)(range * (half + *bias) >> ODDS_BITS);
	if (coder->decoding)
		bit = coder->value <= middle;
	if (bit)
		coder->high = middle;
	else
		coder->low = middle + 1;
	*bias += ((bit ? half : -half) - *bias) / 16;

	while (coder->low >> 24 == coder->high >> 24) {
		if (coder->decoding)
			coder->value = coder->value << 8 | *coder->cursor++;
		else
			*coder->cursor++ = coder->low >> 24;
		coder->low <<= 8;
		coder->high = coder->high << 8 | 255;
	}
	return bit;
}

static uint32_t code_symbol(Coder *coder, int16_t *tree, int bits, uint32_t symbol)
{
	uint32_t node = 1;
	for (int shift = bits - 1; shift >= 0; shift--)
		node = node << 1 | code_bit(coder, &tree[node], symbol >> shift & 1);
	return node - (1U << bits);
}

static uint32_t remember_position(const uint8_t *text, uint32_t position)
{
	uint32_t word;
	memcpy(&word, text + position, sizeof word);
	uint32_t *head = &chain_head[word * 2654435761U >> (32 - HASH_BITS)];
	uint32_t previous = *head;
	chain_next[position % (1 << WINDOW_BITS)] = previous;
	*head = position;
	return previous;
}

static __attribute__((noinline)) Match find_match(const uint8_t *text, uint32_t at, uint32_t size)
{
	Match best = {0, 0};
	uint32_t limit = size - at < MAX_MATCH ? size - at : MAX_MATCH;
	uint32_t from = remember_position(text, at);
	for (int tries = MAX_CHAIN; tries && from && at - from < 1 << WINDOW_BITS; tries--) {
		uint32_t length = 0;
		while (length < limit && text[from + length] == text[at + length])
			length++;
		if (length > best.length)
			best = (Match){length, at - from};
		from = chain_next[from % (1 << WINDOW_BITS)];
	}
	return best;
}

static size_t encode(const uint8_t *text, uint32_t size, uint8_t *packed)
{
	static Coder coder;
	coder.cursor = packed;
	coder.high = UINT32_MAX;
	for (uint32_t at = 0; at < size;) {
		Match match = find_match(text, at, size);
		if (!code_symbol(&coder, coder.is_match, 1, match.length >= MIN_MATCH)) {
			code_symbol(&coder, coder.literal[at ? text[at - 1] : 0], 8, text[at]);
			at++;
			continue;
		}
		code_symbol(&coder, coder.length, 8, match.length - MIN_MATCH);
		code_symbol(&coder, coder.distance, WINDOW_BITS, match.distance);
		for (uint32_t end = at + match.length; ++at < end;)
			remember_position(text, at);
	}
	for (int shift = 24; shift >= 0; shift -= 8)
		*coder.cursor++ = coder.low >> shift;
	return coder.cursor - packed;
}

static void decode(uint8_t *packed, uint8_t *text, uint32_t size)
{
	static Coder coder;
	coder.decoding = 1;
	coder.high = UINT32_MAX;
	for (coder.cursor = packed; coder.cursor < packed + 4;)
		coder.value = coder.value << 8 | *coder.cursor++;
	for (uint32_t at = 0; at < size;) {
		if (!code_symbol(&coder, coder.is_match, 1, 0)) {
			text[at] = code_symbol(&coder, coder.literal[at ? text[at - 1] : 0], 8, 0);
			at++;
			continue;
		}
		uint32_t length = code_symbol(&coder, coder.length, 8, 0) + MIN_MATCH;
		uint32_t distance = code_symbol(&coder, coder.distance, WINDOW_BITS, 0);
		if (distance > at || length > size - at)
			give_up("the packed text is corrupt");
		for (; length; length--, at++)
			text[at] = text[at - distance];
	}
}

int main(int argc, char **argv)
{
	FILE *input = open_input(argc, argv);
	uint32_t size;
	if (fscanf(input, "%u", &size) != 1 || size > 1 << 28)
		give_up("the input must start with a size of at most 256 MiB");

	uint8_t *text = compose_text(input, size);
	uint8_t *packed = allocate(2 * size + 16, 1), *unpacked = allocate(size, 1);
	size_t packed_size = encode(text, size, packed);
	decode(packed, unpacked, size);
	printf("%u bytes packed into %zu\n", size, packed_size);
	printf("unpacked: %s\n", memcmp(text, unpacked, size) == 0 ? "equal" : "DIFFERENT");
	free(text);
	free(packed);
	free(unpacked);
	return 0;
}
