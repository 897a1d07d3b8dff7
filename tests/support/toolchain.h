/* Compilers for the tests that need real machine code. */
#pragma once

/*
 * Runs a script as scratch_shell() does, with $CC and $OBJCOPY set for "x86_64" or "aarch64".
 * Skips the test if there is no such compiler, or if the script asks for lld and there is none.
 */
void toolchain_shell(const char *architecture, const char *script);

/* This machine's architecture, as uname(1) spells it. */
const char *toolchain_native(void);
