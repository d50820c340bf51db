#include "http/routes.h"

#include "base/text.h"

#include <string.h>

static const struct body_rules anonymous_body = { 8 << 10, 100, 1000, false };
static const struct body_rules usual_body = { USUAL_BODY, 100, SPARE, false };

extern const struct route node_routes[], metrics_routes[], session_routes[], modem_routes[],
	sending_routes[], message_routes[], campaign_routes[], inbox_routes[], blocklist_routes[],
	csv_routes[], alertmanager_routes[], usage_routes[], account_routes[], setup_routes[],
	support_routes[], settings_routes[], scan_routes[], notify_routes[], sendsms_routes[],
	console_routes[];

/* The first route that matches is taken, so the console, which takes any name, comes last. */
static const struct route *const resources[] = {
	node_routes,         metrics_routes,  session_routes, modem_routes,     sending_routes,
	message_routes,      campaign_routes, inbox_routes,   blocklist_routes, csv_routes,
	alertmanager_routes, usage_routes,    account_routes, setup_routes,     support_routes,
	settings_routes,     scan_routes,     notify_routes,  sendsms_routes,   console_routes,
};

const struct body_rules *route_body_rules(const struct route *route)
{
	if (route->body)
		return route->body;
	return route->role == ROLE_ANYONE ? &anonymous_body : &usual_body;
}

static bool path_matches(const char *pattern, const char *path, struct request *request)
{
	size_t fixed = 0;

	request->name[0] = '\0';
	while (path[fixed] && path[fixed] == pattern[fixed] && pattern[fixed] != '*')
		fixed++;
	if (pattern[fixed] != '*')
		return path[fixed] == pattern[fixed];

	bool takes_slashes = pattern[fixed + 1] == '*';
	const char *rest = pattern + fixed + 1 + takes_slashes;
	size_t length = strcspn(path + fixed, takes_slashes ? "" : "/");

	if (takes_slashes)
		length -= (size_t)least((int64_t)length, (int64_t)strlen(rest));
	if (!length || length >= sizeof request->name)
		return false;
	memcpy(request->name, path + fixed, length);
	request->name[length] = '\0';
	return text_equal(rest, path + fixed + length);
}

const struct route *route_find(const char *method, const char *path, struct request *request,
                               bool *path_known)
{
	if (text_equal(method, "HEAD"))
		method = "GET";
	*path_known = false;
	for (size_t i = 0; i < COUNT_OF(resources); i++)
		for (const struct route *route = resources[i]; route->method; route++) {
			if (!path_matches(route->path, path, request))
				continue;
			*path_known = true;
			if (text_equal(route->method, method))
				return route;
		}
	return NULL;
}
