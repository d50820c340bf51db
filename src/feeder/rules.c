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

/* A place in the text at which a keyword may stand. */
struct keyword_place {
	const uint8_t *text;
	char *folded; /* NULL until it is needed */
};

struct keyword_places {
	struct keyword_place start;
	struct keyword_place past_marks;
};

static bool passes(const struct address_filter *filter, const char *address, const char *country)
{
	return ((!filter->only.given && !filter->only_file.given) ||
	        sender_list_has(&filter->only, address, country) ||
	        sender_list_has(&filter->only_file, address, country)) &&
	       !sender_list_has(&filter->except, address, country) &&
	       !sender_list_has(&filter->except_file, address, country);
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

/* Folding is slow, so a text is folded once, and most keywords need only a look at its start. */
static const uint8_t *after_keyword_at(struct keyword_place *place, const struct rule_config *rule,
                                       size_t index)
{
	if (!place->folded)
		place->folded = keyword_fold((const char *)place->text);
	return text_starts_with(place->folded, rule->folded_keywords.items[index])
	               ? after_keyword(place->text, rule->keywords.items[index])
	               : NULL;
}

static bool has_keyword(struct keyword_places *places, const struct rule_config *rule,
                        json_t *found)
{
	for (size_t i = 0; i < rule->keywords.count; i++) {
		const uint8_t *rest = after_keyword_at(&places->start, rule, i);

		if (!rest && places->past_marks.text != places->start.text)
			rest = after_keyword_at(&places->past_marks, rule, i);
		if (!rest)
			continue;
		json_object_set_new(found, "keyword", json_word(rule->keywords.items[i]));
		json_object_set_new(found, "rest",
		                    json_string((const char *)skip(rest, ends_keyword)));
		return true;
	}
	return !rule->keywords.count;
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
	if (outcome == PATTERN_MATCHES)
		json_object_set_new(found, "match",
		                    json_content(buffer_text(&match), match.length));
	buffer_free(&match);
	return outcome == PATTERN_MATCHES;
}

static bool applies(const struct rule_walk *walk, struct keyword_places *places,
                    const struct rule_config *rule, json_t *found)
{
	const struct inbox_message *message = walk->message;
	const char *country = walk->config->sending.country_code;

	return (!rule->database || text_alike(rule->database, walk->database)) &&
	       (!rule->modems.count ||
	        config_routes_have(walk->config, &rule->modems, message->modem)) &&
	       passes(&rule->senders, message->sender, country) &&
	       passes(&rule->centres, message->centre, country) &&
	       has_keyword(places, rule, found) &&
	       has_pattern(rule, buffer_text(&message->content.text), found);
}

const struct rule_config *rules_next(struct rule_walk *walk, json_t *found)
{
	const uint8_t *start =
		skip((const uint8_t *)buffer_text(&walk->message->content.text), uc_is_space);
	struct keyword_places places = { { start, NULL }, { skip(start, parts_words), NULL } };
	const struct rule_config *met = NULL;

	while (!met && walk->next < walk->config->rule_count) {
		const struct rule_config *rule = &walk->config->rules[walk->next++];

		json_object_clear(found);
		if (applies(walk, &places, rule, found))
			met = rule;
	}
	free(places.start.folded);
	free(places.past_marks.folded);
	if (met)
		json_object_set_new(found, "rule", json_word(met->name));
	if (met && (met->drop || met->last))
		walk->next = walk->config->rule_count;
	return met;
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
