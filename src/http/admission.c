#include "http/admission.h"

#include "base/net.h"
#include "base/text.h"

#include <microhttpd.h>
#include <string.h>
#include <strings.h>

static const char *bearer_of(const struct headers *headers)
{
	static const char scheme[] = "Bearer ";

	if (strncasecmp(headers->authorization, scheme, strlen(scheme)) != 0)
		return NULL;
	return headers->authorization + strlen(scheme);
}

void admit_by_name(struct request *request, struct sign_in *attempt)
{
	attempt->address = request->address;
	if (!sign_in_token_quickly(request->api->sign_ins, attempt) && request_may_wait(request))
		sign_in_token_slowly(request->api->sign_ins, attempt);
	request->caller = attempt->user;
}

static bool is_basic(const struct headers *headers)
{
	return strncasecmp(headers->authorization, "Basic ", strlen("Basic ")) == 0;
}

/*
 * A browser adds a password that it knows to other sites' requests too. And the one that it sends
 * is most likely for a proxy in front of the console.
 */
static bool comes_from_browser(const struct headers *headers)
{
	return *headers->cookie || *headers->origin || *headers->fetch_site;
}

static struct account identify_basic(struct request *request)
{
	char *password = NULL;
	char *name = MHD_basic_auth_get_username_password(request->raw.connection, &password);
	struct sign_in attempt = { name, .password = password };

	if (name && password)
		admit_by_name(request, &attempt);
	MHD_free(name);
	MHD_free(password);
	if (attempt.wait) {
		refuse(request, REFUSE_THROTTLED, "too many wrong secrets were tried; wait");
		advise_retry(request, attempt.wait);
	}
	return attempt.user;
}

static struct account identify(struct request *request, const struct headers *headers,
                               const char *control_token)
{
	const char *token = bearer_of(headers);

	if (control_token && secret_equal(token, control_token))
		return (struct account){ ACCOUNT_TOKEN, "(command line)", .role = ROLE_ADMIN };
	if (control_token)
		return (struct account){ 0 };
	if (token)
		return account_cache_find_token(request->api->account_cache, token);
	if (is_basic(headers) && !comes_from_browser(headers))
		return identify_basic(request);
	return sign_in_resume(request->api->sign_ins, headers->cookie, &request->ticket);
}

/* `place` is HOST or HOST:PORT. */
static bool is_listed(const struct http_config *http, const char *place)
{
	struct net_address address;
	struct fault why;

	if (!net_parse_address(place, 0, &address, &why))
		return false;
	for (size_t i = 0; i < http->host_names.count; i++)
		if (text_alike(address.host, http->host_names.items[i]))
			return true;
	return false;
}

/* Stops DNS rebinding: another site's name can be made to point here. That cannot be done with an
 * address, or when we have a certificate.
 */
static bool is_our_host(const struct http_config *http, const char *place)
{
	struct net_address given;
	struct net_address listening;
	struct fault why;

	if (http->certificate || is_listed(http, place))
		return true;
	return net_parse_address(place, 0, &given, &why) &&
	       (net_is_numeric(given.host) || net_is_loopback(given.host) ||
	        (net_parse_address(http->listen, 0, &listening, &why) &&
	         text_alike(given.host, listening.host)));
}

static bool is_our_origin(const struct http_config *http, const struct headers *headers)
{
	const char *place = strstr(headers->origin, "://");

	return !*headers->origin ||
	       (place && (text_alike(place + 3, headers->host) || is_listed(http, place + 3)));
}

/* A bearer token is proof enough. A cookie is not: browsers add it to other sites' requests too. */
static bool check_browser(struct request *request, const struct headers *headers,
                          const struct route *route)
{
	static const char json[] = "application/json";
	const struct http_config *http = &request->config->http;

	if (!is_our_host(http, headers->host))
		return refuse(
			request, REFUSE_BAD_HOST,
			"this host name is not known here; add it to host_names under [http]");
	if (text_equal(route->method, "GET"))
		return true;
	if (!is_our_origin(http, headers))
		return refuse(
			request, REFUSE_BAD_CSRF,
			"this comes from another site; if that is your proxy, add its name to "
			"host_names under [http]");
	if (route->role == ROLE_ANYONE)
		return strncasecmp(headers->content_type, json, strlen(json)) == 0 ||
		       refuse(request, REFUSE_BAD_CSRF, "Content-Type must be %s", json);
	return secret_equal(headers->csrf_token, request->ticket.csrf) ||
	       refuse(request, REFUSE_BAD_CSRF, "X-CSRF-Token is missing or wrong");
}

/* An account that is limited to one database does not learn which others there are. */
bool admit_to_database(struct request *request)
{
	const char *own = request->caller.database;
	const char *name = json_text_at(request->query, "database");

	if (*own && name && !text_alike(name, own))
		return refuse(request, REFUSE_FORBIDDEN, "this account may use only database %s",
		              own);
	name = *own ? own : name;
	request->database =
		name ? config_database(request->config, name) : request->config->databases;
	return request->database ||
	       refuse_field(query_of(request), "database", "there is none named %s", name);
}

/* Anonymous callers do not learn which paths exist. */
static bool check_route(struct request *request, const struct route *route, bool path_known)
{
	enum role role = request->caller.role;

	if (role == ROLE_ANYONE && (!route || route->role > role))
		return refuse(request, REFUSE_UNAUTHORIZED,
		              "this needs a valid bearer token, or signing in");
	if (!route && path_known)
		return refuse(request, REFUSE_WRONG_METHOD, "this path takes another method");
	if (!route)
		return refuse(request, REFUSE_NOT_FOUND, "there is nothing of that name");
	return route->role <= role ||
	       refuse(request, REFUSE_FORBIDDEN, "this needs the role %s, and this account has %s",
	              role_name(route->role), role_name(role));
}

bool admit(struct request *request, const struct headers *headers, const struct route *route,
           bool path_known, const char *control_token)
{
	request->secure =
		request->config->http.certificate || text_starts_with(headers->origin, "https://");
	if (route && route->public)
		return true;
	request->caller = identify(request, headers, control_token);
	if (control_token && !request->caller.role)
		route = NULL;
	if (!check_route(request, route, path_known) || !route)
		return false;
	if (request->caller.kind != ACCOUNT_TOKEN && !check_browser(request, headers, route))
		return false;
	if (route->role > ROLE_ANYONE && !fields_only(query_of(request), route->parameters))
		return false;
	return !names_include(route->parameters, "database") || admit_to_database(request);
}
