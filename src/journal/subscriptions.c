#include "journal/subscriptions.h"

#include "base/text.h"

#include <stdio.h>

static unsigned type_named(const char *name)
{
	static const char *const names[] = { "status", "received", "call", "trouble" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (text_equal(names[i], name))
			return 1U << i;
	return 0;
}

static unsigned types_named(const struct text_list *names)
{
	unsigned types = 0;

	for (size_t i = 0; i < names->count; i++)
		types |= type_named(names->items[i]);
	return types;
}

/* Either may be NULL. */
static uint64_t address_of(const char *text, const struct text_list *more)
{
	struct buffer all = { 0 };

	buffer_add_text(&all, text ? text : "");
	for (size_t i = 0; more && i < more->count; i++)
		buffer_format(&all, "\n%s", more->items[i]);

	uint64_t hash = text_hash(buffer_text(&all), all.length);
	buffer_free(&all);
	return hash;
}

static void add(struct subscriptions *all, struct subscription subscription)
{
	snprintf(subscription.key, sizeof subscription.key, "%s %s", subscription.kind,
	         subscription.name);
	all->items = memory_grow(all->items, all->count, &all->capacity, sizeof *all->items);
	all->items[all->count++] = subscription;
}

/* What a rule calls gets no other messages unless it asks for them. */
static void add_webhook(struct subscriptions *all, const struct config *config,
                        const struct webhook_config *webhook)
{
	unsigned usual = rules_call_webhook(config, webhook->name)
	                         ? 0
	                         : EVENT_STATUS | EVENT_RECEIVED | EVENT_TROUBLE;

	add(all, (struct subscription){
			 "webhook", webhook->name, .address = address_of(webhook->url, NULL),
			 .types = webhook->events.count ? types_named(&webhook->events) : usual,
			 .database = webhook->database,
			 .batch = webhook_has_template(webhook) ? 1 : EVENT_BATCH });
}

static void add_hook(struct subscriptions *all, const struct hook_config *hook)
{
	add(all, (struct subscription){
			 "hook", hook->name, .address = address_of(hook->command, &hook->argument),
			 .types = types_named(&hook->events) | (hook->reports ? EVENT_STATUS : 0),
			 .database = hook->database, .spool = hook->spool, .detailed = true,
			 .batch = 1 });
}

/* Two, so that a mail server that is down holds up no reply. */
static void add_rule(struct subscriptions *all, const struct rule_config *rule)
{
	if (rule->reply || rule->forward.count)
		add(all, (struct subscription){ "rule", rule->name,
		                                .address = address_of(rule->reply, &rule->forward),
		                                .batch = 1 });
	if (rule->email.count)
		add(all, (struct subscription){ "mail", rule->name,
		                                .address = address_of(rule->text, &rule->email),
		                                .batch = 1 });
}

static void add_spool(struct subscriptions *all, const struct spool_config *spool)
{
	add(all,
	    (struct subscription){
		    "spool", spool->name,
		    .address =
			    address_of(spool->outgoing ? spool->outgoing : spool->incoming, NULL),
		    .types = (spool->outgoing ? EVENT_STATUS : 0) |
	                     (spool->incoming ? EVENT_RECEIVED : 0),
		    .database = spool->database, .detailed = true, .batch = SPOOL_EVENT_BATCH });
}

/* One for each, so that an application that is down holds up no other's reports. */
static void add_dlr(struct subscriptions *all, const char *url)
{
	if (!subscriptions_find(all, "dlr", url))
		add(all,
		    (struct subscription){ "dlr", url, .address = address_of(url, NULL),
		                           .types = EVENT_STATUS, .detailed = true, .batch = 20 });
}

struct subscriptions subscriptions_of(const struct config *config)
{
	struct subscriptions all = { 0 };

	for (size_t i = 0; i < config->webhook_count; i++)
		add_webhook(&all, config, &config->webhooks[i]);
	for (size_t i = 0; i < config->hook_count; i++)
		add_hook(&all, &config->hooks[i]);
	for (size_t i = 0; i < config->rule_count; i++)
		add_rule(&all, &config->rules[i]);
	for (size_t i = 0; i < config->sendsms.dlr_urls.count; i++)
		add_dlr(&all, config->sendsms.dlr_urls.items[i]);
	for (size_t i = 0; i < config->spool_count; i++)
		add_spool(&all, &config->spools[i]);
	return all;
}

const struct subscription *subscriptions_find(const struct subscriptions *all, const char *kind,
                                              const char *name)
{
	for (size_t i = 0; i < all->count; i++)
		if (text_equal(all->items[i].kind, kind) && text_alike(all->items[i].name, name))
			return &all->items[i];
	return NULL;
}

bool subscription_wants(const struct subscription *subscription, const char *type,
                        const char *database)
{
	return (subscription->types & type_named(type)) &&
	       (!subscription->database || text_alike(subscription->database, database));
}

bool event_is_heard(const struct config *config, const char *type, const char *database)
{
	struct subscriptions all = subscriptions_of(config);
	bool heard = false;

	for (size_t i = 0; i < all.count; i++)
		heard |= subscription_wants(&all.items[i], type, database);
	free(all.items);
	return heard;
}
