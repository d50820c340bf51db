/* From kannel.conf, as Kannel's user guide describes it: links, users and the sendsms port. */
#include "accounts/accounts.h"
#include "base/net.h"
#include "base/text.h"
#include "import/import.h"

#include <string.h>

static struct old_setting *take_port(struct old_section *group, const char *name)
{
	struct old_setting *port = old_take(group, name);

	return port && !text_equal(port->value, "0") ? port : NULL;
}

static void add_address(struct buffer *text, const char *host, const char *port)
{
	buffer_format(text, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

static void set_modem(struct old_section *smsc, struct new_section *modem)
{
	struct old_setting *device = old_take(smsc, "device");
	struct buffer address = { 0 };

	if (device && text_alike(device->value, "rawtcp") && old_has(smsc, "host") &&
	    old_has(smsc, "port")) {
		add_address(&address, old_text(smsc, "host"), old_text(smsc, "port"));
		new_set(modem, "device", device, "tcp://%s", address.bytes);
	} else if (device && text_alike(device->value, "telnet")) {
		old_lose(device, "only a raw TCP connection is supported");
	} else {
		new_copy(modem, "device", device);
	}
	buffer_free(&address);
	new_copy(modem, "baud", take_port(smsc, "speed"));
	new_copy(modem, "pin", old_take(smsc, "pin"));
	new_copy(modem, "smsc", old_take(smsc, "sms-center"));
	new_copy(modem, "number", old_take(smsc, "my-number"));
	old_lose_all(smsc, "validityperiod", "use max_age in [sending]");
	old_not_needed(smsc, "modemtype keepalive sim-buffering max-error-count");
}

static void set_binding(struct old_section *smsc, struct new_section *link)
{
	struct old_setting *port = take_port(smsc, "port");
	struct old_setting *receiving = take_port(smsc, "receive-port");
	struct old_setting *host = old_take(smsc, "host");
	const char *user = old_text(smsc, "smsc-username");
	struct buffer url = { 0 };

	if (!port || !host) {
		old_lose(receiving, "a link that only receives is not supported");
		return;
	}
	buffer_add_text(&url, old_is_true(old_take(smsc, "use-ssl")) ? "smpps://" : "smpp://");
	url_add_escaped(&url, user ? user : "");
	buffer_add_text(&url, "@");
	add_address(&url, host->value, port->value);
	new_set(link, "url", host, "%s", url.bytes);
	buffer_free(&url);
	if (old_is_true(old_take(smsc, "transceiver-mode")))
		return;
	new_set(link, "bind", NULL, "%s", receiving ? "pair" : "transmitter");
	if (receiving && !text_equal(receiving->value, port->value))
		new_copy(link, "receive_port", receiving);
}

static void set_link_numbers(struct old_section *smsc, struct new_section *link)
{
	/* By msg-id-type, whose two bits say which ids are hex. */
	static const char *const id_bases[] = { "same", "hex_decimal", "decimal_hex", "same" };
	static const char *const seconds[][2] = { { "enquire-link-interval", "keep_alive" },
		                                  { "wait-ack", "send_timeout" },
		                                  { "reconnect-delay", "reconnect_delay" } };
	struct old_setting *ids = old_take(smsc, "msg-id-type");
	struct old_setting *throughput = old_take(smsc, "throughput");
	double rate = throughput ? strtod(throughput->value, NULL) : 0;

	for (size_t i = 0; i < COUNT_OF(seconds); i++) {
		struct old_setting *setting = old_take(smsc, seconds[i][0]);

		if (setting)
			new_set(link, seconds[i][1], setting, "%ss", setting->value);
	}
	if (ids)
		new_set(link, "receipt_ids", ids, "%s", id_bases[strtoul(ids->value, NULL, 0) & 3]);
	if (rate >= 1 && rate < INT32_MAX)
		new_set(link, "rate", throughput, "%d", (int)rate);
	else if (rate > 0 && rate < 1)
		new_set(link, "limit_per_minute", throughput, "%d",
		        (int)greatest((int)(rate * 60), 1));
}

static void set_link(struct old_config *old, struct old_section *smsc, struct new_section *link)
{
	static const char *const same[][2] = {
		{ "smsc-password", "password" },        { "system-type", "system_type" },
		{ "service-type", "service_type" },     { "address-range", "address_range" },
		{ "max-pending-submits", "in_flight" }, { "dest-addr-ton", "recipient_ton" },
		{ "dest-addr-npi", "recipient_npi" },
	};
	struct old_setting *charset = old_take(smsc, "alt-charset");
	struct old_setting *version = old_take(smsc, "interface-version");

	set_binding(smsc, link);
	for (size_t i = 0; i < COUNT_OF(same); i++)
		new_copy(link, same[i][1], old_take(smsc, same[i][0]));
	new_copy(link, "sender", old_take(old_section(old, "smsbox"), "global-sender"));
	if (old_is_false(old_take(smsc, "source-addr-autodetect"))) {
		new_copy(link, "sender_ton", old_take(smsc, "source-addr-ton"));
		new_copy(link, "sender_npi", old_take(smsc, "source-addr-npi"));
	}
	if (old_is_true(old_take(smsc, "use-ssl")))
		new_path(link, "ca_file", old_take(old_section(old, "core"), "ssl-trusted-ca-file"),
		         old->folder);
	if (charset &&
	    (text_alike(charset->value, "ISO-8859-1") || text_alike(charset->value, "latin1")))
		new_set(link, "default_alphabet", charset, "latin1");
	else
		old_lose(charset, "default_alphabet is gsm or latin1");
	if (version && !text_equal(version->value, "34"))
		old_lose(version, "smsbridge speaks SMPP 3.4");
	set_link_numbers(smsc, link);
	old_lose_all(smsc, "wait-ack-expire", "see on_doubt in [sending]");
	old_not_needed(smsc, "source-addr-ton source-addr-npi connection-timeout");
}

/* Both lists send their prefixes here. After allowed-prefix, nothing else comes here by itself. */
static void add_prefix_group(struct old_section *smsc, struct new_section *channel,
                             struct new_config *made)
{
	struct old_setting *allowed =
		old_has(smsc, "denied-prefix") ? NULL : old_take(smsc, "allowed-prefix");
	struct old_setting *origin = allowed ? allowed : old_take(smsc, "preferred-prefix");

	if (!origin)
		return;

	struct text_list prefixes = old_split(origin->value, ";");
	char *name = text_format("%s-prefixes", new_name(channel));
	struct new_section *group = new_named(made, "group", name);

	new_set(group, "modems", origin, "%s", new_name(channel));
	for (size_t i = 0; i < prefixes.count; i++) {
		char *prefix = text_format("%s%s", strchr("+0", *prefixes.items[i]) ? "" : "+",
		                           prefixes.items[i]);

		new_append(group, "prefixes", origin, prefix);
		free(prefix);
	}
	if (allowed)
		new_set(channel, "reserved", allowed, "yes");
	old_list_free(&prefixes);
	free(name);
}

static const char *kind_of(struct old_section *group)
{
	const char *type = text_alike(group->name, "smsc") ? old_text(group, "smsc") : NULL;

	if (text_alike(type, "smpp"))
		return "smpp";
	return text_alike(type, "at") || text_alike(type, "at2") ? "modem" : NULL;
}

static bool shares_id(struct old_config *old, struct old_section *smsc, const char *id)
{
	for (struct old_section *other = old->sections; id && other < old->sections + old->count;
	     other++)
		if (other != smsc && kind_of(other) && text_alike(old_text(other, "smsc-id"), id))
			return true;
	return false;
}

/* `groups` has the [group] of each smsc-id that several links share, at the place of its first. */
static struct new_section *group_for(struct old_config *old, const char *id,
                                     struct new_section **groups, struct new_config *made)
{
	size_t first = 0;

	while (!kind_of(&old->sections[first]) ||
	       !text_alike(old_text(&old->sections[first], "smsc-id"), id))
		first++;
	if (!groups[first])
		groups[first] = new_named(made, "group", id);
	return groups[first];
}

static void add_channel(struct old_config *old, struct old_section *smsc,
                        struct new_section **groups, struct new_config *made)
{
	const char *kind = kind_of(smsc);
	struct old_setting *id = old_take(smsc, "smsc-id");
	const char *name = id ? id->value : NULL;
	struct new_section *group =
		shares_id(old, smsc, name) ? group_for(old, name, groups, made) : NULL;
	struct new_section *channel = new_named(made, kind, name);
	const char *only =
		old_has(smsc, "allowed-smsc-id") ? old_text(smsc, "allowed-smsc-id") : NULL;

	if (group)
		new_append(group, "modems", id, new_name(channel));
	if (id && !text_equal(name, new_name(group ? group : channel)))
		old_lose(id, "it is now called %s", new_name(group ? group : channel));
	if (text_equal(kind, "smpp"))
		set_link(old, smsc, channel);
	else
		set_modem(smsc, channel);
	add_prefix_group(smsc, channel, made);
	if (only && (!old_has(smsc, "allowed-prefix") || old_has(smsc, "denied-prefix")))
		new_set(channel, "reserved", NULL, "yes");
	if (only && !text_alike(only, name))
		old_lose(old_take(smsc, "allowed-smsc-id"),
		         "only its own name leads to it; add a [group] for each other");
	old_lose_all(smsc, "denied-* preferred-* allowed-*",
	             "routes are chosen by [group] and prefixes");
}

static void add_user(struct old_section *user, json_t *passwords)
{
	struct old_setting *name = old_take(user, "username");
	struct old_setting *password = old_take(user, "password");
	struct fault why = { "it has no password" };

	if (name && password && account_check_name(name->value, &why))
		json_object_set_new_nocheck(passwords, name->value,
		                            json_string_nocheck(password->value));
	else
		old_lose(name, "%s", why.text);
	old_lose_all(user, "user-allow-ip user-deny-ip",
	             "a token works from any address that reaches the port");
	old_lose_all(user, "max-messages",
	             "max_parts in [sending] holds for all, and no text is cut");
	old_lose_all(user, "forced-smsc default-smsc", "a request may name any route, or none");
	old_lose_all(
		user, "allowed-prefix* denied-prefix* white-list* black-list*",
		"this user can text ANY number, unless allowed_prefixes or the blocklist stops it");
	old_not_needed(user, "concatenation name");
}

static void add_port(struct old_section *smsbox, bool checks_addresses, struct new_config *made)
{
	struct old_setting *port = take_port(smsbox, "sendsms-port");
	const char *host = old_text(smsbox, "sendsms-interface");
	struct buffer address = { 0 };

	if (!port)
		return;
	if (old_is_true(old_take(smsbox, "sendsms-port-ssl"))) {
		old_lose(port, "for TLS, give this port and a certificate to [http]");
		return;
	}

	struct new_section *sendsms = new_single(made, "sendsms");
	host = host && !text_equal(host, "*") ? host : "0.0.0.0";
	if (!net_is_loopback(host) && checks_addresses) {
		host = "127.0.0.1";
		old_lose(port,
		         "it listens only on this machine, since addresses are no longer checked");
	}
	add_address(&address, host, port->value);
	new_set(sendsms, "listen", NULL, "%s", address.bytes);
	if (!net_is_loopback(host))
		new_set(sendsms, "allow_plain", port, "yes");
	new_advise(made,
	           "If callers give a dlr-url, list how those begin in dlr_urls of [sendsms].");
	buffer_free(&address);
}

static void explain_the_rest(struct old_section *group)
{
	if (text_alike(group->name, "smsc") && !kind_of(group)) {
		old_lose(old_take(group, "smsc"), "only the types at and smpp are supported");
		old_lose_all(group, "*", "its link is left out");
	}
	old_lose_all(group, "white-list* black-list*",
	             "ANY number can be texted, unless allowed_prefixes or the blocklist stops it");
	old_lose_all(group, "unified-prefix", "set country_code in [sending]");
	old_lose_all(group, "global-sender", "only an SMPP link can choose its sender");
	old_lose_all(group, "sendsms-url", "the path is always /cgi-bin/sendsms");
	old_lose_all(group, "wapbox-* wdp-*", "smsbridge is no WAP gateway");
	old_not_needed(group, "log-* access-log* syslog-* admin-* status-password box-* smsbox-* "
	                      "bearerbox-* store-* dlr-storage sms-combine-* mo-recode");
	if (text_alike(group->name, "modems") || text_alike(group->name, "dlr-db") ||
	    text_alike(group->name, "store-db") || strstr(group->name, "-connection"))
		old_not_needed(group, "*");
}

void import_kannel(struct old_config *old, struct new_config *made, json_t *passwords)
{
	struct new_section **groups =
		(struct new_section **)memory_new(old->count, sizeof(struct new_section *));
	bool checks_addresses = false;
	bool has_channel = false;

	for (struct old_section *group = old->sections; group < old->sections + old->count;
	     group++) {
		if (kind_of(group))
			add_channel(old, group, groups, made);
		else if (text_alike(group->name, "sendsms-user"))
			add_user(group, passwords);
		has_channel |= kind_of(group) != NULL;
		checks_addresses |= old_has(group, "user-deny-ip");
	}
	free((void *)groups);
	if (!has_channel)
		new_advise(made, "No modem or SMPP link is named. `smsbridge scan` finds modems.");
	add_port(old_section(old, "smsbox"), checks_addresses, made);
	import_kannel_services(old, made);
	if (json_object_size(passwords))
		new_advise(made,
		           "Once this file is in place, run the import again with --add-tokens. "
		           "That gives each sendsms-user a token with its name and password.");
	for (size_t i = 0; i < old->count; i++)
		explain_the_rest(&old->sections[i]);
}
