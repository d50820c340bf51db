#include "feeder/rules.h"

#include "base/json.h"
#include "base/log.h"
#include "base/pattern.h"

#include <pthread.h>
#include <string.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

static pthread_mutex_t counting = PTHREAD_MUTEX_INITIALIZER;
static json_t *matches; /* by rule */

static bool passes(const struct address_filter *filter, const char *address, const char *country)
{
	return ((!filter->only.given && !filter->only_file.given) ||
	        sender_list_has(&filter->only, address, country) ||
	        sender_list_has(&filter->only_file, address, country)) &&
	       !sender_list_has(&filter->except, address, country) &&
	       !sender_list_has(&filter->except_file, address, country);
}

static bool came_through(const struct config *config, const struct text_list *routes,
                         const char *modem)
{
	for (size_t i = 0; i < routes->count; i++) {
		const struct group_config *group = config_group(config, routes->items[i]);

		if (text_alike(routes->items[i], modem) ||
		    (group && came_through(config, &group->modems, modem)))
			return true;
	}
	return !routes->count;
}

static const uint8_t *skip(const uint8_t *text, bool (*is_skipped)(ucs4_t character))
{
	ucs4_t character = 0;

	for (const uint8_t *next = NULL;
	     (next = u8_next(&character, text)) && is_skipped(character);)
		text = next;
	return text;
}

static bool parts_words(ucs4_t character)
{
	return uc_is_space(character) || uc_is_punct(character);
}

/* Chinese has no spaces between words. */
static bool joins(ucs4_t character)
{
	return uc_is_alnum(character) && !uc_is_property_ideographic(character);
}

/* What follows the keyword, or NULL if the text does not begin with that word. */
static const uint8_t *after_keyword(const uint8_t *text, const char *keyword)
{
	const uint8_t *word = (const uint8_t *)keyword;
	size_t most = 2 * strlen(keyword);
	ucs4_t last = 0;
	ucs4_t following = 0;

	for (const uint8_t *end = text; most-- && (end = u8_next(&last, end));) {
		int order = 1;

		u8_next(&following, end);
		if (!(joins(last) && joins(following)) &&
		    !u8_casecmp(text, (size_t)(end - text), word, strlen(keyword), NULL,
		                UNINORM_NFKC, &order) &&
		    !order)
			return end;
	}
	return NULL;
}

static bool ends_keyword(ucs4_t character)
{
	return uc_is_space(character) || character == ':' || character == ',' ||
	       character == 0xFF1A || character == 0xFF0C;
}

static bool has_keyword(const struct text_list *keywords, const char *body, json_t *found)
{
	const uint8_t *text = skip((const uint8_t *)body, uc_is_space);
	const uint8_t *past_marks = skip(text, parts_words);

	for (size_t i = 0; i < keywords->count; i++) {
		const uint8_t *rest = after_keyword(text, keywords->items[i]);

		if (!rest && past_marks != text)
			rest = after_keyword(past_marks, keywords->items[i]);
		if (!rest)
			continue;
		json_object_set_new(found, "keyword", json_word(keywords->items[i]));
		json_object_set_new(found, "rest",
		                    json_string((const char *)skip(rest, ends_keyword)));
		return true;
	}
	return !keywords->count;
}

static bool has_pattern(const struct rule_config *rule, const char *body, json_t *found)
{
	struct buffer match = { 0 };

	if (!rule->pattern.compiled)
		return true;

	enum pattern_outcome outcome = pattern_search(rule->pattern.compiled, body, &match);
	if (outcome == PATTERN_GAVE_UP)
		log_warning(
			"rule %s: its pattern takes too long on a message, which is passed over",
			rule->name);
	json_object_set_new(found, "match", json_content(buffer_text(&match), match.length));
	buffer_free(&match);
	return outcome == PATTERN_MATCHES;
}

static bool applies(const struct rule_walk *walk, const struct rule_config *rule, json_t *found)
{
	const struct inbox_message *message = walk->message;
	const char *country = walk->config->sending.country_code;
	const char *body = buffer_text(&message->content.text);

	return (!rule->database || text_alike(rule->database, walk->database)) &&
	       came_through(walk->config, &rule->modems, message->modem) &&
	       passes(&rule->senders, message->sender, country) &&
	       passes(&rule->centres, message->centre, country) &&
	       has_keyword(&rule->keywords, body, found) && has_pattern(rule, body, found);
}

const struct rule_config *rules_next(struct rule_walk *walk, json_t *found)
{
	while (walk->next < walk->config->rule_count) {
		const struct rule_config *rule = &walk->config->rules[walk->next++];

		json_object_clear(found);
		if (!applies(walk, rule, found))
			continue;
		json_object_set_new(found, "rule", json_word(rule->name));
		if (rule->drop || rule->last)
			walk->next = walk->config->rule_count;
		return rule;
	}
	return NULL;
}

bool rules_drop(const struct config *config, const char *database,
                const struct inbox_message *message)
{
	struct rule_walk walk = { config, database, message, 0 };
	bool any_drops = false;

	for (size_t i = 0; i < config->rule_count; i++)
		any_drops |= config->rules[i].drop;
	for (const struct rule_config *rule = NULL; any_drops && (rule = rules_next(&walk, NULL));)
		if (rule->drop)
			return true;
	return false;
}

void rules_count_match(const struct rule_config *rule)
{
	pthread_mutex_lock(&counting);
	if (!matches)
		matches = json_object();
	json_object_set_new(
		matches, rule->name,
		json_integer(json_integer_value(json_object_get(matches, rule->name)) + 1));
	pthread_mutex_unlock(&counting);
}

json_t *rules_describe(const struct config *config)
{
	json_t *rules = json_array();

	pthread_mutex_lock(&counting);
	for (size_t i = 0; i < config->rule_count; i++) {
		const char *name = config->rules[i].name;

		json_array_append_new(
			rules, json_pack("{so sI}", "name", json_word(name), "matched",
		                         json_integer_value(json_object_get(matches, name))));
	}
	pthread_mutex_unlock(&counting);
	return rules;
}
