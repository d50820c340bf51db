#include "http/client.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/url_escape.h"

#include <curl/curl.h>

static size_t take_piece(char *bytes, size_t size, size_t count, void *context)
{
	struct buffer *received = context;

	buffer_add(received, bytes, size * count);
	return received->overflowed ? 0 : size * count;
}

static void add_escaped(struct buffer *url, const char *before, const char *text)
{
	if (!text)
		return;
	buffer_add_text(url, before);
	url_add_encoded(url, text);
}

static char *url_of(const struct api_place *place, const struct service_call *call)
{
	struct buffer url = { 0 };

	buffer_add_text(&url, place->url);
	while (url.length && url.bytes[url.length - 1] == '/')
		buffer_cut(&url, url.length - 1);
	buffer_add_text(&url, "/api/v1");
	add_escaped(&url, "/modems/", call->modem);
	buffer_format(&url, "/%s", call->action);
	add_escaped(&url, "/", call->item);
	add_escaped(&url, "?database=", place->database);
	return url.bytes;
}

static CURLcode perform(const struct api_place *place, const struct service_call *call,
                        struct buffer *received, long *status)
{
	CURL *curl = curl_easy_init();

	if (!curl)
		return CURLE_FAILED_INIT;

	char *url = url_of(place, call);
	char *body = call->body ? json_dumps(call->body, JSON_COMPACT) : NULL;
	struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
	curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, place->token);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_piece);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, received);
	if (place->ca_file)
		curl_easy_setopt(curl, CURLOPT_CAINFO, place->ca_file);
	if (body)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);

	CURLcode code = curl_easy_perform(curl);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
	curl_easy_cleanup(curl);
	curl_slist_free_all(headers);
	free(body);
	free(url);
	return code;
}

json_t *api_ask(const struct api_place *place, const struct service_call *call, struct fault *why)
{
	struct buffer received = { 0 };
	long status = 0;
	CURLcode code = perform(place, call, &received, &status);
	json_t *body = json_loads(buffer_text(&received), JSON_ALLOW_NUL, NULL);
	const char *error = json_string_value(json_object_get(body, "error"));

	buffer_free(&received);
	if (call->status)
		*call->status = code == CURLE_OK ? status : 0;
	if (code != CURLE_OK)
		fault_format(why, "the service does not answer: %s", curl_easy_strerror(code));
	else if (error)
		fault_format(why, "%s", error);
	else if (status / 100 != 2 || !json_is_object(body))
		fault_format(why, "the service gave an answer that cannot be read (%ld)", status);
	else
		return body;
	json_decref(body);
	return NULL;
}

enum service_result service_ask(const char *state_dir, const struct service_call *call,
                                json_t **answer, struct fault *why)
{
	struct control control;
	enum service_result found = control_find(state_dir, &control, why);

	*answer = NULL;
	if (found != SERVICE_OK)
		return found;

	char *url = text_format("http://" CONTROL_HOST ":%d", control.port);
	*answer = api_ask(&(struct api_place){ url, .token = control.token }, call, why);
	free(url);
	return *answer ? SERVICE_OK : SERVICE_FAILED;
}

enum service_result service_status(const char *state_dir, json_t **status, struct fault *why)
{
	static const struct service_call call = { .method = "GET",
		                                  .action = "status",
		                                  .timeout = 30 * SECOND };

	return service_ask(state_dir, &call, status, why);
}
