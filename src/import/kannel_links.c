/* Kannel's smsc groups become modems and SMPP links, and the groups that lead to them. */
#include "base/text.h"
#include "base/url_escape.h"
#include "import/import.h"

#include <string.h>

/* A link without a speed of its own has that of its type. */
static struct old_setting *take_speed(struct old_config *old, struct old_section *smsc)
{
	struct old_setting *speed = kannel_take_number(smsc, "speed");
	const char *type = old_peek(smsc, "modemtype");

	for (size_t i = 0; type && !speed && i < old->count; i++)
		if (text_alike(old->sections[i].name, "modems") &&
		    text_alike(old_peek(&old->sections[i], "id"), type))
			speed = kannel_take_number(&old->sections[i], "speed");
	return speed;
}

static void set_modem(struct old_config *old, struct old_section *smsc, struct new_section *modem)
{
	struct old_setting *device = old_take(smsc, "device");
	struct buffer address = { 0 };

	if (device && text_alike(device->value, "rawtcp") && old_has(smsc, "host") &&
	    old_has(smsc, "port")) {
		kannel_add_address(&address, old_text(smsc, "host"), old_text(smsc, "port"));
		new_set(modem, "device", device, "tcp://%s", address.bytes);
	} else if (device && text_alike(device->value, "telnet")) {
		old_lose(device, "only a raw TCP connection is supported");
	} else {
		new_copy(modem, "device", device);
	}
	buffer_free(&address);
	new_copy(modem, "baud", take_speed(old, smsc));
	new_copy(modem, "pin", old_take(smsc, "pin"));
	new_copy(modem, "smsc", old_take(smsc, "sms-center"));
	new_copy(modem, "number", old_take(smsc, "my-number"));
	old_lose_all(smsc, "validityperiod", "use max_age in [sending]");
	old_not_needed(smsc, "modemtype keepalive sim-buffering max-error-count");
}

static bool only_receives(const struct old_section *group)
{
	const char *port = old_peek(group, "port");

	return text_alike(group->name, "smsc") && text_alike(old_peek(group, "smsc"), "smpp") &&
	       (!port || text_equal(port, "0"));
}

/* The two directions of one account are often written as two links. */
static struct old_setting *take_receive_port(struct old_config *old, struct old_section *smsc)
{
	static const char *const account[] = { "host", "smsc-username", "smsc-password" };
	struct old_setting *port = kannel_take_number(smsc, "receive-port");

	for (struct old_section *other = old->sections; !port && other < old->sections + old->count;
	     other++) {
		bool same = only_receives(other);

		for (size_t i = 0; same && i < COUNT_OF(account); i++)
			same = text_equal(old_peek(other, account[i]), old_peek(smsc, account[i]));
		if (!same || !(port = kannel_take_number(other, "receive-port")))
			continue;
		/* What it shares with this link is carried over with it. */
		for (size_t i = 0; i < other->count; i++)
			if (text_equal(other->settings[i].value,
			               old_peek(smsc, other->settings[i].name)))
				other->settings[i].fate = FATE_CARRIED;
		old_not_needed(other, "port transceiver-mode log-*");
	}
	return port;
}

static void set_binding(struct old_config *old, struct old_section *smsc, struct new_section *link)
{
	struct old_setting *port = kannel_take_number(smsc, "port");
	struct old_setting *host = old_take(smsc, "host");
	const char *user = old_text(smsc, "smsc-username");
	struct buffer url = { 0 };

	if (!port || !host)
		return;
	buffer_add_text(&url, old_is_true(old_take(smsc, "use-ssl")) ? "smpps://" : "smpp://");
	url_add_encoded(&url, user ? user : "");
	buffer_add_text(&url, "@");
	kannel_add_address(&url, host->value, port->value);
	new_set(link, "url", host, "%s", url.bytes);
	buffer_free(&url);
	if (old_is_true(old_take(smsc, "transceiver-mode"))) {
		old_not_needed(smsc, "receive-port");
		return;
	}

	struct old_setting *receiving = take_receive_port(old, smsc);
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
	struct old_setting *validity = old_take(smsc, "validityperiod");
	double rate = throughput ? strtod(throughput->value, NULL) : 0;

	for (size_t i = 0; i < COUNT_OF(seconds); i++) {
		struct old_setting *setting = old_take(smsc, seconds[i][0]);

		if (setting)
			new_set(link, seconds[i][1], setting, "%ss", setting->value);
	}
	if (validity)
		new_set(link, "max_validity", validity, "%dm",
		        (int)least(strtol(validity->value, NULL, 10), 30 * DAY / MINUTE));
	if (ids)
		new_set(link, "receipt_ids", ids, "%s", id_bases[strtoul(ids->value, NULL, 0) & 3]);
	if (rate >= 1 && rate < INT32_MAX)
		new_set(link, "rate", throughput, "%d", (int)rate);
	else if (rate > 0 && rate < 1)
		new_set(link, "limit_per_minute", throughput, "%d",
		        (int)greatest((int)(rate * 60), 1));
}

