/* UTF-16, and finding one's way through SQL. */
#include "db/odbc_link.h"

#include "base/text.h"

#include <string.h>
#include <unistr.h>

_Static_assert(sizeof(SQLWCHAR) == sizeof(uint16_t), "the driver manager must speak UTF-16");

SQLWCHAR *odbc_widen(const char *text, size_t length, size_t *units)
{
	uint16_t *wide = memory_new(length + 1, sizeof *wide);

	*units = length + 1;
	if (u8_to_u16((const uint8_t *)text, length, wide, units))
		return wide;
	free(wide);
	return NULL;
}

char *odbc_narrow(const SQLWCHAR *text, size_t units, size_t *length)
{
	uint8_t *narrow = memory_new(3 * units + 1, 1);

	*length = 0;
	for (size_t i = 0; i < units;) {
		ucs4_t character = 0;
		int taken = u16_mbtoucr(&character, text + i, units - i);

		if (taken > 0)
			*length += (size_t)u8_uctomb(narrow + *length, character, 4);
		else
			narrow[(*length)++] = 0xFF;
		i += taken > 0 ? (size_t)taken : 1;
	}
	return (char *)narrow;
}

char *odbc_narrow_text(const SQLWCHAR *text)
{
	size_t length = 0;

	return odbc_narrow(text, u16_strlen(text), &length);
}

static const char *past(const char *text, const char *end)
{
	const char *found = strstr(text, end);

	return found ? found + strlen(end) : text + strlen(text);
}

size_t odbc_span(const char *sql, const char *stops)
{
	const char *at = sql;

	while (*at && !strchr(stops, *at)) {
		if (strchr("'\"`", *at))
			at = past(at + 1, (char[]){ *at, '\0' });
		else if (text_starts_with(at, "--"))
			at = past(at, "\n");
		else if (text_starts_with(at, "/*"))
			at = past(at + 2, "*/");
		else
			at++;
	}
	return (size_t)(at - sql);
}
