#include "http/exchange.h"

#include "accounts/audit.h"
#include "base/net.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "http/account_limit.h"
#include "http/admission.h"
#include "http/form.h"
#include "http/page_cache.h"
#include "http/response.h"

#include <stdatomic.h>
#include <string.h>

enum {
	MOST_LARGE_BODIES = 4,
	QUICK_BODY = 8 << 10 /* a longer one takes too long to read on the port's thread */
};

/* A request that took this long may have used much memory. */
static const msec LONG_WORK = 50;

static const msec LAST_REPLIES = SECOND;

/* What libmicrohttpd's next call is for. */
enum stage {
	HEADERS,
	BODY,
	WORK,
	REPLY
};

struct exchange {
	struct request request; /* first, for conclude */
	struct reception *reception;
	struct http_connection connection;
	enum stage stage;
	char *path;
	const struct route *route;
	bool admitted;
	bool admission_waits; /* until its short body is in `early_body` */
	struct buffer early_body;
	bool in_place; /* its handler may wait on the port's thread */
	struct body body;
	bool named_in_query;
	bool large; /* it is counted in large_bodies */
	bool worked_long;
};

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

static enum MHD_Result take_parameter(void *request, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
	struct fields query = query_of(request);

	(void)kind;
	form_decode(name, value, fields_add, &query);
	return MHD_YES;
}

/* `unknown` stands for that of a chunked body. */
static int64_t body_length(struct MHD_Connection *connection, int64_t unknown)
{
	const char *stated = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
	int64_t length = 0;

	if (*header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING))
		return unknown;
	return text_to_number(stated, &length) ? length : 0;
}

static bool make_room_for_body(struct MHD_Connection *connection, struct exchange *exchange)
{
	const struct body_rules *rules = route_body_rules(exchange->route);
	struct request *request = &exchange->request;
	int64_t most = (int64_t)rules->most_bytes;
	int64_t length = body_length(connection, most);

	if (length > most)
		return refuse(request, REFUSE_TOO_LARGE,
		              "the body may have at most %lld bytes here", (long long)most);
	exchange->body.rules = rules;
	exchange->body.format = exchange->route->format;
	if (exchange->body.format == BODY_JSON_OR_FORM &&
	    !media_type_is_form(request->raw.content_type))
		exchange->body.format = BODY_JSON;
	exchange->large = length > USUAL_BODY;
	if (exchange->large && exchange->reception->large_bodies++ >= MOST_LARGE_BODIES) {
		refuse(request, REFUSE_BUSY, "too many large requests are under way");
		advise_retry(request, SECOND);
		return false;
	}
	if (request->caller.role) {
		connection_set_authenticated(exchange->connection.limited);
		connection_set_timeout(exchange->connection.limited,
		                       request_time_limit(request, (size_t)length));
	}
	return true;
}

/* Browsers drop "." and ".." from a path. So a "-" there may stand for the parameter `name`. */
static void take_name_from_query(struct exchange *exchange)
{
	struct request *request = &exchange->request;
	const char *name = json_text_at(request->query, "name");

	if (!text_equal(request->name, "-") || !name || strlen(name) >= sizeof request->name)
		return;
	TEXT_COPY(request->name, name);
	json_object_del(request->query, "name");
	exchange->named_in_query = true;
}

static bool check_headers(struct exchange *exchange)
{
	struct MHD_Connection *connection = exchange->connection.handle;
	struct request *request = &exchange->request;
	const char *method = request->raw.method;
	struct headers headers = {
		.method = method,
		.path = exchange->path,
		.host = header(connection, MHD_HTTP_HEADER_HOST),
		.origin = header(connection, MHD_HTTP_HEADER_ORIGIN),
		.fetch_site = header(connection, "Sec-Fetch-Site"),
		.authorization = header(connection, MHD_HTTP_HEADER_AUTHORIZATION),
		.cookie = value_in(connection, MHD_COOKIE_KIND,
		                   sign_ins_cookie_name(request->api->sign_ins)),
		.csrf_token = header(connection, "X-CSRF-Token"),
		.content_type = header(connection, MHD_HTTP_HEADER_CONTENT_TYPE),
	};

	net_name_peer(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
	                      ->client_addr,
	              request->address, sizeof request->address);
	request->raw.content_type = headers.content_type;

	bool path_known = false;
	const struct route *route = route_find(method, exchange->path, request, &path_known);
	bool is_raw = route && route->format == BODY_RAW;

	if (exchange->reception->only_sendsms && !text_equal(exchange->path, "/cgi-bin/sendsms"))
		return refuse(request, REFUSE_NOT_FOUND, "this port serves only /cgi-bin/sendsms");
	if (!is_raw)
		MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, take_parameter,
		                          request);
	if (route)
		take_name_from_query(exchange);
	if (request->reply.status ||
	    !admit(request, &headers, route, path_known, exchange->reception->control_token) ||
	    !route || request->wants_thread)
		return false;
	exchange->route = route;
	return make_room_for_body(connection, exchange);
}

