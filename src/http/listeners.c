#include "http/listeners.h"

#include "base/text.h"
#include "http/control.h"
#include "http/server.h"

#include <string.h>

struct listeners {
	char *state_dir;
	io_handle control_lock;
	struct http_server *for_commands;
	struct http_server *for_all;
};

static void listen_for_commands(struct listeners *listeners, struct gateway *gateway)
{
	struct net_address address = { .host = CONTROL_HOST };
	struct control control;
	struct fault why;

	control_make_token(&control);
	listeners->for_commands = http_start(&address, gateway, control.token, &why);
	control.port = address.port;
	if (listeners->for_commands)
		listeners->control_lock = control_publish(listeners->state_dir, &control, &why);
	if (listeners->control_lock == NO_HANDLE)
		log_error("commands such as status cannot reach this service: %s", why.text);
}

static void listen_for_all(struct listeners *listeners, struct gateway *gateway, const char *place)
{
	struct net_address address;
	struct fault why;

	if (net_parse_address(place, -1, &address, &why))
		listeners->for_all = http_start(&address, gateway, NULL, &why);
	if (listeners->for_all)
		log_info("http: listening on %.*s:%d", (int)(strrchr(place, ':') - place), place,
		         address.port);
	else
		log_error("http: cannot listen on %s; sending goes on, but to serve /healthz free "
		          "the port or change listen, and restart",
		          why.text);
}

struct listeners *listeners_start(struct gateway *gateway, const struct config *config)
{
	struct listeners *listeners = memory_new(1, sizeof *listeners);

	listeners->state_dir = text_new(config->service.state_dir);
	listeners->control_lock = NO_HANDLE;
	if (config->http.listen)
		listen_for_all(listeners, gateway, config->http.listen);
	listen_for_commands(listeners, gateway);
	return listeners;
}

void listeners_stop(struct listeners *listeners)
{
	control_withdraw(listeners->state_dir, listeners->control_lock);
	http_stop(listeners->for_all);
	http_stop(listeners->for_commands);
	free(listeners->state_dir);
	free(listeners);
}
