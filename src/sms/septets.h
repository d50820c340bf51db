/* Seven-bit values packed into octets, lowest bit first (TS 23.038 6.1.2.1). */
#pragma once

#include "base/base.h"

static inline size_t octets_for_septets(size_t septets)
{
	return (septets * 7 + 7) / 8;
}

/* Also how many septets a header of that size takes up, with its fill bits. */
static inline size_t septets_for_octets(size_t octets)
{
	return (octets * 8 + 6) / 7;
}

/* Both begin at the place of septet number `first`. Packing needs that space zeroed. */
void septets_pack(const uint8_t *septets, size_t count, size_t first, uint8_t *octets);
void septets_unpack(const uint8_t *octets, size_t first, size_t count, uint8_t *septets);

/* Packs up to `most` septets of UTF-8 in the default alphabet, with ? for what that lacks. Counts
 * them. */
size_t septets_pack_text(const char *text, size_t most, uint8_t *octets);
