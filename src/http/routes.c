#include "http/routes.h"

#include "base/json.h"
#include "base/text.h"

#include <microhttpd.h>
#include <string.h>

struct reply reply_error(unsigned status, const char *sentence)
{
	return (struct reply){ status, json_pack("{s:o}", "error", json_text("%s", sentence)) };
}

static struct reply reply_outcome(bool done, const struct fault *why)
{
	if (!done)
		return reply_error(MHD_HTTP_CONFLICT, why->text);
	return (struct reply){ MHD_HTTP_OK, json_object() };
}

static struct reply get_health(const struct request *request)
{
	json_t *status = gateway_status(request->gateway);
	bool healthy = json_is_true(json_object_get(status, "healthy"));

	json_decref(status);
	return (struct reply){ healthy ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
		               json_pack("{s:b}", "healthy", healthy) };
}

static struct reply get_status(const struct request *request)
{
	return (struct reply){ MHD_HTTP_OK, gateway_status(request->gateway) };
}

static struct reply post_reload(const struct request *request)
{
	struct fault why;

	return reply_outcome(gateway_reload(request->gateway, &why), &why);
}

static struct reply set_paused(const struct request *request, bool paused)
{
	const char *modem = request->name[0] ? request->name : NULL;
	struct fault why;

	return reply_outcome(gateway_pause(request->gateway, modem, paused, &why), &why);
}

static struct reply post_pause(const struct request *request)
{
	return set_paused(request, true);
}

static struct reply post_resume(const struct request *request)
{
	return set_paused(request, false);
}

static struct reply post_reset(const struct request *request)
{
	struct fault why;

	return reply_outcome(gateway_reset(request->gateway, request->name, &why), &why);
}

static struct reply post_ussd(const struct request *request)
{
	const char *code = json_string_value(json_object_get(request->body, "code"));
	struct buffer text = { 0 };
	struct reply reply = { .status = MHD_HTTP_OK };
	struct fault why;

	if (!code || !*code)
		return reply_error(MHD_HTTP_BAD_REQUEST, "code must be a text such as *100#");
	if (gateway_ussd(request->gateway, request->name, code, &text, &why))
		reply.body = json_pack("{s:s}", "reply", buffer_text(&text));
	else
		reply = reply_outcome(false, &why);
	buffer_free(&text);
	return reply;
}

static const struct route routes[] = {
	{ "GET", "/healthz", ROLE_ANYONE, get_health },
	{ "GET", "/api/v1/status", ROLE_WATCHER, get_status },
	{ "POST", "/api/v1/reload", ROLE_ADMINISTRATOR, post_reload },
	{ "POST", "/api/v1/pause", ROLE_ADMINISTRATOR, post_pause },
	{ "POST", "/api/v1/resume", ROLE_ADMINISTRATOR, post_resume },
	{ "POST", "/api/v1/modems/*/pause", ROLE_ADMINISTRATOR, post_pause },
	{ "POST", "/api/v1/modems/*/resume", ROLE_ADMINISTRATOR, post_resume },
	{ "POST", "/api/v1/modems/*/reset", ROLE_ADMINISTRATOR, post_reset },
	{ "POST", "/api/v1/modems/*/ussd", ROLE_ADMINISTRATOR, post_ussd },
};

static bool path_matches(const char *pattern, const char *path, char name[static NAME_SIZE])
{
	size_t fixed = strcspn(pattern, "*");

	name[0] = '\0';
	if (!pattern[fixed])
		return text_equal(pattern, path);
	if (strncmp(pattern, path, fixed) != 0)
		return false;

	size_t length = strcspn(path + fixed, "/");
	if (!length || length >= NAME_SIZE)
		return false;
	memcpy(name, path + fixed, length);
	name[length] = '\0';
	return text_equal(pattern + fixed + 1, path + fixed + length);
}

const struct route *route_find(const char *method, const char *path, struct request *request,
                               bool *path_known)
{
	if (text_equal(method, "HEAD"))
		method = "GET";
	*path_known = false;
	for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
		if (!path_matches(route->path, path, request->name))
			continue;
		*path_known = true;
		if (text_equal(route->method, method))
			return route;
	}
	return NULL;
}
