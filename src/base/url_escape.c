#include "base/url_escape.h"

#include <curl/curl.h>

void url_add_encoded(struct buffer *url, const char *text)
{
	char *encoded = curl_easy_escape(NULL, text ? text : "", 0);

	buffer_add_text(url, encoded ? encoded : "");
	curl_free(encoded);
}
