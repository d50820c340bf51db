/*
 * The formats of the log lines and faults that this process has written. They are the program's own
 * words, so they tell those apart from whatever was filled in.
 */
#pragma once

#include "base/base.h"

enum {
	MOST_PHRASES = 4096
};

/* `format` is a string literal. Any thread; takes no lock. */
void phrase_note(const char *format);
/* NULL for a place that is empty. */
const char *phrase_at(size_t place);
