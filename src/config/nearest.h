/* Finds the known name that a mistyped one most likely meant. Start from `{ .typed = TEXT }`. */
#pragma once

#include "base/base.h"

struct nearest {
	const char *typed;
	const char *name; /* NULL while none is close enough */
	size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *name);
