#include "http/listeners.h"

#include "base/text.h"
#include "events/alert_history.h"
#include "events/webhooks.h"
#include "http/campaign_cache.h"
#include "http/certificate.h"
#include "http/control.h"
#include "http/page_cache.h"
#include "http/queue_sizes.h"
#include "http/server.h"
#include "http/stats.h"

#include <string.h>

struct listeners {
	struct api api;
	io_handle control_lock;
	struct http_server *for_commands;
	struct http_server *for_all;
	int port;
};

static void listen_for_commands(struct listeners *listeners)
{
	struct net_address address = { .host = CONTROL_HOST };
	struct control control;
	struct fault why;

	secret_new(control.token);
	listeners->for_commands =
		http_start(&address, &listeners->api,
	                   &(struct http_options){ .control_token = control.token }, &why);
	control.port = address.port;
	if (listeners->for_commands)
		listeners->control_lock = control_publish(listeners->api.state_dir, &control, &why);
	if (listeners->control_lock == NO_HANDLE)
		log_error("commands such as status cannot reach this service: %s", why.text);
}

static void suggest_first_user(const char *state_dir)
{
	struct fault why;
	json_t *users = accounts_list(state_dir, ACCOUNT_USER, &why);

	if (users && !json_object_size(users))
		log_info("http: to sign in to the console, first run 'smsbridge user add NAME'");
	json_decref(users);
}

static void listen_for_all(struct listeners *listeners, const struct http_config *http)
{
	struct http_options options = { .tls = http->certificate };
	const char *place = http->listen;
	struct net_address address;
	struct fault why;

	if (options.tls && !certificate_open(listeners->api.gateway, &why))
		fault_prefix(&why, "%s", place);
	else if (net_parse_address(place, -1, &address, &why))
		listeners->for_all = http_start(&address, &listeners->api, &options, &why);
	if (!listeners->for_all) {
		log_error("http: cannot listen on %s; sending goes on, but for the console and the "
		          "API, fix that and restart",
		          why.text);
		return;
	}
	listeners->port = address.port;
	log_info("http: listening on %.*s:%d%s", (int)(strrchr(place, ':') - place), place,
	         address.port, http->certificate ? ", with TLS" : "");
	suggest_first_user(listeners->api.state_dir);
}

struct listeners *listeners_start(struct gateway *gateway, const struct config *config)
{
	struct listeners *listeners = memory_new(1, sizeof *listeners);
	char *state_dir = text_new(config->service.state_dir);
	struct account_cache *account_cache = account_cache_new(state_dir);
	struct alert_history *alerts = alert_history_new();

	listeners->api = (struct api){ .gateway = gateway,
		                       .state_dir = state_dir,
		                       .account_cache = account_cache,
		                       .sign_ins = sign_ins_new(account_cache, state_dir),
		                       .pages = page_cache_new(),
		                       .campaigns = campaign_cache_new(),
		                       .stats = stats_start(gateway),
		                       .queue_sizes = queue_sizes_start(gateway),
		                       .webhooks = webhooks_start(gateway, alerts),
		                       .alerts = alerts };
	listeners->control_lock = NO_HANDLE;
	if (config->http.listen)
		listen_for_all(listeners, &config->http);
	listen_for_commands(listeners);
	return listeners;
}

int listeners_port(const struct listeners *listeners)
{
	return listeners->port;
}

void listeners_stop(struct listeners *listeners)
{
	control_withdraw(listeners->api.state_dir, listeners->control_lock);
	http_stop(listeners->for_all);
	http_stop(listeners->for_commands);
	certificate_close();
	webhooks_stop(listeners->api.webhooks);
	alert_history_free(listeners->api.alerts);
	queue_sizes_stop(listeners->api.queue_sizes);
	stats_stop(listeners->api.stats);
	campaign_cache_free(listeners->api.campaigns);
	page_cache_free(listeners->api.pages);
	sign_ins_free(listeners->api.sign_ins);
	account_cache_free(listeners->api.account_cache);
	free(listeners->api.state_dir);
	free(listeners);
}