static void free_reply(struct reply *reply)
{
	if (reply->stream)
		reply->stream->close(reply->stream);
	json_decref(reply->json);
	buffer_free(&reply->text);
	*reply = (struct reply){ 0 };
}

static void allow_waiting(struct exchange *exchange)
{
	free_reply(&exchange->request.reply);
	exchange->request.wants_thread = false;
	exchange->request.has_thread = true;
}

static void run_on_thread(struct exchange *exchange, void (*step)(void *exchange))
{
	allow_waiting(exchange);
	thread_pool_run(exchange->reception->api->threads, step, exchange);
}

static bool check_headers_again(struct exchange *exchange)
{
	json_object_clear(exchange->request.query);
	connection_set_timeout(exchange->connection.limited,
	                       request_time_limit(&exchange->request, 0));
	return check_headers(exchange);
}

static void admit_before_body(void *context)
{
	struct exchange *exchange = context;

	exchange->admitted = check_headers_again(exchange);
	exchange->request.has_thread = false;
	connection_resume(exchange->connection);
}

static void end_work(struct exchange *exchange)
{
	if (exchange->in_place)
		connection_end_work(exchange->connection);
	else
		connection_resume(exchange->connection);
}

static void conclude(struct request *request)
{
	struct exchange *exchange = (struct exchange *)request;
	const struct reply *reply = &request->reply;

	if (exchange->route->public && request->caller.role)
		connection_set_authenticated(exchange->connection.limited);
	if (request->database && !text_equal(exchange->route->method, "GET"))
		page_cache_clear(request->api->pages);
	if (!reply->status || (!reply->json && !reply->type)) {
		request->reply.status = 0;
		refuse(request, REFUSE_INTERNAL, "the answer could not be made");
	}
	if (exchange->route->audited)
		audit(request->api->state_dir, "%s %s from %s: %s %s%s%s%s%s: %u%s%s",
		      account_kind_name(request->caller.kind), request->caller.name,
		      request->address, exchange->route->method, exchange->path,
		      exchange->named_in_query ? "?name=" : "",
		      exchange->named_in_query ? request->name : "",
		      request->database ? " in " : "",
		      request->database ? request->database->name : "", reply->status,
		      reply->note[0] ? ", " : "", reply->note);
	if (request->has_thread)
		response_prepare(&request->reply);
	end_work(exchange);
}

static void handle(void *context)
{
	struct exchange *exchange = context;
	struct request *request = &exchange->request;
	msec began = clock_now();

	if (request->body || body_parse(&exchange->body, request))
		exchange->route->handle(request);
	exchange->worked_long = clock_now() - began > LONG_WORK;
	if (request->wants_thread)
		run_on_thread(exchange, handle);
	else if (request->deferred)
		account_limit_queue_deferred(request, conclude);
	else
		conclude(request);
}

static void admit_and_handle(void *context)
{
	struct exchange *exchange = context;
	const struct buffer *body = &exchange->early_body;

	if (check_headers_again(exchange) && connection_keep_open(exchange->connection.limited) &&
	    body_add(&exchange->body, buffer_text(body), body->length))
		handle(exchange);
	else
		end_work(exchange);
}

static enum MHD_Result begin_handling(struct exchange *exchange)
{
	void (*work)(void *) = exchange->admission_waits ? admit_and_handle : handle;

