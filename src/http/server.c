/*
 * Each connection has a thread, so a handler may wait for a modem or a database. A request is
 * judged on its headers, before any of its body is taken.
 */
#include "http/server.h"

#include "base/text.h"
#include "http/routes.h"

#include <microhttpd.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

enum {
	THREAD_STACK = 1 << 20
};

struct http_server {
	struct MHD_Daemon *daemon;
	struct gateway *gateway;
	char *token;
};

/* A request that was let in, while its body arrives. */
struct exchange {
	const struct route *route;
	struct request request;
	struct buffer body;
};

static const char *header(struct MHD_Connection *connection, const char *name)
{
	const char *value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);

	return value ? value : "";
}

static enum role role_of(const struct http_server *server, struct MHD_Connection *connection)
{
	static const char scheme[] = "Bearer ";
	const char *given = header(connection, MHD_HTTP_HEADER_AUTHORIZATION);

	if (!server->token || strncasecmp(given, scheme, strlen(scheme)) != 0)
		return ROLE_ANYONE;
	given += strlen(scheme);
	if (strlen(given) != strlen(server->token) ||
	    sodium_memcmp(given, server->token, strlen(given)) != 0)
		return ROLE_ANYONE;
	return ROLE_ADMINISTRATOR;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct reply reply)
{
	if (!reply.body)
		reply = reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "the answer is not valid JSON");

	char *text = json_dumps(reply.body, JSON_COMPACT);
	struct MHD_Response *response =
		text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_COPY)
		     : NULL;

	free(text);
	json_decref(reply.body);
	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "application/json");
	MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
	MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
	if (reply.status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");

	enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
	MHD_destroy_response(response);
	return queued;
}

/* Status 0 lets it in. Those without a token do not learn which paths exist. */
static struct reply judge(const struct http_server *server, struct MHD_Connection *connection,
                          const char *method, const char *path, struct exchange *exchange)
{
	enum role role = role_of(server, connection);
	bool path_known = false;
	int64_t length = 0;

	exchange->route = route_find(method, path, &exchange->request, &path_known);
	if (role == ROLE_ANYONE && (!exchange->route || exchange->route->role > role))
		return reply_error(MHD_HTTP_UNAUTHORIZED, "this needs a valid bearer token");
	if (!exchange->route && path_known)
		return reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes another method");
	if (!exchange->route)
		return reply_error(MHD_HTTP_NOT_FOUND, "there is nothing of that name");
	if (exchange->route->role > role)
		return reply_error(MHD_HTTP_FORBIDDEN, "this token may not do that");
	if (text_to_number(header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH), &length) &&
	    length > HTTP_MAX_BODY)
		return reply_error(MHD_HTTP_CONTENT_TOO_LARGE, "the body is too large");
	return (struct reply){ 0 };
}

static struct reply handle(struct exchange *exchange)
{
	const struct buffer *body = &exchange->body;

	if (body->length) {
		exchange->request.body =
			json_loadb(body->bytes, body->length, JSON_REJECT_DUPLICATES, NULL);
		if (!json_is_object(exchange->request.body))
			return reply_error(MHD_HTTP_BAD_REQUEST, "the body must be a JSON object");
	}
	return exchange->route->handle(&exchange->request);
}

/* Called for the headers, then for each piece of the body, then once more. */
static enum MHD_Result on_request(void *owner, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state)
{
	const struct http_server *server = owner;
	struct exchange *exchange = *state;

	(void)version;
	if (!exchange) {
		*state = exchange = memory_new(1, sizeof *exchange);
		exchange->request.gateway = server->gateway;
		exchange->body.ceiling = HTTP_MAX_BODY;

		struct reply refusal = judge(server, connection, method, path, exchange);
		return refusal.status ? send_reply(connection, refusal) : MHD_YES;
	}
	if (!*piece_size)
		return send_reply(connection, handle(exchange));
	buffer_add(&exchange->body, piece, *piece_size);
	*piece_size = 0;
	/* No reply can be queued in the middle of a chunked body, so this hangs up. */
	return exchange->body.overflowed ? MHD_NO : MHD_YES;
}

static void on_request_end(void *owner, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode how)
{
	struct exchange *exchange = *state;

	(void)owner;
	(void)connection;
	(void)how;
	if (!exchange)
		return;
	json_decref(exchange->request.body);
	buffer_free(&exchange->body);
	free(exchange);
	*state = NULL;
}

struct http_server *http_start(struct net_address *address, struct gateway *gateway,
                               const char *token, struct fault *why)
{
	io_handle listener = net_listen(address, why);

	if (listener == NO_HANDLE)
		return NULL;

	struct http_server *server = memory_new(1, sizeof *server);
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, listener, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, HTTP_MAX_CONNECTIONS, NULL },
		{ MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_SECONDS, NULL },
		{ MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK, NULL },
		{ MHD_OPTION_END, 0, NULL },
	};

	server->gateway = gateway;
	server->token = token ? text_new(token) : NULL;
	server->daemon = MHD_start_daemon(
		MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
		NULL, on_request, server, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
		MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	if (server->daemon)
		return server;
	fault_format(why, "%s:%d: the HTTP server does not start", address->host, address->port);
	http_stop(server);
	return NULL;
}

void http_stop(struct http_server *server)
{
	if (!server)
		return;
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	free(server->token);
	free(server);
}
