/*
 * Search that ignores case, accents, the order of words and spaces beside punctuation. In SQL it is
 * holds_words(text, words).
 */
#pragma once

#include <sqlite3.h>

int match_register(sqlite3 *handle);
