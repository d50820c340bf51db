/* One port. Two threads read and write all of its connections; see exchange.h. */
#include "http/server.h"

#include "base/text.h"
#include "http/certificate.h"
#include "http/connection_limit.h"
#include "http/exchange.h"

enum {
	THREADS = 2,
	THREAD_STACK = 1 << 20
};

struct http_server {
	struct MHD_Daemon *daemon;
	struct reception reception;
	struct connection_limit *connection_limit;
};

static void on_connection(void *owner, struct MHD_Connection *connection, void **limited,
                          enum MHD_ConnectionNotificationCode event)
{
	struct http_server *server = owner;

	if (event != MHD_CONNECTION_NOTIFY_STARTED) {
		server->reception.connections--;
		connection_remove(*limited);
		return;
	}

	struct config *config = gateway_config(server->reception.api->gateway);
	io_handle socket =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	server->reception.connections++;
	*limited = connection_limit_add(server->connection_limit, socket,
	                                config->http.request_timeout);
	config_release(config);
}

static bool start_daemon(struct http_server *server, io_handle listener, bool tls)
{
	/* For each thread more than MOST_CONNECTIONS, since a closed one takes a moment to end. */
	struct MHD_OptionItem options[] = {
		{ MHD_OPTION_LISTEN_SOCKET, listener, NULL },
		{ MHD_OPTION_CONNECTION_LIMIT, (intptr_t)THREADS * 2 * MOST_CONNECTIONS, NULL },
		{ MHD_OPTION_THREAD_POOL_SIZE, THREADS, NULL },
		{ MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK, NULL },
		{ tls ? MHD_OPTION_HTTPS_CERT_CALLBACK2 : MHD_OPTION_END, 0,
		  certificate_for_handshake },
		{ MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1" },
		{ MHD_OPTION_END, 0, NULL },
	};
	/* Not epoll: when that reports 128 events, libmicrohttpd waits for more before it acts. */
	unsigned flags = MHD_USE_INTERNAL_POLLING_THREAD | MHD_ALLOW_SUSPEND_RESUME |
	                 (MHD_is_feature_supported(MHD_FEATURE_POLL) == MHD_YES ? MHD_USE_POLL : 0);

	server->daemon = MHD_start_daemon(
		flags | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, exchange_advance,
		&server->reception, MHD_OPTION_NOTIFY_COMPLETED, exchange_end, NULL,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server, MHD_OPTION_UNESCAPE_CALLBACK,
		exchange_keep_escapes, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
	return server->daemon;
}

struct http_server *http_start(struct net_address *address, struct api *api,
                               const struct http_options *options, struct fault *why)
{
	struct http_server *server = memory_new(1, sizeof *server);

	server->reception.api = api;
	server->reception.only_sendsms = options->only_sendsms;
	server->connection_limit = connection_limit_start();
	server->reception.control_token =
		options->control_token ? text_new(options->control_token) : NULL;

	io_handle listener = net_listen(address, why);
	if (listener != NO_HANDLE && start_daemon(server, listener, options->tls))
		return server;
	if (listener != NO_HANDLE)
		fault_format(why, "%s:%d: the HTTP server does not start", address->host,
		             address->port);
	http_stop(server);
	return NULL;
}

void http_stop(struct http_server *server)
{
	if (!server)
		return;
	reception_close(&server->reception);
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	connection_limit_stop(server->connection_limit);
	free(server->reception.control_token);
	free(server);
}
