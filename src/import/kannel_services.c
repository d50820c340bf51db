/* Kannel's sms-service groups become rules: the first that fits a message is its only one. */
#include "base/text.h"
#include "import/import.h"

#include <string.h>

static const char *field_for(char escape)
{
	static const struct {
		const char *escapes;
		const char *field;
	} fields[] = { { "k", "{{keyword}}" },  { "rs", "{{rest}}" }, { "ab", "{{body}}" },
		       { "pq", "{{sender}}" },  { "i", "{{modem}}" }, { "I", "{{id}}" },
		       { "tT", "{{sent_at}}" }, { "C", "UTF-8" },     { "%", "%" } };

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (strchr(fields[i].escapes, escape))
			return fields[i].field;
	return NULL;
}

/* Such as the %20 in a URL. Kannel leaves alone what is none of its escapes. */
static bool is_escape(const char *at)
{
	return at[0] == '%' && at[1] && strchr("ksSrabtTpPqQiIdRDAFncmMCuBoOfxvV#%", at[1]);
}

static void set_template(struct new_section *section, const char *name, struct old_setting *origin)
{
	struct buffer text = { 0 };
	struct buffer changed = { 0 };

	for (const char *at = origin->value; *at; at++) {
		if (!is_escape(at)) {
			buffer_add(&text, at, 1);
			continue;
		}

		const char *field = field_for(*++at);
		buffer_add_text(&text, field ? field : "");
		if (!field)
			buffer_format(&changed, "%%%c is left empty; ", *at);
		else if (strchr("tT", *at))
			buffer_format(&changed, "%%%c is as in 2030-12-31T23:59:00.000Z; ", *at);
		else if (*at == 's')
			buffer_add_text(&changed, "%s is all the words after the keyword; ");
	}
	new_set(section, name, origin, "%s", buffer_text(&text));
	if (changed.length)
		old_lose(origin, "%.*s", (int)changed.length - 2, changed.bytes);
	buffer_free(&text);
	buffer_free(&changed);
}

static void add_webhook(struct old_section *service, struct old_setting *url, bool posts,
                        struct new_section *rule, struct new_config *made)
{
	struct new_section *webhook = new_named(made, "webhook", new_name(rule));

	set_template(webhook, "url", url);
	new_set(rule, "webhook", url, "%s", new_name(webhook));
	if (posts) {
		new_set(webhook, "body", url, "{{body}}");
		new_set(webhook, "content_type", url, "text/plain");
	} else {
		new_set(webhook, "method", url, "GET");
	}
	new_set(webhook, "header", url, "X-Kannel-From: {{sender}}");
	new_set(webhook, "header", url, "X-Kannel-SMSC: {{modem}}");
	if (!text_equal(old_text(service, "max-messages"), "0"))
		old_lose(url, "its answer is not sent back as an SMS%s%s", url->reason ? "; " : "",
		         url->reason ? url->reason : "");
}

static void set_list(struct new_section *rule, const char *name, struct old_setting *origin)
{
	struct text_list items = old_split(origin ? origin->value : NULL, ";");

	for (size_t i = 0; i < items.count; i++)
		new_append(rule, name, origin, items.items[i]);
	old_list_free(&items);
}

/* The usual way to give every message to an application. */
static bool fits_any_keyword(const struct old_section *service)
{
	const char *pattern = old_peek(service, "keyword-regex");

	return pattern && names_include(".* ^.* ^.*$ (.*) ^(.*)$", pattern);
}

/* Without such a condition, the service would answer people whom it was closed to. */
static bool has_other_condition(const struct old_section *service)
{
	for (size_t i = 0; i < service->count; i++) {
		const char *name = service->settings[i].name;

		if (text_alike(name, "keyword-regex") && fits_any_keyword(service))
			continue;
		if (strstr(name, "-regex") || strstr(name, "-list") || strstr(name, "-receiver-") ||
		    text_alike(name, "accepted-account"))
			return true;
	}
	return old_has(service, "allowed-prefix") && old_has(service, "denied-prefix");
}

static void set_action(struct old_section *service, struct new_section *rule,
                       struct new_config *made)
{
	struct old_setting *get = old_take(service, old_has(service, "url") ? "url" : "get-url");
	struct old_setting *post = get ? NULL : old_take(service, "post-url");

	if (get || post)
		add_webhook(service, get ? get : post, !get, rule, made);
	else if (old_has(service, "text") && !text_equal(old_text(service, "max-messages"), "0"))
		set_template(rule, "reply", old_take(service, "text"));
	old_lose_all(service, "exec", "no message's text may reach a shell; write a [hook]");
	old_lose_all(service, "file post-xml", "only text, get-url and post-url are supported");
	old_not_needed(
		service,
		"text name concatenation catch-all omit-empty assume-plain-text send-sender");
}

/* A rule that only says `last` keeps its keyword's messages from the default service. */
static void add_service(struct old_section *service, struct old_setting *keyword,
                        struct new_config *made)
{
	struct new_section *rule =
		new_named(made, "rule", fits_any_keyword(service) ? "any" : keyword->value);

	if (!fits_any_keyword(service) && !text_alike(keyword->value, "default")) {
		set_list(rule, "keywords", keyword);
		set_list(rule, "keywords", old_take(service, "aliases"));
	}
	if (has_other_condition(service)) {
		old_lose_all(
			service, "*",
			"the service has a condition that was not translated, so it does nothing");
	} else {
		kannel_append_prefixes(rule, "senders", old_take(service, "allowed-prefix"), "*");
		kannel_append_prefixes(rule, "except_senders", old_take(service, "denied-prefix"),
		                       "*");
		set_list(rule, "modems", old_take(service, "accepted-smsc"));
		set_action(service, rule, made);
	}
	new_set(rule, "last", NULL, "yes");
}

void import_kannel_services(struct old_config *old, struct new_config *made)
{
	for (int defaults = 0; defaults <= 1; defaults++)
		for (struct old_section *group = old->sections; group < old->sections + old->count;
		     group++) {
			if (!text_alike(group->name, "sms-service"))
				continue;

			struct old_setting *keyword = old_take(group, "keyword");
			if (fits_any_keyword(group))
				keyword = old_take(group, "keyword-regex");
			if (!keyword)
				old_lose_all(group, "*",
				             "the service has no keyword; write a [rule] with a "
				             "pattern");
			else if (text_alike(keyword->value, "default") == defaults)
				add_service(group, keyword, made);
		}
}
