/*
 * Each connection has a thread, so a handler may wait for a modem or a database. A request is
 * judged on its headers, before any of its body is taken.
 */
#include "http/server.h"

#include "base/file.h"
#include "base/text.h"
#include "http/admission.h"
#include "http/audit.h"
#include "http/doorman.h"
#include "http/page_cache.h"

#include <microhttpd.h>
#include <stdatomic.h>
#include <string.h>

enum {
	THREAD_STACK = 1 << 20,
	STRANGERS_BODY = 8 << 10,
	USUAL_BODY = 256 << 10,
	LARGE_BODY = 16 << 20,
	MOST_LARGE_BODIES = 4,
	SLOWEST_BYTES_A_MILLISECOND = 64,
	STREAM_BLOCK = 32 << 10
};

static const char *const fixed_headers[][2] = {
	{ "Cache-Control", "no-store" },
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
	  "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Referrer-Policy", "same-origin" },
	{ "X-Content-Type-Options", "nosniff" },
};

struct http_server {
	struct MHD_Daemon *daemon;
	struct api *api;
	struct doorman *doorman;
	char *control_token;
	struct buffer certificate;
	struct buffer key;
	_Atomic int large_bodies;
};

/* A request, from its headers to the end of its reply. */
struct exchange {
	struct http_server *server;
	struct guest *guest;
	const struct route *route;
	struct request request;
	struct buffer body;
	bool large; /* it is counted in large_bodies */
};

/* A stream on its way out. */
struct outflow {
	struct stream *stream;
	struct guest *guest;
	msec patience;
	struct buffer piece;
	bool more;
};

static msec patience_for(const struct exchange *exchange, size_t bytes)
{
	return exchange->request.config->http.request_timeout +
	       (msec)(bytes / SLOWEST_BYTES_A_MILLISECOND);
}

static ssize_t read_outflow(void *context, uint64_t position, char *to, size_t size)
{
	struct outflow *flow = context;

	(void)position;
	guest_allow(flow->guest, NEVER);

	bool read = flow->piece.length || !flow->more ||
	            flow->stream->read(flow->stream, &flow->piece, &flow->more);
	guest_allow(flow->guest, flow->patience);
	if (!read)
		return MHD_CONTENT_READER_END_WITH_ERROR;
	if (!flow->piece.length)
		return flow->more ? 0 : MHD_CONTENT_READER_END_OF_STREAM;
	size = (size_t)least((int64_t)size, (int64_t)flow->piece.length);
	memcpy(to, flow->piece.bytes, size);
	buffer_drop(&flow->piece, size);
	return (ssize_t)size;
}

static void free_outflow(void *context)
{
	struct outflow *flow = context;

	flow->stream->close(flow->stream);
	buffer_free(&flow->piece);
	free(flow);
}

static int add_json(const char *bytes, size_t length, void *text)
{
	buffer_add(text, bytes, length);
	return ((struct buffer *)text)->overflowed ? -1 : 0;
}

static struct MHD_Response *response_of(struct exchange *exchange)
{
	struct reply *reply = &exchange->request.reply;

	if (reply->stream) {
		struct outflow *flow = memory_new(1, sizeof *flow);

		*flow = (struct outflow){ reply->stream, exchange->guest,
			                  patience_for(exchange, LARGE_BODY / 4), .more = true };
		return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK,
		                                         read_outflow, flow, free_outflow);
	}
	if (!reply->type) {
		reply->type = "application/json";
		reply->text.ceiling = (size_t)8 * LARGE_BODY;
		if (json_dump_callback(reply->json, add_json, &reply->text, JSON_COMPACT) != 0)
			return NULL;
	}
	return MHD_create_response_from_buffer(reply->text.length, reply->text.bytes,
	                                       MHD_RESPMEM_MUST_COPY);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct exchange *exchange)
{
	const struct reply *reply = &exchange->request.reply;
	struct MHD_Response *response = response_of(exchange);

	guest_allow(exchange->guest, patience_for(exchange, reply->text.length));
	if (!response)
		return MHD_NO;
	for (size_t i = 0; i < COUNT_OF(fixed_headers); i++)
		MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply->type);
	if (reply->header)
		MHD_add_response_header(response, reply->header, reply->value);
	if (reply->status == MHD_HTTP_UNAUTHORIZED)
		MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");

	enum MHD_Result queued = MHD_queue_response(connection, reply->status, response);
	MHD_destroy_response(response);
	return queued;
}

