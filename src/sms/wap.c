#include "sms/wap.h"

#include "base/text.h"

#include <string.h>

/* WBXML (WAP-192), and the tokens of WAP-167 8.3. */
enum {
	END = 0x01,
	INLINE_STRING = 0x03,
	OPAQUE = 0xC3,
	FIRST_ACTION = 0x05,
	CREATED = 0x0A,
	HREF = 0x0B,
	SI_EXPIRES = 0x10
};

static void add_token(struct buffer *bytes, int token)
{
	buffer_add(bytes, &(uint8_t){ (uint8_t)token }, 1);
}

static void add_string(struct buffer *bytes, const char *text)
{
	add_token(bytes, INLINE_STRING);
	buffer_add(bytes, text, strlen(text) + 1);
}

static void add_url(struct buffer *bytes, const char *url)
{
	/* Each has the token after the one before; the last that fits is the longest. */
	static const char *const starts[] = { "", "http://", "http://www.", "https://",
		                              "https://www." };
	size_t chosen = COUNT_OF(starts) - 1;

	while (!text_starts_with(url, starts[chosen]))
		chosen--;
	add_token(bytes, HREF + (int)chosen);
	add_string(bytes, url + strlen(starts[chosen]));
}

/* Two decimal digits an octet, without the zero octets at the end (WAP-167 8.2.2). */
static void add_time(struct buffer *bytes, int attribute, msec when)
{
	struct tm utc = clock_utc(when);
	int year = utc.tm_year + 1900;
	const int pairs[] = { year / 100 % 100, year % 100, utc.tm_mon + 1, utc.tm_mday,
		              utc.tm_hour,      utc.tm_min, utc.tm_sec };
	size_t count = COUNT_OF(pairs);

	if (when <= 0)
		return;
	while (count && !pairs[count - 1])
		count--;
	add_token(bytes, attribute);
	add_token(bytes, OPAQUE);
	add_token(bytes, (int)count);
	for (size_t i = 0; i < count; i++)
		add_token(bytes, pairs[i] / 10 << 4 | pairs[i] % 10);
}

void wap_encode(const struct wap_indication *push, struct buffer *bytes)
{
	static const uint8_t opening[] = {
		0x01, 0x06,
		0x01, 0xAE, /* WSP: transaction 1, push, one header: application/vnd.wap.sic */
		0x02, 0x05,
		0x6A, 0x00, /* WBXML 1.2, SI 1.0, UTF-8, no string table */
		0x45, 0xC6  /* <si><indication */
	};

	buffer_add(bytes, opening, sizeof opening);
	add_url(bytes, push->url);
	add_time(bytes, CREATED, push->created_at);
	add_time(bytes, SI_EXPIRES, push->expires_at);
	add_token(bytes, FIRST_ACTION + (int)push->signal);
	add_token(bytes, END);
	add_string(bytes, push->text);
	add_token(bytes, END);
	add_token(bytes, END);
}
