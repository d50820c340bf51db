#include "base/charset.h"

#include "base/memory.h"

#include <iconv.h>
#include <string.h>

enum {
	MOST_GROWTH = 12 /* in TSCII, one byte can be four characters */
};

char *charset_to_utf8(const char *charset, const char *bytes, size_t *length)
{
	/* iconv takes "" for the locale's set, and what follows a slash for orders to drop text. */
	if (!*charset || strchr(charset, '/'))
		return NULL;

	iconv_t converter = iconv_open("UTF-8", charset);
	if ((intptr_t)converter == -1)
		return NULL;

	size_t room = MOST_GROWTH * *length;
	char *text = memory_new(room + 1, 1);
	char *from = (char *)bytes;
	char *to = text;
	size_t left = *length;
	bool whole = iconv(converter, &from, &left, &to, &room) == 0 &&
	             iconv(converter, NULL, NULL, &to, &room) == 0;

	iconv_close(converter);
	if (!whole) {
		free(text);
		return NULL;
	}
	*length = (size_t)(to - text);
	return text;
}
