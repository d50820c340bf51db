/* From kannel.conf, as Kannel's user guide describes it: users and the sendsms port. */
#include "accounts/accounts.h"
#include "base/net.h"
#include "base/text.h"
#include "import/import.h"

#include <string.h>

struct old_setting *kannel_take_number(struct old_section *group, const char *name)
{
	struct old_setting *port = old_take(group, name);

	return port && !text_equal(port->value, "0") ? port : NULL;
}

void kannel_add_address(struct buffer *text, const char *host, const char *port)
{
	buffer_format(text, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host, port);
}

/* Kannel compares a number as it is spelled, and that may be with or without its +. */
void kannel_append_prefixes(struct new_section *section, const char *name,
                            struct old_setting *origin, const char *ending)
{
	struct text_list items = old_split(origin ? origin->value : NULL, ";");
	json_t *spellings = json_object();
	const char *spelling = NULL;
	const json_t *unused = NULL;

	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i];
		size_t exit_code = text_starts_with(item, "00") && item[2] ? 2 : 0;
		char *prefix = text_format("+%s%s", item + exit_code + (*item == '+'), ending);

		if (*item != '0' || exit_code)
			json_object_set_new_nocheck(spellings, prefix, json_true());
		if (*item != '+' && !exit_code)
			json_object_set_new_nocheck(spellings, prefix + 1, json_true());
		free(prefix);
	}
	json_object_foreach (spellings, spelling, unused)
		new_append(section, name, origin, spelling);
	json_decref(spellings);
	old_list_free(&items);
}

static bool allows_only_loopback(const struct old_section *user)
{
	struct text_list addresses = old_split(old_peek(user, "user-allow-ip"), ";");
	bool only = addresses.count;

	for (size_t i = 0; i < addresses.count; i++)
		only &= text_starts_with(addresses.items[i], "127.") ||
		        text_equal(addresses.items[i], "localhost");
	old_list_free(&addresses);
	return only;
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
	old_mark_restrictions(user, "forced-smsc allowed-prefix* denied-prefix* "
	                            "white-list* black-list*");
	/* Without user-deny-ip, Kannel takes any address. With it, add_port takes only loopback. */
	if (!old_has(user, "user-deny-ip") || allows_only_loopback(user))
		old_not_needed(user, "user-allow-ip user-deny-ip");
	old_mark_restrictions(user,
	                      old_has(user, "user-allow-ip") ? "user-allow-ip" : "user-deny-ip");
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
	struct old_setting *port = kannel_take_number(smsbox, "sendsms-port");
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
	kannel_add_address(&address, host, port->value);
	new_set(sendsms, "listen", NULL, "%s", address.bytes);
	if (!net_is_loopback(host))
		new_set(sendsms, "allow_plain", port, "yes");
	new_advise(made,
	           "If callers give a dlr-url, list how those begin in dlr_urls of [sendsms].");
	buffer_free(&address);
}

static void explain_the_rest(struct old_section *group)
{
	if (names_include("core smsbox", group->name))
		old_mark_restrictions(group, "white-list* black-list*");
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
	bool checks_addresses = false;

	if (!import_kannel_links(old, made))
		new_advise(made, "No modem or SMPP link is named. `smsbridge scan` finds modems.");
	for (struct old_section *group = old->sections; group < old->sections + old->count;
	     group++) {
		if (text_alike(group->name, "sendsms-user"))
			add_user(group, passwords);
		checks_addresses |= old_has(group, "user-deny-ip");
	}
	add_port(old_section(old, "smsbox"), checks_addresses, made);
	import_kannel_services(old, made);
	if (json_object_size(passwords))
		new_advise(made,
		           "Once this file is in place, run the import again with --add-tokens. "
		           "That gives each sendsms-user a token with its name and password.");
	for (size_t i = 0; i < old->count; i++)
		explain_the_rest(&old->sections[i]);
}
