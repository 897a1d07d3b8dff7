#include "profile/read/lines.h"

#include <string.h>

Lines lines_from(Input *input)
{
	input_want(input, 65536);
	bool only_returns = !memchr(input->next, '\n', input->available) &&
			    memchr(input->next, '\r', input->available);

	return (Lines){input, g_string_new(NULL), .separator = only_returns ? '\r' : '\n'};
}

void lines_clear(Lines *lines)
{
	g_string_free(lines->text, TRUE);
}

static void remove_decoration(GString *line)
{
	char *to = strpbrk(line->str, "\033\302\357");
	const char *from = to;

	while (from && *from) {
		if (from[0] == '\033' && from[1] == '[') {
			from += 2 + strspn(from + 2, "0123456789;");
			from += *from != '\0';
		} else if (strncmp(from, "\xc2\xa0", 2) == 0) { /* a space from a web page */
			*to++ = ' ';
			from += 2;
		} else if (strncmp(from, "\xef\xbb\xbf", 3) == 0) {
			from += 3;
		} else {
			*to++ = *from++;
		}
	}
	size_t length = to ? (size_t)(to - line->str) : line->len;

	/* 0x1a is the end-of-file mark of DOS. */
	while (length > 0 &&
	       (g_ascii_isspace(line->str[length - 1]) || line->str[length - 1] == 0x1a))
		length--;
	g_string_truncate(line, length);
}

static char *refuse(Lines *lines, const char *cause)
{
	Input *input = lines->input;

	if (!input->error)
		error_set(&input->error, "line %u %s", lines->number, cause);
	input->available = 0;
	input->ended = true;
	return NULL;
}

char *lines_next(Lines *lines)
{
	Input *input = lines->input;
	const uint8_t *end = NULL;

	if (!input_want(input, 1))
		return NULL;
	lines->number++;
	g_string_truncate(lines->text, 0);
	while (!end && input_want(input, 1)) {
		end = memchr(input->next, lines->separator, input->available);
		size_t length = end ? (size_t)(end - input->next) : input->available;

		if (lines->text->len + length > LINE_LIMIT)
			return refuse(lines, "is longer than 16 MiB");
		if (memchr(input->next, '\0', length))
			return refuse(lines, "holds a NUL byte, so the text is damaged");
		g_string_append_len(lines->text, (const char *)input->next, (gssize)length);
		input_advance(input, length + (end != NULL));
	}
	lines->unfinished = !end;
	if (!lines->verbatim)
		remove_decoration(lines->text);
	else if (g_str_has_suffix(lines->text->str, "\r"))
		g_string_truncate(lines->text, lines->text->len - 1);
	return lines->text->str;
}

char *line_unquote(char *line)
{
	while (line[0] == '>')
		line += line[1] == ' ' ? 2 : 1;
	return line;
}

char *skip_space(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return (char *)text;
}

static bool scan_number(char **text, unsigned base, uint64_t *value)
{
	char *end = *text;
	uint64_t sum = 0;

	for (; base == 16 ? g_ascii_isxdigit(*end) : g_ascii_isdigit(*end); end++) {
		unsigned digit = *end <= '9' ? *end - '0' : (*end | 0x20) - 'a' + 10;

		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	if (end == *text)
		return false;
	*text = end;
	*value = sum;
	return true;
}

bool scan_decimal(char **text, uint64_t *value)
{
	return scan_number(text, 10, value);
}

bool scan_hexadecimal(char **text, uint64_t *value)
{
	return scan_number(text, 16, value);
}

bool scan_real(char **text, double *value)
{
	uint64_t whole;

	if (!scan_decimal(text, &whole))
		return false;
	*value = (double)whole;

	char *digit = *text;
	if ((*digit != '.' && *digit != ',') || !g_ascii_isdigit(digit[1]))
		return true;
	double place = 0.1;
	for (digit++; g_ascii_isdigit(*digit); digit++) {
		*value += (*digit - '0') * place;
		place /= 10;
	}
	*text = digit;
	return true;
}