/* Kannel heeds a TON only with its NPI. Like us, it lets a name or a '+' overrule them. */
static void set_numbering(struct old_section *smsc, struct new_section *link)
{
	bool forced = old_is_false(old_take(smsc, "source-addr-autodetect"));

	/* Our TON 0 holds for names too. */
	if (old_has(smsc, "source-addr-ton") && old_has(smsc, "source-addr-npi") &&
	    (forced || !text_equal(old_peek(smsc, "source-addr-ton"), "0"))) {
		new_copy(link, "sender_ton", old_take(smsc, "source-addr-ton"));
		new_copy(link, "sender_npi", old_take(smsc, "source-addr-npi"));
	}
	if (old_has(smsc, "dest-addr-ton") && old_has(smsc, "dest-addr-npi")) {
		new_copy(link, "recipient_ton", old_take(smsc, "dest-addr-ton"));
		new_copy(link, "recipient_npi", old_take(smsc, "dest-addr-npi"));
	}
	old_not_needed(smsc, "source-addr-ton source-addr-npi dest-addr-ton dest-addr-npi");
}

static void set_link(struct old_config *old, struct old_section *smsc, struct new_section *link)
{
	static const char *const same[][2] = {
		{ "smsc-password", "password" },        { "system-type", "system_type" },
		{ "service-type", "service_type" },     { "address-range", "address_range" },
		{ "max-pending-submits", "in_flight" },
	};
	struct old_setting *charset = old_take(smsc, "alt-charset");
	struct old_setting *version = old_take(smsc, "interface-version");

	set_binding(old, smsc, link);
	for (size_t i = 0; i < COUNT_OF(same); i++)
		new_copy(link, same[i][1], old_take(smsc, same[i][0]));
	new_copy(link, "sender", old_take(old_section(old, "smsbox"), "global-sender"));
	set_numbering(smsc, link);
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
	old_not_needed(smsc, "connection-timeout");
}

/* Beside denied-prefix, allowed-prefix only makes exceptions. */
static struct old_setting *take_allowed_prefixes(struct old_section *smsc)
{
	return old_has(smsc, "denied-prefix") ? NULL : old_take(smsc, "allowed-prefix");
}

/* Both lists send their prefixes here. True if no others may come. */
static bool add_prefix_group(struct old_section *smsc, const struct new_section *channel,
                             struct new_config *made)
{
	struct old_setting *allowed = take_allowed_prefixes(smsc);
	struct old_setting *origin = allowed ? allowed : old_take(smsc, "preferred-prefix");

	if (!origin)
		return false;

	char *name = text_format("%s-prefixes", new_name(channel));
	struct new_section *group = new_named(made, "group", name);

	new_set(group, "modems", origin, "%s", new_name(channel));
	kannel_append_prefixes(group, "prefixes", origin, "");
	free(name);
	return allowed;
}

static const char *kind_of(const struct old_section *group)
{
	const char *type = text_alike(group->name, "smsc") ? old_peek(group, "smsc") : NULL;

	if (text_alike(type, "smpp"))
		return only_receives(group) ? NULL : "smpp";
	return text_alike(type, "at") || text_alike(type, "at2") ? "modem" : NULL;
}

static bool lists(const char *list, const char *id)
{
	struct text_list ids = old_split(list, ";");
	bool found = false;

	for (size_t i = 0; i < ids.count; i++)
		found |= text_alike(ids.items[i], id);
	old_list_free(&ids);
	return found;
}

/* Whether messages for that smsc, or with NULL for none, are meant for this link. */
static bool is_meant_for(const struct old_section *smsc, const char *id)
{
	if (!id)
		return !old_has(smsc, "allowed-smsc-id");
	return text_alike(old_peek(smsc, "smsc-id"), id) ||
	       lists(old_peek(smsc, "allowed-smsc-id"), id) ||
	       lists(old_peek(smsc, "preferred-smsc-id"), id);
}

static const char *smsc_setting_of(const struct old_section *user)
{
	return old_has(user, "forced-smsc") ? "forced-smsc" : "default-smsc";
}

