/* The rules that span several settings. */
#include "base/net.h"
#include "base/text.h"
#include "config/derive.h"
#include "config/draft.h"
#include "config/duration.h"
#include "config/references.h"
#include "config/sections/event_relations.h"

#include <string.h>

static bool (*check_url)(const char *url, struct fault *why);

void config_check_urls_with(bool (*check)(const char *url, struct fault *why))
{
	check_url = check;
}

static bool relate_timeouts(struct draft *draft, struct fault *why)
{
	const struct config *config = draft->config;

	if (config->service.node_timeout > config->sending.look_ahead)
		return true;
	if (!draft_blame(draft, &config->service, "node_timeout"))
		draft_blame(draft, &config->sending, "look_ahead");
	return fault_set(why,
	                 "node_timeout (%s) must be longer than look_ahead (%s); raise it under "
	                 "[service], or lower look_ahead under [sending]",
	                 duration_format(config->service.node_timeout).text,
	                 duration_format(config->sending.look_ahead).text);
}

static bool means_unsent(const struct database_config *database, const char *value)
{
	const struct text_list *queued = &database->tables.status_queued;

	return queued->count ? text_list_has(queued, value)
	                     : database->layout == LAYOUT_SMSSERVER && text_alike(value, "U");
}

static bool relate_status_values(struct draft *draft, const struct database_config *database,
                                 struct fault *why)
{
	static const char *const needed[] = { "status_queued", "status_sending", "status_sent",
		                              "status_failed" };
	const struct table_names *names = &database->tables;
	bool any = names->status_queued.count;

	for (size_t i = 0; i < COUNT_OF(names->statuses); i++) {
		any |= names->statuses[i] != NULL;
		if (means_unsent(database, names->statuses[i]))
			return draft_refuse(
				draft, database, "status_queued", why,
				"%s means unsent, so a row given that value would go out again; "
				"choose another for that status",
				names->statuses[i]);
	}
	for (size_t i = 0; any && database->layout == LAYOUT_CUSTOM && i < COUNT_OF(needed); i++)
		if (!draft_blame(draft, database, needed[i]))
			return fault_set(
				why, "[database %s] names some status values, so it needs %s too",
				database->name, needed[i]);
	return true;
}

static bool layout_takes(enum layout_kind layout, const char *setting)
{
	bool is_column = strstr(setting, "_column");

	return layout == LAYOUT_CUSTOM || (layout == LAYOUT_SMSSERVER && !is_column);
}

static bool relate_layout(struct draft *draft, const struct database_config *database,
                          struct fault *why)
{
	static const char *const needed[] = {
		"table",         "key_column",          "recipient_column", "body_column",
		"status_column", "inbox_sender_column", "inbox_body_column"
	};
	size_t needed_count = COUNT_OF(needed) - (database->tables.inbox_table ? 0 : 2);
	size_t names_at = offsetof(struct database_config, tables);

	for (const struct setting *each = sections[SECTION_DATABASE].settings; each->name; each++)
		if (each->offset - names_at < sizeof database->tables &&
		    !layout_takes(database->layout, each->name) &&
		    draft_blame(draft, database, each->name))
			return fault_set(
				why, "%s is for layout = custom; add that line, or remove this one",
				each->name);
	for (size_t i = 0; database->layout == LAYOUT_CUSTOM && i < needed_count; i++)
		if (!draft_blame(draft, database, needed[i]))
			return fault_set(why, "[database %s] has layout = custom, so it needs %s",
			                 database->name, needed[i]);
	if (database->layout != LAYOUT_NATIVE && (database->delete_after || database->blank_after))
		return draft_refuse(
			draft, database, database->delete_after ? "delete_after" : "blank_after",
			why, "old rows are removed only on the native layout; remove this line");
	if (database->national_senders && !draft->config->sending.country_code)
		return draft_refuse(draft, database, "national_senders", why,
		                    "national_senders needs country_code under [sending]");
	return relate_status_values(draft, database, why);
}

