#include "smpp/probe.h"

#include "smpp/connection.h"

/* `url` has one host. */
static bool try_bind(const struct smpp_config *config, const struct smpp_url *url,
                     enum smpp_command bind, struct deadline by, struct fault *words)
{
	static const struct channel_events no_events;
	struct smpp_waiter *waiter = smpp_waiter_new();
	struct smpp_connection connection;
	enum channel_state state = CHANNEL_STARTING;
	char host[sizeof url->hosts->host + 16];

	smpp_connection_init(&connection, (struct smpp_role){ config, &no_events, NULL, bind }, url,
	                     waiter);
	while (state == CHANNEL_STARTING && !deadline_passed(by)) {
		smpp_waiter_wait(
			waiter,
			deadline_sooner(by, (struct deadline){ smpp_connection_due(&connection) }));
		smpp_connection_serve(&connection);
		state = smpp_connection_state(&connection, words);
	}
	smpp_name_host(connection.url.hosts, host, sizeof host);
	if (state == CHANNEL_STARTING)
		fault_format(words, "%s: no answer in time; check url, and the firewall", host);
	else if (state == CHANNEL_READY)
		fault_format(words, "%s: bound%s", host,
		             url->tls ? ", with TLS and a trusted certificate" : ", without TLS");
	smpp_connection_close(&connection, deadline_after(SMPP_UNBIND_WAIT));
	smpp_waiter_free(waiter);
	return state == CHANNEL_READY;
}

static bool try_host(const struct smpp_config *config, const struct smpp_url *url,
                     struct deadline by, struct fault *words)
{
	struct fault receiver;

	if (!try_bind(config, url, smpp_first_bind(config), by, words))
		return false;
	return config->bind != SMPP_AS_PAIR ||
	       try_bind(config, url, SMPP_BIND_RECEIVER, by, &receiver) ||
	       fault_set(words, "%s (the receiver; the transmitter works)", receiver.text);
}

void smpp_probe(const struct smpp_config *config, struct deadline by,
                struct smpp_findings *findings)
{
	struct smpp_url all;

	*findings = (struct smpp_findings){ .count = 1 };
	if (!smpp_url_parse(config->url, &all, &findings->hosts[0].words))
		return;
	findings->count = all.host_count;
	for (size_t i = 0; i < all.host_count; i++) {
		struct smpp_url one = all;
		msec share = deadline_left(by) / (msec)(all.host_count - i);

		one.hosts[0] = all.hosts[i];
		one.host_count = 1;
		findings->hosts[i].good =
			try_host(config, &one, deadline_after(share), &findings->hosts[i].words);
	}
}
