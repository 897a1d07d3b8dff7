/* Puts names in place of the addresses in disassembled instructions. */
#pragma once

#include "code/decode.h"

/* Stands for an address within the function, until labels are numbered. */
#define LOCAL_LABEL ".L?"

/*
 * The text of the instruction at `address`, with names for addresses. `instructions` is from
 * decode_function(), or NULL. Sets *local_target if the result holds LOCAL_LABEL, else clears it.
 */
char *operands_name(const Image *image, Parts parts, const GArray *instructions, uint64_t address,
		    const char *text, uint64_t *local_target);