static const char *value_in(struct MHD_Connection *connection, enum MHD_ValueKind kind,
                            const char *name)
{
	const char *value = MHD_lookup_connection_value(connection, kind, name);

	return value ? value : "";
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return value_in(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_length, const char *value, size_t length)
{
	struct request *request = context;

	(void)kind;
	(void)name_length;
	if (json_object_get(request->query, name))
		refuse_field(query_of(request), name, "it is given twice");
	else if (length && (strlen(value) != length ||
	                    json_object_set_new(request->query, name, json_string(value)) != 0))
		refuse_field(query_of(request), name, "it is not UTF-8 text");
	return MHD_YES;
}

static bool make_room_for_body(struct MHD_Connection *connection, struct exchange *exchange)
{
	const struct route *route = exchange->route;
	struct request *request = &exchange->request;
	int64_t most = route->large ? LARGE_BODY : route->role ? USUAL_BODY : STRANGERS_BODY;
	int64_t length = *header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING) ? most : 0;

	if (!length && !text_to_number(header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH), &length))
		length = 0;
	if (length > most)
		return refuse(request, REFUSE_TOO_LARGE,
		              "the body may have at most %lld bytes here", (long long)most);
	exchange->body.ceiling = (size_t)most;
	exchange->large = length > USUAL_BODY;
	if (exchange->large && exchange->server->large_bodies++ >= MOST_LARGE_BODIES) {
		refuse(request, REFUSE_BUSY, "too many large requests are under way");
		advise_retry(request, SECOND);
		return false;
	}
	if (request->caller.role) {
		guest_trust(exchange->guest);
		guest_allow(exchange->guest, patience_for(exchange, (size_t)length));
	}
	return true;
}

static bool let_in(struct MHD_Connection *connection, struct exchange *exchange, const char *method,
                   const char *path)
{
	struct request *request = &exchange->request;
	struct headers headers = {
		.method = method,
		.path = path,
		.host = header(connection, MHD_HTTP_HEADER_HOST),
		.origin = header(connection, MHD_HTTP_HEADER_ORIGIN),
		.authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION),
		.cookie = value_in(connection, MHD_COOKIE_KIND, SESSION_COOKIE),
		.csrf_token = header(connection, "X-CSRF-Token"),
		.content_type = header(connection, MHD_HTTP_HEADER_CONTENT_TYPE),
	};

	net_name_peer(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
	                      ->client_addr,
	              request->address, sizeof request->address);
	MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, request);
	if (!request->reply.status)
		exchange->route = admit(request, &headers, exchange->server->control_token);
	return exchange->route && make_room_for_body(connection, exchange);
}

static bool parse_body(struct exchange *exchange)
{
	struct request *request = &exchange->request;
	json_error_t error = { 0 };

	if (!exchange->body.length)
		return true;
	request->body = json_loadb(exchange->body.bytes, exchange->body.length,
	                           JSON_REJECT_DUPLICATES, &error);
	buffer_free(&exchange->body);
	if (!request->body && json_error_code(&error) == json_error_null_character)
		return refuse(request, REFUSE_BAD_REQUEST,
		              "the body must be a JSON object whose texts hold no NUL; is a file "
		              "in UTF-16?");
	if (!request->body)
		return refuse(request, REFUSE_BAD_REQUEST,
		              "the body must be a JSON object; at line %d, column %d: %s",
		              error.line, error.column, error.text);
	return json_is_object(request->body) ||
	       refuse(request, REFUSE_BAD_REQUEST, "the body must be a JSON object");
}

static void handle(struct exchange *exchange, const char *path)
{
	struct request *request = &exchange->request;
	const struct reply *reply = &request->reply;

	guest_allow(exchange->guest, NEVER);
	if (parse_body(exchange))
		exchange->route->handle(request);
	if (request->database && !text_equal(exchange->route->method, "GET"))
		page_cache_clear(request->api->pages);
	if (!reply->status || (!reply->json && !reply->type)) {
		request->reply.status = 0;
		refuse(request, REFUSE_INTERNAL, "the answer could not be made");
	}
	if (exchange->route->audited)
		audit(request->api->state_dir, "%s %s from %s: %s %s%s%s: %u%s%s",
		      account_kind_name(request->caller.kind), request->caller.name,
		      request->address, exchange->route->method, path,
		      request->database ? " in " : "",
		      request->database ? request->database->name : "", reply->status,
		      reply->note[0] ? ", " : "", reply->note);
}