/* The smsc of each request that names none. NULL unless all users have the same, and a link has it.
 */
static const char *usual_smsc(const struct old_config *old)
{
	const char *usual = NULL;

	for (const struct old_section *user = old->sections; user < old->sections + old->count;
	     user++) {
		const char *id = old_peek(user, smsc_setting_of(user));

		if (!text_alike(user->name, "sendsms-user"))
			continue;
		if (!id || (usual && !text_alike(usual, id)))
			return NULL;
		usual = id;
	}
	for (size_t i = 0; usual && i < old->count; i++)
		if (kind_of(&old->sections[i]) && is_meant_for(&old->sections[i], usual))
			return usual;
	return NULL;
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

static void add_channel(struct old_config *old, struct old_section *smsc, const char *usual,
                        struct new_section **groups, struct new_config *made)
{
	const char *kind = kind_of(smsc);
	struct old_setting *id = old_take(smsc, "smsc-id");
	const char *name = id ? id->value : NULL;
	struct new_section *group =
		shares_id(old, smsc, name) ? group_for(old, name, groups, made) : NULL;
	struct new_section *channel = new_named(made, kind, name);
	struct old_setting *only = old_take(smsc, "allowed-smsc-id");

	old_take(smsc, "smsc");
	if (group)
		new_append(group, "modems", id, new_name(channel));
	if (id && !text_equal(name, new_name(group ? group : channel)))
		old_lose(id, "it is now called %s", new_name(group ? group : channel));
	if (text_equal(kind, "smpp"))
		set_link(old, smsc, channel);
	else
		set_modem(old, smsc, channel);
	/* Kannel finds a receipt's message by the smsc-id, on whichever link it comes. */
	if (group && text_equal(kind, "smpp"))
		new_set(channel, "account", id, "%s", new_name(group));
	if (add_prefix_group(smsc, channel, made) || !is_meant_for(smsc, usual))
		new_set(channel, "reserved", NULL, "yes");
	if (only && !text_alike(only->value, name))
		old_lose(only, "only its own name leads to it; add a [group] for each other");
	old_mark_restrictions(smsc, "allowed-prefix* denied-prefix*");
	old_lose_all(smsc, "denied-* preferred-* allowed-*",
	             "routes are chosen by [group] and prefixes");
}

/* A reserved link sends whatever names it. So numbers that no link took are refused for all. */
static void limit_recipients(struct old_config *old, struct new_config *made)
{
	size_t limited = 0;
	size_t open = 0;

	for (size_t i = 0; i < old->count; i++) {
		if (!kind_of(&old->sections[i]))
			continue;
		if (take_allowed_prefixes(&old->sections[i]))
			limited++;
		else
			open++;
	}
	if (limited && open)
		new_advise(made, "A request that names a link is sent there, whatever its "
		                 "allowed-prefix was.");
	for (size_t i = 0; !open && i < old->count; i++)
		if (kind_of(&old->sections[i]))
			kannel_append_prefixes(new_single(made, "sending"), "allowed_prefixes",
			                       take_allowed_prefixes(&old->sections[i]), "");
}

static void leave_out_link(struct old_section *smsc)
{
	old_lose_all(smsc, "smsc",
	             only_receives(smsc) ? "a link that only receives is not supported"
	                                 : "only the types at and smpp are supported");
	old_lose_all(smsc, "*", "its link is left out");
}

size_t import_kannel_links(struct old_config *old, struct new_config *made)
{
	struct new_section **groups =
		(struct new_section **)memory_new(old->count, sizeof(struct new_section *));
	struct old_section *end = old->sections + old->count;
	const char *usual = usual_smsc(old);
	size_t count = 0;
	size_t usual_count = 0;

	for (struct old_section *group = old->sections; group < end; group++) {
		if (!kind_of(group))
			continue;
		add_channel(old, group, usual, groups, made);
		count++;
		usual_count += is_meant_for(group, usual);
	}
	free((void *)groups);
	limit_recipients(old, made);
	for (struct old_section *group = old->sections; group < end; group++) {
		if (text_alike(group->name, "smsc") && !kind_of(group))
			leave_out_link(group);
		/* A request can name any link, so forced-smsc holds only if there is no other. */
		if (usual && text_alike(group->name, "sendsms-user")) {
			old_take(group, "default-smsc");
			if (usual_count == count)
				old_take(group, "forced-smsc");
		}
	}
	if (count && !usual_count)
		new_advise(made, "Every link is reserved, so each request must name its smsc.");
	return count;
}
