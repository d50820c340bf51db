/* Sums of money, as operators of mobile networks write them. */
#pragma once

#include "base/fault.h"

enum decimal_mark {
	DECIMAL_EITHER, /* then 1,234 and 1.234 are refused: they could be read in two ways */
	DECIMAL_POINT,
	DECIMAL_COMMA
};

/*
 * Reads the one number in `length` bytes of `text` from `start`. If they are only a piece of a
 * number, or its minus sign is just outside them, it reads the whole.
 */
MUST_USE bool amount_read(const char *text, size_t start, size_t length, enum decimal_mark mark,
                          double *amount, struct fault *why);