	exchange->in_place = exchange->reception->connections == 1;
	/*
	 * If it were suspended in this call, libmicrohttpd would read again before it replies, and
	 * so drop a client that has shut its side. It calls again at once, and then reads no more.
	 */
	if (!exchange->in_place && exchange->stage == BODY) {
		exchange->stage = WORK;
		return MHD_YES;
	}
	exchange->stage = REPLY;
	exchange->reception->replies_owed++;
	if (exchange->in_place) {
		if (!connection_begin_work(exchange->connection))
			return MHD_NO;
		allow_waiting(exchange);
		work(exchange);
		return response_send(exchange->connection, &exchange->request);
	}
	if (!connection_suspend(exchange->connection))
		return MHD_NO;
	if (work == handle && exchange->route->quick && exchange->body.bytes <= QUICK_BODY)
		handle(exchange);
	else
		run_on_thread(exchange, work);
	return MHD_YES;
}

static struct exchange *exchange_new(struct reception *reception, struct MHD_Connection *connection,
                                     const char *method, const char *raw_path)
{
	struct exchange *exchange = memory_new(1, sizeof *exchange);

	exchange->path = text_new(raw_path);
	MHD_http_unescape(exchange->path);
	exchange->reception = reception;
	exchange->connection = (struct http_connection){
		connection,
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context,
		&reception->suspensions
	};
	exchange->request.raw =
		(struct raw_request){ connection, method, .body = &exchange->body.text };
	exchange->request.api = reception->api;
	exchange->request.config = gateway_config(reception->api->gateway);
	exchange->request.query = json_object();
	return exchange;
}

size_t exchange_keep_escapes(void *owner, struct MHD_Connection *connection, char *text)
{
	(void)owner;
	(void)connection;
	return strlen(text);
}

enum MHD_Result exchange_advance(void *reception, struct MHD_Connection *connection,
                                 const char *path, const char *method, const char *version,
                                 const char *piece, size_t *piece_size, void **state)
{
	struct exchange *exchange = *state;

	(void)version;
	if (!exchange) {
		*state = exchange = exchange_new(reception, connection, method, path);
		exchange->admitted = check_headers(exchange);
		/* A short request is read first, since its client may shut its side meanwhile. */
		exchange->admission_waits = exchange->request.wants_thread &&
		                            body_length(connection, INT64_MAX) <= QUICK_BODY;
		if (exchange->request.wants_thread && !exchange->admission_waits) {
			if (!connection_suspend(exchange->connection))
				return MHD_NO;
			run_on_thread(exchange, admit_before_body);
			return MHD_YES;
		}
	}
	if (!(exchange->admitted || exchange->admission_waits) || exchange->stage == REPLY)
		return response_send(exchange->connection, &exchange->request);
	if (exchange->stage == HEADERS) {
		exchange->stage = BODY;
		return MHD_YES;
	}
	if (!*piece_size)
		return begin_handling(exchange);

	bool fits = true;
	if (exchange->admission_waits)
		buffer_add(&exchange->early_body, piece, *piece_size);
	else
		fits = body_add(&exchange->body, piece, *piece_size);
	*piece_size = 0;
	/* No reply can be queued in the middle of a chunked body, so this hangs up. */
	return fits ? MHD_YES : MHD_NO;
}

static void exchange_free(struct exchange *exchange)
{
	free_reply(&exchange->request.reply);
	json_decref(exchange->request.query);
	json_decref(exchange->request.body);
	config_release(exchange->request.config);
	body_free(&exchange->body);
	buffer_free(&exchange->early_body);
	free(exchange->path);
	free(exchange);
}

static void free_large_exchange(void *exchange)
{
	exchange_free(exchange);
	memory_give_back();
}

void exchange_end(void *owner, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode how)
{
	struct exchange *exchange = *state;

	(void)owner;
	(void)connection;
	(void)how;
	if (!exchange)
		return;
	connection_spare(exchange->connection.limited, 0);
	connection_set_timeout(exchange->connection.limited,
	                       request_time_limit(&exchange->request, 0));
	exchange->reception->large_bodies -= exchange->large;
	exchange->reception->replies_owed -= exchange->stage == REPLY;
	if (exchange->large || exchange->worked_long)
		thread_pool_run(exchange->reception->api->threads, free_large_exchange, exchange);
	else
		exchange_free(exchange);
	*state = NULL;
}

/* A client that gets no reply cannot know that its message was queued. */
void reception_close(struct reception *reception)
{
	suspensions_end(&reception->suspensions);
	for (struct deadline by = deadline_after(LAST_REPLIES);
	     reception->replies_owed && !deadline_passed(by);)
		clock_sleep(10);
}
