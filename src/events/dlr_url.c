#include "events/dlr_url.h"

#include "base/stamp.h"
#include "base/text.h"
#include "base/url_escape.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* A server may decode the path before it follows a "..". */
static bool climbs(const char *url)
{
	char *path = curl_easy_unescape(NULL, url, (int)strcspn(url, "?"), NULL);
	bool found = !path || strstr(path, "..");

	curl_free(path);
	return found;
}

static bool begins_with(const char *url, const char *start)
{
	size_t before_slash = strlen(start) - 1;

	return text_starts_with(url, start) ||
	       (start[before_slash] == '/' && strncmp(url, start, before_slash) == 0 &&
	        (url[before_slash] == '?' || !url[before_slash]));
}

const char *dlr_url_allowed_by(const struct sendsms_config *settings, const char *url)
{
	for (size_t i = 0; i < settings->dlr_urls.count; i++)
		if (begins_with(url, settings->dlr_urls.items[i]))
			return climbs(url) ? NULL : settings->dlr_urls.items[i];
	return NULL;
}

static void add_international(struct buffer *url, const char *number)
{
	bool has_zeroes = number && text_starts_with(number, "00");

	buffer_add_text(url, has_zeroes ? "%2B" : "");
	url_add_encoded(url, has_zeroes ? number + 2 : number);
}

/* Those that mean something only for a received message have the values that Kannel gives. */
static const char *text_for(char letter, const char *pattern, const struct dlr_facts *facts)
{
	const struct {
		const char *letters;
		const char *text;
	} escapes[] = {
		{ "aAbk", facts->answer },
		{ "p", facts->recipient },
		{ "P", facts->sender },
		{ "i", facts->modem },
		{ "n", facts->user },
		{ "I", facts->id },
		{ "F", facts->reference },
		{ "R", pattern },
		{ "cmM", "-1" },
		{ "C", "UTF-8" },
		{ "O", "00" },
		{ "BforsSuvV", "" },
	};

	for (size_t i = 0; i < COUNT_OF(escapes); i++)
		if (strchr(escapes[i].letters, letter))
			return escapes[i].text ? escapes[i].text : "";
	return NULL;
}

/* False if the letter is no escape. */
static bool add_value(char letter, const char *pattern, const struct dlr_facts *facts,
                      struct buffer *url)
{
	const char *text = text_for(letter, pattern, facts);
	struct stamp at = stamp_format(facts->at);

	if (text)
		url_add_encoded(url, text);
	else if (letter == 'd')
		buffer_format(url, "%d", (int)facts->type);
	else if (letter == 'q' || letter == 'Q')
		add_international(url, letter == 'q' ? facts->recipient : facts->sender);
	else if (letter == 't')
		buffer_format(url, "%.10s+%.8s", at.text, at.text + strlen("2030-12-31T"));
	else if (letter == 'T')
		buffer_format(url, "%" PRId64, facts->at / SECOND);
	else if (letter == 'D')
		buffer_format(url, "%%3Forig_msg%%3Fdlr_mask%%3D%d%%26", facts->mask);
	else if (letter == '%')
		buffer_add_text(url, "%");
	else
		return false;
	return true;
}

/* The end of %#group#name#, which stands for meta-data; NULL if that is not at `at`. */
static const char *end_of_meta_data(const char *at)
{
	const char *middle = text_starts_with(at, "%#") ? strchr(at + 2, '#') : NULL;

	return middle ? strchr(middle + 1, '#') : NULL;
}

void dlr_url_fill(const char *pattern, const struct dlr_facts *facts, struct buffer *url)
{
	for (const char *at = pattern; *at; at++) {
		unsigned char byte = (unsigned char)*at;
		const char *end = end_of_meta_data(at);

		if (end)
			at = end;
		else if (byte == '%' && at[1] && add_value(at[1], pattern, facts, url))
			at++;
		else if (byte <= ' ' || byte > '~')
			buffer_format(url, "%%%02X", byte);
		else
			buffer_add(url, at, 1);
	}
}