static struct exchange *exchange_new(struct http_server *server, struct MHD_Connection *connection)
{
	struct exchange *exchange = memory_new(1, sizeof *exchange);

	exchange->server = server;
	exchange->guest = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
	                          ->socket_context;
	exchange->request.api = server->api;
	exchange->request.config = gateway_config(server->api->gateway);
	exchange->request.query = json_object();
	return exchange;
}

/* Called for the headers, then for each piece of the body, then once more. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state)
{
	struct exchange *exchange = *state;

	(void)version;
	if (!exchange) {
		*state = exchange = exchange_new(server, connection);
		return let_in(connection, exchange, method, path)
		               ? MHD_YES
		               : send_reply(connection, exchange);
	}
	if (!*piece_size) {
		handle(exchange, path);
		return send_reply(connection, exchange);
	}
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
	guest_allow(exchange->guest, patience_for(exchange, 0));
	exchange->server->large_bodies -= exchange->large;
	json_decref(exchange->request.reply.json);
	buffer_free(&exchange->request.reply.text);
	json_decref(exchange->request.query);
	json_decref(exchange->request.body);
	config_release(exchange->request.config);
	buffer_free(&exchange->body);
	free(exchange);
	*state = NULL;
}

static void on_connection(void *owner, struct MHD_Connection *connection, void **guest,
                          enum MHD_ConnectionNotificationCode event)
{
	struct http_server *server = owner;

	if (event != MHD_CONNECTION_NOTIFY_STARTED) {
		guest_leave(*guest);
		return;
	}

	struct config *config = gateway_config(server->api->gateway);
	io_handle socket =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	*guest = doorman_admit(server->doorman, socket, config->http.request_timeout);
	config_release(config);
}

static bool start_daemon(struct http_server *server, io_handle listener, bool tls)
{
	/* Above the doorman's room, for those that he has dismissed and that are yet to leave. */
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, listener, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, (intptr_t)2 * DOORMAN_ROOM, NULL },
		{ MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK, NULL },
		{ tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, server->certificate.bytes },
		{ MHD_OPTION_HTTPS_MEM_KEY, 0, server->key.bytes },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1" },
		{ MHD_OPTION_END, 0, NULL },
	};
	unsigned flags = MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;

	server->daemon = MHD_start_daemon(
		flags | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL, MHD_OPTION_NOTIFY_CONNECTION,
		on_connection, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	return server->daemon;
}

static bool read_keys(struct http_server *server, const struct http_options *options,
                      struct fault *why)
{
	if (MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
		return fault_set(why, "this build has no TLS; put a proxy in front of it");
	return file_read(options->certificate, &server->certificate, why) &&
	       file_read(options->key, &server->key, why);
}

struct http_server *http_start(struct net_address *address, struct api *api,
                               const struct http_options *options, struct fault *why)
{
	struct http_server *server = memory_new(1, sizeof *server);
	bool tls = options->certificate;

	server->api = api;
	server->doorman = doorman_start();
	server->control_token = options->control_token ? text_new(options->control_token) : NULL;

	io_handle listener = NO_HANDLE;
	if (tls && !read_keys(server, options, why))
		fault_prefix(why, "%s:%d", address->host, address->port);
	else
		listener = net_listen(address, why);
	if (listener != NO_HANDLE && start_daemon(server, listener, tls))
		return server;
	if (listener != NO_HANDLE)
		fault_format(
			why, "%s:%d: %s", address->host, address->port,
			tls ? "certificate and key must be a matching pair of PEM files, and the "
			      "key not encrypted"
			    : "the HTTP server does not start");
	http_stop(server);
	return NULL;
}

void http_stop(struct http_server *server)
{
	if (!server)
		return;
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	doorman_stop(server->doorman);
	buffer_free(&server->certificate);
	buffer_free(&server->key);
	free(server->control_token);
	free(server);
}
