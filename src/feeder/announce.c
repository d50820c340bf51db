#include "feeder/announce.h"

#include "base/json.h"
#include "feeder/rules.h"
#include "journal/notices.h"
#include "journal/times.h"

#include <string.h>

/* Takes `fields`. */
static json_t *event_of(const struct task_env *env, const struct inbound *inbound, const char *type,
                        const char *key, json_t *fields)
{
	json_object_set_new(fields, "modem", json_word(inbound->modem));
	json_object_set_new(fields, "received_at",
	                    json_stamp(journal_wall(env->journal, inbound->received_at)));
	return json_pack("{so ss ss so}", "id",
	                 json_sprintf("%016llx", (unsigned long long)inbound->mark), "type", type,
	                 "database", env->settings->name, key, fields);
}

void announce_call(struct task_env *env, const struct inbound *inbound, const char *shown_caller)
{
	json_t *fields = json_pack("{so}", "caller", json_word(shown_caller));

	journal_post(env->journal, env->config, event_of(env, inbound, "call", "call", fields));
}

static json_t *detail_of(const struct inbound *inbound, const struct inbox_message *message)
{
	static const char *const codings[] = {
		[SMS_GSM7] = "gsm7", [SMS_BINARY] = "binary", [SMS_UCS2] = "ucs2"
	};
	json_t *ids = inbound->inbox_ids ? json_loads(inbound->inbox_ids, 0, NULL) : NULL;
	json_t *pdus = json_array();

	for (size_t i = 0; i < inbound->total; i++) {
		char hex[2 * PDU_MAX_OCTETS + 1];

		pdu_to_hex(&inbound->parts[i], hex);
		json_array_append_new(pdus, json_string(hex));
	}
	return json_pack("{so si ss so so}", "centre", json_word(message->centre), "class",
	                 message->class, "coding", codings[message->content.coding], "pdus", pdus,
	                 "inbox_ids", ids ? ids : json_array());
}

static json_t *received_event(const struct task_env *env, const struct inbound *inbound,
                              const struct inbox_message *message, const char *sender)
{
	struct buffer data = { 0 };

	buffer_add_hex(&data, message->content.data.bytes, message->content.data.length);

	json_t *event = event_of(
		env, inbound, "received", "message",
		json_pack("{so ss so si sb so}", "sender", json_content(sender, strlen(sender)),
	                  "body", buffer_text(&message->content.text), "data",
	                  json_word(buffer_text(&data)), "parts", message->parts, "complete",
	                  message->complete, "sent_at", json_stamp(message->sent_at)));
	json_object_set_new(event, "detail", detail_of(inbound, message));
	buffer_free(&data);
	return event;
}

/* Each subscriber gets a message once, however many rules call it. */
struct posting {
	struct journal *journal;
	const struct subscriptions *all;
	bool *told;
};

static void post(const struct posting *posting, const struct subscription *to, const json_t *event)
{
	if (!to || posting->told[to - posting->all->items])
		return;
	posting->told[to - posting->all->items] = true;
	journal_post_to(posting->journal, to, event);
}

static void post_for_rule(const struct posting *posting, const struct rule_config *rule,
                          const json_t *event)
{
	const struct subscriptions *all = posting->all;

	post(posting, subscriptions_find(all, "rule", rule->name), event);
	post(posting, subscriptions_find(all, "mail", rule->name), event);
	for (size_t i = 0; i < rule->webhook.count; i++)
		post(posting, subscriptions_find(all, "webhook", rule->webhook.items[i]), event);
	for (size_t i = 0; i < rule->hook.count; i++)
		post(posting, subscriptions_find(all, "hook", rule->hook.items[i]), event);
}

/* A subscriber that is kept to one database hears of no other, whatever a rule says. */
static bool *kept_out(const struct subscriptions *all, const char *database)
{
	bool *out = memory_new(all->count, sizeof *out);

	for (size_t i = 0; i < all->count; i++)
		out[i] = all->items[i].database && !text_alike(all->items[i].database, database);
	return out;
}

void announce_received(struct task_env *env, const struct subscriptions *all,
                       const struct inbound *inbound, const struct inbox_message *message,
                       const char *shown_sender)
{
	const char *database = env->settings->name;
	struct posting posting = { env->journal, all, kept_out(all, database) };
	struct rule_walk walk = { env->config, database, message, 0 };
	json_t *event = received_event(env, inbound, message, shown_sender);
	json_t *found = json_object();
	bool dropped = false;

	for (const struct rule_config *rule = NULL; (rule = rules_next(&walk, found));) {
		json_object_update_missing(found, event);
		post_for_rule(&posting, rule, found);
		rules_count_match(rule);
		dropped = rule->drop;
		if (dropped)
			log_info("rule %s: dropped a message from modem %s", rule->name,
			         inbound->modem);
	}
	for (size_t i = 0; !dropped && i < all->count; i++)
		if (!all->items[i].spool &&
		    subscription_wants(&all->items[i], "received", database))
			post(&posting, &all->items[i], event);
	json_decref(found);
	json_decref(event);
	free(posting.told);
}
