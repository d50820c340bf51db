#include "config/nearest.h"

#include <ctype.h>
#include <string.h>

enum {
	LONGEST_NAME = 64
};

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes, and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				cost[i][j] = (uint8_t)(i + j);
				continue;
			}

			int64_t best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
			                     cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = least(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = (uint8_t)best;
		}
	}
	return cost[a_length][b_length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t typed_length = strlen(nearest->typed);
	size_t length = strlen(name);

	if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
		return;

	size_t distance = edit_distance(nearest->typed, typed_length, name, length);
	bool contained = typed_length >= 3 && length >= 3 &&
	                 (strstr(name, nearest->typed) || strstr(nearest->typed, name));
	if ((contained || distance <= (length + 1) / 3) &&
	    (!nearest->name || distance < nearest->distance)) {
		nearest->name = name;
		nearest->distance = distance;
	}
}