static bool relate_database(struct draft *draft, const struct database_config *database,
                            struct fault *why)
{
	if (!database->url)
		return draft_refuse(
			draft, database, "url", why,
			"[database %s] needs a url, such as postgresql://user@host/name",
			database->name);
	if (check_url && !check_url(database->url, why))
		return draft_refuse(draft, database, "url", why, "url: %s", why->text);
	if (database->min_idle > database->max_connections)
		return draft_refuse(draft, database, "min_idle", why,
		                    "min_idle is more than max_connections (%d); lower it",
		                    database->max_connections);
	if (database->selector == SELECT_NAMED && !database->host_name)
		return draft_refuse(draft, database, "selector", why,
		                    "selector = name needs host_name");
	if (database->selector != SELECT_NAMED && database->host_name)
		return draft_refuse(
			draft, database, "host_name", why,
			"host_name is for selector = name; the host to connect to goes in url");
	if (database->hosts_file && database->zookeeper)
		return draft_refuse(draft, database, "zookeeper", why,
		                    "the hosts come from hosts_file or from zookeeper; remove one");
	return relate_layout(draft, database, why);
}

static bool relate_port(struct draft *draft, const struct modem_config *modem, struct fault *why)
{
	if (!modem->device && !modem->imei)
		return draft_refuse(
			draft, modem, "device", why,
			"[modem %s] needs a device or an imei; 'smsbridge scan' lists both",
			modem->name);
	if (modem->device && modem->search.count)
		return draft_refuse(
			draft, modem, "search", why,
			"search is for a modem found by imei alone; remove it or device");

	const char *key = modem->imei ? "imei" : "device";
	for (const struct modem_config *other = draft->config->modems; other < modem; other++)
		if (text_equal(other->imei, modem->imei) &&
		    (modem->imei || text_equal(other->device, modem->device)))
			return draft_refuse(draft, modem, key, why,
			                    "[modem %s] has the same %s; give each modem its own",
			                    other->name, key);
	return true;
}

static bool relate_credit(struct draft *draft, const struct modem_config *modem, struct fault *why)
{
	const char *missing = credit_missing_setting(&modem->credit);

	return !missing ||
	       draft_refuse(draft, modem, missing, why,
	                    "[modem %s] needs %s too, to check its credit", modem->name, missing);
}

/* `values` is the struct of a [modem] or an [smpp] section. */
static bool relate_inbox(struct draft *draft, const void *values, char **inbox, struct fault *why)
{
	const struct config *config = draft->config;
	const struct section *section = draft_block(draft, values)->section;

	if (!*inbox && config->database_count == 1)
		*inbox = text_new(config->databases[0].name);
	if (!*inbox)
		return draft_refuse(
			draft, values, "inbox", why,
			"there are several databases, so [%s %s] must say which gets its "
			"incoming messages, as in inbox = %s",
			section->name, section_label(section, values), config->databases[0].name);
	return refer(draft, values, "inbox", SECTION_DATABASE, *inbox, why);
}

static bool relate_link(struct draft *draft, struct smpp_config *link, struct fault *why)
{
	draft->line = draft_block(draft, link)->line;
	if (config_modem(draft->config, link->name))
		return fault_set(
			why, "a modem is named %s too, and a route could mean either; rename one",
			link->name);
	if (draft->config->modem_count == CONFIG_MAX_MODEMS)
		return fault_set(why, "there can be at most %d modems and links together",
		                 CONFIG_MAX_MODEMS);
	if (!smpp_relate(draft, link, why) || !relate_inbox(draft, link, &link->inbox, why))
		return false;
	derive_link(draft->config, link);
	return true;
}

static bool resolve_member(const struct config *config, char *name, struct fault *why)
{
	const struct modem_config *modem = config_modem(config, name);
	bool is_link = modem ? modem->smpp != NULL
	                     : config->smpp_count && config->smpp_count == config->modem_count;

	return reference_resolve(config, is_link ? SECTION_SMPP : SECTION_MODEM, name, why);
}

static bool relate_members(struct draft *draft, const struct group_config *group, struct fault *why)
{
	const struct text_list *modems = &group->modems;

	if (!modems->count)
		return draft_refuse(draft, group, "modems", why,
		                    "[group %s] needs its modems, as in modems = first, second",
		                    group->name);
	for (size_t i = 0; i < modems->count; i++) {
		if (!resolve_member(draft->config, modems->items[i], why))
			return draft_refuse(draft, group, "modems", why, "modems: %s", why->text);
		for (size_t j = 0; j < i; j++)
			if (text_equal(modems->items[j], modems->items[i]))
				return draft_refuse(draft, group, "modems", why,
				                    "modems: %s is listed twice", modems->items[i]);
	}
	return true;
}

