#include "code/operands.h"

#include "code/aarch64.h"
#include "code/name.h"

#define PAGE_USER_REACH 500 /* instructions */

typedef struct {
	const Image *image;
	Parts parts;
	const GArray *instructions;
	uint64_t address, local_target;
	GString *text;
} Naming;

static char *spell(Naming *naming, uint64_t target, unsigned width)
{
	for (size_t i = 0; !width && i < naming->parts.count; i++) {
		const ElfFunction *part = naming->parts.items[i];

		if (target == part->address)
			return name_demangle(part->name);
		if (target - part->address < part->size) {
			naming->local_target = target;
			return g_strdup(LOCAL_LABEL);
		}
	}
	return image_spell(naming->image, target, width);
}

/* Returns where the new text ends. */
static size_t replace(GString *text, size_t start, size_t end, const char *replacement)
{
	g_string_erase(text, start, end - start);
	g_string_insert(text, start, replacement);
	return start + strlen(replacement);
}

static const Instruction *find_instruction(const Naming *naming)
{
	if (!naming->instructions)
		return NULL;

	size_t index = instructions_find(naming->instructions, naming->address);
	if (index == naming->instructions->len)
		return NULL;

	const Instruction *instruction = &g_array_index(naming->instructions, Instruction, index);
	return instruction->address == naming->address ? instruction : NULL;
}

/* An adrp is named after the first address that is completed from its register. */
static char *spell_page(Naming *naming, const Word *adrp, uint64_t page)
{
	size_t first = instructions_find(naming->instructions, adrp->address);
	size_t end = MIN(first + PAGE_USER_REACH, naming->instructions->len);

	for (size_t i = first; i < end; i++) {
		const Instruction *user = &g_array_index(naming->instructions, Instruction, i);
		Word word;

		if (user->reference == REFERENCE_ADDRESS && user->target - page < A64_PAGE_SIZE &&
		    aarch64_read_word(naming->image, user->address, &word) &&
		    a64_base(word.bits) == a64_destination(adrp->bits))
			return spell(naming, user->target, user->width);
	}
	return g_strdup("page");
}

static char *spell_printed_target(Naming *naming, uint64_t target)
{
	const Instruction *instruction = find_instruction(naming);
	Word word;

	if (naming->image->file->machine == EM_AARCH64 && naming->instructions &&
	    aarch64_read_word(naming->image, naming->address, &word) &&
	    a64_address(&word, &target) == REFERENCE_PAGE)
		return spell_page(naming, &word, target);
	return spell(naming, target, instruction ? instruction->width : 0);
}

/* On every architecture, a known target is printed last, as "401130 <name+0x10>". */
static bool name_printed_target(Naming *naming)
{
	const char *text = naming->text->str, *end = strstr(text, " <"), *start = end;

	while (end && start > text && (g_ascii_isxdigit(start[-1]) || start[-1] == 'x'))
		start--;
	if (start == end || start == text)
		return false;

	g_autofree char *name = spell_printed_target(naming, g_ascii_strtoull(start, NULL, 16));
	replace(naming->text, start - text, naming->text->len, name);
	return true;
}

/* "add x0, x1, #16", "ldr x0, [x1, #16]" and "ldr x0, [x1]". */
static void name_aarch64_offset(Naming *naming, const Instruction *instruction)
{
	const char *text = naming->text->str, *offset = strstr(text, ", #");
	const char *bracket = strchr(text, ']');
	size_t end = bracket ? (size_t)(bracket - text) : naming->text->len;
	size_t start = offset ? (size_t)(offset - text) : end;
	g_autofree char *name = spell(naming, instruction->target, instruction->width);
	g_autofree char *operand = g_strconcat(", :lo12:", name, NULL);

	if ((offset || bracket) && start <= end)
		replace(naming->text, start, end, operand);
}

/* "0x2ee2(%rip)", "0x404028(,%rax,8)" and "$0x404028". */
static void name_x86_64_numbers(Naming *naming, const Instruction *instruction)
{
	for (size_t at = 1; at < naming->text->len; at++) {
		char *start = naming->text->str + at, *end;

		if (!strchr(" ,$*:", start[-1]) || !(g_ascii_isdigit(*start) || *start == '-'))
			continue;

		uint64_t number = g_ascii_strtoull(start, &end, 0);
		if (g_str_has_prefix(end, "(%rip)"))
			number = instruction->target;
		else if (!image_is_absolute_address(naming->image, number))
			continue;

		g_autofree char *name = spell(
			naming, number, number == instruction->target ? instruction->width : 0);
		at = replace(naming->text, at, at + (end - start), name);
	}
}

char *operands_name(const Image *image, Parts parts, const GArray *instructions, uint64_t address,
		    const char *text, uint64_t *local_target)
{
	Naming naming = {image, parts, instructions, address, 0, g_string_new(text)};
	const Instruction *instruction = find_instruction(&naming);

	if (!name_printed_target(&naming) && instruction &&
	    instruction->reference == REFERENCE_ADDRESS) {
		if (image->file->machine == EM_AARCH64)
			name_aarch64_offset(&naming, instruction);
		else
			name_x86_64_numbers(&naming, instruction);
	}
	*local_target = naming.local_target;
	return g_string_free(naming.text, false);
}
