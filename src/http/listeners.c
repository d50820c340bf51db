#include "http/listeners.h"

#include "base/log_history.h"
#include "base/process.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/thread_pool.h"
#include "events/alert_history.h"
#include "events/events.h"
#include "http/campaign_cache.h"
#include "http/certificate.h"
#include "http/control.h"
#include "http/page_cache.h"
#include "http/queue_sizes.h"
#include "http/server.h"
#include "http/setup_link.h"
#include "http/stats.h"
#include "support/bundle.h"

#include <string.h>

static const msec UPKEEP_INTERVAL = 2 * SECOND;
static const msec BUNDLE_INTERVAL = 10 * MINUTE; /* state_dir may be on a memory card */

struct listeners {
	struct api api;
	io_handle control_lock;
	struct http_server *for_commands;
	struct http_server *for_all;
	struct http_server *for_sendsms;
	int port;
	pthread_t upkeep;
	struct waker *stop;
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

/* As a browser on this machine reaches it. A certificate is for a name, and not for an address. */
static char *console_url(const struct http_config *http, struct net_address address)
{
	bool any_v4 = text_equal(address.host, "0.0.0.0");
	bool any_v6 = text_equal(address.host, "::");

	if (http->certificate && http->host_names.count)
		TEXT_COPY(address.host, http->host_names.items[0]);
	else if (http->certificate && (any_v4 || any_v6))
		process_host_name(address.host, sizeof address.host);
	else if (any_v4 || any_v6)
		TEXT_COPY(address.host, any_v4 ? "127.0.0.1" : "::1");
	return text_format(strchr(address.host, ':') ? "%s://[%s]:%d/" : "%s://%s:%d/",
	                   http->certificate ? "https" : "http", address.host, address.port);
}

static void listen_for_all(struct listeners *listeners, const struct http_config *http)
{
	struct http_options options = { .tls = http->certificate };
	const char *place = http->listen;
	struct net_address address = { 0 };
	struct fault why;

	if (options.tls && !certificate_open(listeners->api.gateway, &why))
		fault_prefix(&why, "%s", place);
	else if (net_parse_address(place, -1, &address, &why))
		listeners->for_all = http_start(&address, &listeners->api, &options, &why);
	if (!listeners->for_all) {
		log_error("http: cannot listen on %s; sending goes on, but for the console and the "
		          "API, fix that and restart",
		          why.text);
		setup_link_set_failure(listeners->api.setup_link, &why);
		return;
	}
	listeners->port = address.port;
	log_info("http: listening on %.*s:%d%s", (int)(strrchr(place, ':') - place), place,
	         address.port, http->certificate ? ", with TLS" : "");

	char *url = console_url(http, address);
	setup_link_set_console(listeners->api.setup_link, url);
	free(url);
	if (!account_cache_has_admin(listeners->api.account_cache))
		log_info("http: the console has no administrator yet; run 'smsbridge setup'");
}

/* A crash leaves no time to save the support bundle, so that is done after each trouble. */
static void *keep_up(void *context)
{
	struct listeners *listeners = context;
	struct deadline next_bundle = deadline_after(0);
	size_t troubles = 0;
	struct fault why;

	while (!wait_for(NO_HANDLE, 0, listeners->stop, deadline_after(UPKEEP_INTERVAL))) {
		certificate_follow_reload(&why);
		if (troubles == log_history_troubles() || !deadline_passed(next_bundle))
			continue;
		troubles = log_history_troubles();
		next_bundle = deadline_after(BUNDLE_INTERVAL);
		bundle_save(listeners->api.gateway);
	}
	return NULL;
}

static void listen_for_sendsms(struct listeners *listeners, const char *place)
{
	struct net_address address;
	struct fault why;

	if (net_parse_address(place, -1, &address, &why))
		listeners->for_sendsms =
			http_start(&address, &listeners->api,
		                   &(struct http_options){ .only_sendsms = true }, &why);
	if (listeners->for_sendsms)
		log_info("sendsms: listening on %s:%d", address.host, address.port);
	else
		log_error(
			"sendsms: cannot listen on %s; if Kannel still runs, stop it, and restart",
			why.text);
}

struct listeners *listeners_start(struct gateway *gateway, const struct config *config)
{
	struct listeners *listeners = memory_new(1, sizeof *listeners);
	char *state_dir = text_new(config->service.state_dir);
	struct account_cache *account_cache = account_cache_new(state_dir);
	struct alert_history *alerts = alert_history_new();

	listeners->api = (struct api){ .gateway = gateway,
		                       .state_dir = state_dir,
		                       .threads = thread_pool_new("http"),
		                       .account_cache = account_cache,
		                       .sign_ins = sign_ins_new(account_cache, state_dir),
		                       .setup_link = setup_link_new(),
		                       .pages = page_cache_new(),
		                       .campaigns = campaign_cache_new(),
		                       .stats = stats_start(gateway),
		                       .queue_sizes = queue_sizes_start(gateway),
		                       .events = events_start(gateway, alerts),
		                       .alerts = alerts };
	listeners->control_lock = NO_HANDLE;
	bundle_begin_run(state_dir);
	if (config->http.listen)
		listen_for_all(listeners, &config->http);
	if (config->sendsms.listen)
		listen_for_sendsms(listeners, config->sendsms.listen);
	listen_for_commands(listeners);
	listeners->stop = waker_new();
	listeners->upkeep = thread_start_roomy("upkeep", keep_up, listeners);
	return listeners;
}

int listeners_port(const struct listeners *listeners)
{
	return listeners->port;
}

void listeners_stop(struct listeners *listeners)
{
	waker_wake(listeners->stop);
	pthread_join(listeners->upkeep, NULL);
	waker_free(listeners->stop);
	bundle_save(listeners->api.gateway);
	control_withdraw(listeners->api.state_dir, listeners->control_lock);
	http_stop(listeners->for_all);
	http_stop(listeners->for_sendsms);
	http_stop(listeners->for_commands);
	thread_pool_free(listeners->api.threads);
	certificate_close();
	events_stop(listeners->api.events);
	alert_history_free(listeners->api.alerts);
	queue_sizes_stop(listeners->api.queue_sizes);
	stats_stop(listeners->api.stats);
	campaign_cache_free(listeners->api.campaigns);
	page_cache_free(listeners->api.pages);
	setup_link_free(listeners->api.setup_link);
	sign_ins_free(listeners->api.sign_ins);
	account_cache_free(listeners->api.account_cache);
	free(listeners->api.state_dir);
	free(listeners);
}
