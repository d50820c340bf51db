#include "config/sections/event_relations.h"

#include "base/text.h"
#include "base/text_template.h"
#include "config/derive.h"
#include "config/references.h"

#include <string.h>

/* Otherwise it would get every message once its last rule is removed. */
static bool require_events(struct draft *draft, const void *values, const char *kind,
                           const char *name, bool has_a_use, struct fault *why)
{
	return has_a_use ||
	       draft_refuse(draft, values, "events", why,
	                    "[%s %s] needs its events, or a rule that calls it", kind, name);
}

/* Outside a string, no escaping would keep a message from becoming JSON of its own. */
static bool relate_body(struct draft *draft, const struct webhook_config *webhook,
                        struct fault *why)
{
	if (!webhook->body)
		return true;
	if (webhook->method == WEBHOOK_GET)
		return draft_refuse(draft, webhook, "body", why,
		                    "body: a GET has none; put the fields into the url");
	if (text_template_place(webhook->content_type) == TEMPLATE_JSON &&
	    !text_template_is_json(webhook->body))
		return draft_refuse(draft, webhook, "body", why,
		                    "body: this is no JSON; put each field between quotes, as in "
		                    "{\"text\": \"{{body}}\"}, or set another content_type");
	return true;
}

static bool relate_webhook(struct draft *draft, const struct webhook_config *webhook,
                           struct fault *why)
{
	enum {
		SHORTEST_SECRET = 16
	};

	if (!webhook->url)
		return draft_refuse(draft, webhook, "url", why, "[webhook %s] needs its url",
		                    webhook->name);
	if (webhook->secret ? strlen(webhook->secret) < SHORTEST_SECRET
	                    : !webhook_has_template(webhook) && !webhook->header.count)
		return draft_refuse(
			draft, webhook, "secret", why,
			"[webhook %s] needs a secret of at least %d characters, to sign with",
			webhook->name, SHORTEST_SECRET);
	return relate_body(draft, webhook, why) &&
	       require_events(draft, webhook, "webhook", webhook->name,
	                      webhook->events.count || !webhook_has_template(webhook) ||
	                              rules_call_webhook(draft->config, webhook->name),
	                      why) &&
	       refer(draft, webhook, "database", SECTION_DATABASE, webhook->database, why);
}

static bool relate_hook(struct draft *draft, const struct hook_config *hook, struct fault *why)
{
	bool hears_statuses = text_list_has(&hook->events, "status");

	if (!hook->command)
		return draft_refuse(draft, hook, "command", why, "[hook %s] needs its command",
		                    hook->name);
	if (hook->statuses.count && !hears_statuses)
		return draft_refuse(draft, hook, "statuses", why,
		                    "statuses: also write events = status");
	if (hook->reports && hears_statuses)
		return draft_refuse(draft, hook, "reports", why,
		                    "reports: events = status includes them");
	if (hook->spool && rules_call_hook(draft->config, hook->name))
		return draft_refuse(draft, hook, "spool", why,
		                    "spool: a rule calls this hook, and so it would get no file");
	return refer(draft, hook, "database", SECTION_DATABASE, hook->database, why) &&
	       refer(draft, hook, "spool", SECTION_SPOOL, hook->spool, why) &&
	       require_events(draft, hook, "hook", hook->name,
	                      hook->events.count || hook->reports ||
	                              rules_call_hook(draft->config, hook->name),
	                      why);
}

/* An export that failed must not make a rule drop every message. */
static bool relate_exceptions(struct draft *draft, const struct rule_config *rule,
                              const struct address_filter *filter, const char *setting,
                              struct fault *why)
{
	if (!rule->drop || !filter->except_file.given || filter->except_file.count ||
	    filter->except.count)
		return true;
	return draft_refuse(
		draft, rule, setting, why,
		"%s: the file is empty, so no message would be kept; fill it, or remove the rule",
		setting);
}

static bool relate_called(struct draft *draft, const struct rule_config *rule, const char *kind,
                          const char *name, const char *database, struct fault *why)
{
	return !rule->database || !database || text_alike(rule->database, database) ||
	       draft_refuse(draft, rule, kind, why, "%s: [%s %s] hears only of another database",
	                    kind, kind, name);
}

static bool relate_calls(struct draft *draft, const struct rule_config *rule, struct fault *why)
{
	for (size_t i = 0; i < rule->webhook.count; i++) {
		char *name = rule->webhook.items[i];
		const struct webhook_config *webhook =
			section_find(&sections[SECTION_WEBHOOK], draft->config, name);

		if (!refer(draft, rule, "webhook", SECTION_WEBHOOK, name, why) ||
		    !relate_called(draft, rule, "webhook", name, webhook->database, why))
			return false;
	}
	for (size_t i = 0; i < rule->hook.count; i++) {
		char *name = rule->hook.items[i];
		const struct hook_config *hook =
			section_find(&sections[SECTION_HOOK], draft->config, name);

		if (!refer(draft, rule, "hook", SECTION_HOOK, name, why) ||
		    !relate_called(draft, rule, "hook", name, hook->database, why))
			return false;
	}
	return true;
}

static bool relate_rule(struct draft *draft, const struct rule_config *rule, struct fault *why)
{
	bool valid = refer(draft, rule, "database", SECTION_DATABASE, rule->database, why) &&
	             refer_to_route(draft, rule, "route", rule->route, why) &&
	             relate_exceptions(draft, rule, &rule->senders, "except_senders_file", why) &&
	             relate_exceptions(draft, rule, &rule->centres, "except_centres_file", why);

	for (size_t i = 0; valid && i < rule->modems.count; i++)
		valid = refer_to_route(draft, rule, "modems", rule->modems.items[i], why);
	valid = valid && relate_calls(draft, rule, why);
	if (valid && rule->email.count && !draft->config->mail.url)
		return draft_refuse(draft, rule, "email", why,
		                    "email: add a [mail] section with url and from");
	if (valid && !rule->reply && !rule->forward.count && !rule->email.count &&
	    !rule->webhook.count && !rule->hook.count && !rule->drop && !rule->last)
		return draft_refuse(
			draft, rule, "reply", why,
			"[rule %s] does nothing; give it reply, forward, email, webhook, hook "
			"or drop",
			rule->name);
	return valid;
}

static bool relate_mail(struct draft *draft, const struct mail_config *mail, struct fault *why)
{
	if (mail->url && !mail->from)
		return draft_refuse(draft, mail, "from", why,
		                    "[mail] needs from, the sender's address");
	if (!mail->user != !mail->password)
		return draft_refuse(draft, mail, "user", why,
		                    "[mail] needs both user and password");
	return true;
}

bool relate_events(struct draft *draft, struct fault *why)
{
	const struct config *config = draft->config;
	bool valid = relate_mail(draft, &config->mail, why);

	for (size_t i = 0; valid && i < config->webhook_count; i++)
		valid = relate_webhook(draft, &config->webhooks[i], why);
	for (size_t i = 0; valid && i < config->hook_count; i++)
		valid = relate_hook(draft, &config->hooks[i], why);
	for (size_t i = 0; valid && i < config->rule_count; i++) {
		valid = relate_rule(draft, &config->rules[i], why);
		derive_keywords(&config->rules[i]);
	}
	return valid;
}