static bool relate_group(struct draft *draft, const struct group_config *group, struct fault *why)
{
	if (config_modem(draft->config, group->name)) {
		draft->line = draft_block(draft, group)->line;
		return fault_set(why,
		                 "a modem is named %s too, and a route could mean either; "
		                 "rename one",
		                 group->name);
	}
	if (group->backup &&
	    !(config_modem(draft->config, group->backup)
	              ? resolve_member(draft->config, group->backup, why)
	              : reference_resolve(draft->config, SECTION_GROUP, group->backup, why)))
		return draft_refuse(draft, group, "backup", why, "backup: %s", why->text);
	return relate_members(draft, group, why);
}

static bool relate_backups(struct draft *draft, const struct group_config *group, struct fault *why)
{
	const struct group_config *next = group;

	for (size_t steps = 0; next && next->backup && steps < draft->config->group_count;
	     steps++) {
		if (text_equal(next->backup, group->name))
			return draft_refuse(draft, next, "backup", why,
			                    "backup leads in a circle back to %s; remove this line",
			                    group->name);
		next = config_group(draft->config, next->backup);
	}
	return true;
}

static bool relate_access(struct draft *draft, struct database_config *database, struct fault *why)
{
	const struct config *config = draft->config;

	for (size_t i = 0; i < database->modems.count; i++) {
		char *name = database->modems.items[i];

		if (!(config_group(config, name)
		              ? reference_resolve(config, SECTION_GROUP, name, why)
		              : resolve_member(config, name, why)))
			return draft_refuse(draft, database, "modems", why, "modems: %s",
			                    why->text);
	}
	derive_access(config, database);
	derive_phone_ids(config, database);
	return true;
}

static bool relate_phone_id(struct draft *draft, const void *values, const char *id,
                            struct fault *why)
{
	const struct config *config = draft->config;
	int users = 0;

	for (size_t i = 0; id && i < config->modem_count; i++)
		users += text_alike(config->modems[i].phone_id, id);
	for (size_t i = 0; id && i < config->group_count; i++)
		users += text_alike(config->groups[i].phone_id, id);
	return users < 2 ||
	       draft_refuse(draft, values, "phone_id", why,
	                    "another section has the same phone_id; put the modems in a "
	                    "[group], and give that the phone_id");
}

static bool relate_http(struct draft *draft, const struct http_config *http, struct fault *why)
{
	struct net_address address;

	if (!http->certificate != !http->key)
		return draft_refuse(draft, http, http->key ? "key" : "certificate", why,
		                    "TLS needs both certificate and key");
	if (!http->listen || http->certificate || http->allow_plain ||
	    (net_parse_address(http->listen, -1, &address, why) && net_is_loopback(address.host)))
		return true;
	return draft_refuse(
		draft, http, "listen", why,
		"listen: beyond loopback, passwords and texts would cross the network readably; "
		"set certificate and key, or allow_plain = yes");
}

bool draft_relate(struct draft *draft, struct fault *why)
{
	struct config *config = draft->config;
	bool valid = relate_timeouts(draft, why) && relate_http(draft, &config->http, why) &&
	             relate_sendsms(draft, why);

	for (size_t i = 0; valid && i < config->database_count; i++)
		valid = relate_database(draft, &config->databases[i], why);
	for (size_t i = 0; valid && i < config->modem_count; i++)
		valid = relate_port(draft, &config->modems[i], why) &&
		        relate_inbox(draft, &config->modems[i], &config->modems[i].inbox, why) &&
		        relate_credit(draft, &config->modems[i], why) &&
		        relate_phone_id(draft, &config->modems[i], config->modems[i].phone_id, why);
	for (size_t i = 0; valid && i < config->smpp_count; i++)
		valid = relate_link(draft, &config->smpps[i], why) &&
		        relate_phone_id(draft, &config->smpps[i], config->smpps[i].phone_id, why);
	for (size_t i = 0; valid && i < config->group_count; i++)
		valid = relate_group(draft, &config->groups[i], why) &&
		        relate_phone_id(draft, &config->groups[i], config->groups[i].phone_id, why);
	for (size_t i = 0; valid && i < config->group_count; i++)
		valid = relate_backups(draft, &config->groups[i], why);
	for (size_t i = 0; valid && i < config->database_count; i++)
		valid = relate_access(draft, &config->databases[i], why);
	valid = valid && relate_events(draft, why);
	return valid && relate_spools(draft, why);
}
