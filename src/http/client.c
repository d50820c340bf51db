#include "http/client.h"

#include "base/buffer.h"
#include "base/text.h"

#include <curl/curl.h>

static size_t take_piece(char *bytes, size_t size, size_t count, void *context)
{
	struct buffer *received = context;

	buffer_add(received, bytes, size * count);
	return received->overflowed ? 0 : size * count;
}

static char *url_of(CURL *curl, const struct control *control, const struct service_call *call)
{
	char *modem = call->modem ? curl_easy_escape(curl, call->modem, 0) : NULL;
	char *place = call->modem ? text_format("modems/%s/", modem ? modem : "") : text_new("");
	char *url = text_format("http://" CONTROL_HOST ":%d/api/v1/%s%s", control->port, place,
	                        call->action);

	free(place);
	curl_free(modem);
	return url;
}

static CURLcode perform(const struct control *control, const struct service_call *call,
                        struct buffer *received, long *status)
{
	CURL *curl = curl_easy_init();

	if (!curl)
		return CURLE_FAILED_INIT;

	char *url = url_of(curl, control, call);
	char *body = call->body ? json_dumps(call->body, JSON_COMPACT) : NULL;
	struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call->method);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
	curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, control->token);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)call->timeout);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_piece);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, received);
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

enum service_result service_ask(const char *state_dir, const struct service_call *call,
                                json_t **answer, struct fault *why)
{
	struct control control;
	struct buffer received = { 0 };
	long status = 0;
	enum service_result found = control_find(state_dir, &control, why);

	*answer = NULL;
	if (found != SERVICE_OK)
		return found;

	CURLcode code = perform(&control, call, &received, &status);
	json_t *body = json_loads(buffer_text(&received), 0, NULL);
	const char *error = json_string_value(json_object_get(body, "error"));

	buffer_free(&received);
	if (code != CURLE_OK)
		fault_format(why, "the service does not answer: %s", curl_easy_strerror(code));
	else if (error)
		fault_format(why, "%s", error);
	else if (status / 100 != 2 || !json_is_object(body))
		fault_format(why, "the service gave an answer that cannot be read (%ld)", status);
	else
		*answer = json_incref(body);
	json_decref(body);
	return *answer ? SERVICE_OK : SERVICE_FAILED;
}

enum service_result service_status(const char *state_dir, json_t **status, struct fault *why)
{
	static const struct service_call call = { .method = "GET",
		                                  .action = "status",
		                                  .timeout = 30 * SECOND };

	return service_ask(state_dir, &call, status, why);
}
