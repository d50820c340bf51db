#include "support/safe_text.h"

#include "base/json.h"
#include "base/phrases.h"
#include "base/text.h"
#include "base/version.h"
#include "config/settings.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
	LONGEST_NUMBER = 3, /* a PIN has four digits */
	LONGEST_IN_PRODUCT = 6,
	LONGEST_PRODUCT = 48,
	MOST_GAPS = 12,
	MOST_STEPS = 2000,
	DEEPEST = 8
};

/* Shown if they are all that fills a gap. */
static const char *const known_words[] = {
	SMSBRIDGE_VERSION,
	"+CMS ERROR",
	"+CME ERROR",
	"sent",
	"delivered",
	"undelivered",
	"failed",
	"expired",
	"unknown",
	"day",
	"month",
	"minute",
	"hour",
	"open",
	"read",
	"write",
	"create",
	"rename",
	"will be tried again after failing",
};

/* What systems and database servers say. These are named wherever they occur. */
static const char *const known_causes[] = {
	"Access denied",
	"Access is denied",
	"Address already in use",
	"authentication failed",
	"Broken pipe",
	"Can't connect",
	"cannot receive",
	"certificate verify failed",
	"Connection refused",
	"Connection reset",
	"could not translate host name",
	"database is locked",
	"deadlock detected",
	"Deadlock found",
	"Device or resource busy",
	"disk I/O error",
	"does not exist",
	"doesn't exist",
	"has gone away",
	"Input/output error",
	"Lock wait timeout",
	"malformed",
	"No route to host",
	"No space left on device",
	"no such column",
	"No such device",
	"No such file or directory",
	"no such table",
	"Permission denied",
	"permission denied",
	"Read-only file system",
	"server closed the connection",
	"syntax error",
	"timed out",
	"Too many connections",
	"too many clients",
	"Unknown column",
	"Unknown database",
};

/* A format, as the words around its gaps. */
struct phrase {
	char *words[MOST_GAPS + 1];
	const char *digits[MOST_GAPS]; /* NULL for a gap that is no number */
	size_t gaps;
	size_t length; /* of all its words */
};

struct piece {
	const char *start;
	const char *end;
};

struct safe_text {
	json_t *aliases;
	struct phrase *phrases; /* the longest first */
	size_t count;
};

static void end_words(struct phrase *phrase, struct buffer *words)
{
	phrase->words[phrase->gaps] = text_new(buffer_text(words));
	phrase->length += words->length;
	buffer_clear(words);
}

static const char *digits_of(char conversion)
{
	if (conversion == 'X')
		return DIGITS "ABCDEF";
	return conversion == 'd' || conversion == 'u' ? DIGITS : NULL;
}

/* Conversions with nothing between them make one gap. The last gap takes any that are too many. */
static struct phrase phrase_of(const char *format)
{
	struct phrase phrase = { 0 };
	struct buffer words = { 0 };

	for (const char *at = format; *at; at++) {
		if (*at != '%' || *++at == '%') {
			buffer_add(&words, at, 1);
			continue;
		}
		at += strspn(at, "-+ #.*lhzjt" DIGITS);
		if (phrase.gaps && (!words.length || phrase.gaps == MOST_GAPS)) {
			phrase.digits[phrase.gaps - 1] = NULL;
			buffer_clear(&words);
		} else {
			end_words(&phrase, &words);
			phrase.digits[phrase.gaps++] = digits_of(*at);
		}
	}
	end_words(&phrase, &words);
	buffer_free(&words);
	return phrase;
}

static int longest_first(const void *a, const void *b)
{
	return (int)((const struct phrase *)b)->length - (int)((const struct phrase *)a)->length;
}

static void add_aliases(json_t *aliases, const struct config *config, const struct section *section)
{
	for (size_t i = 0; section->most && i < section_count(section, config); i++) {
		const char *name = section_label(section, section_values(section, config, i));

		if (!json_object_get(aliases, name))
			json_object_set_new(aliases, name,
			                    json_text("%s%zu", section->name, i + 1));
	}
}

struct safe_text *safe_text_new(const struct config *config)
{
	struct safe_text *safe = memory_new(1, sizeof *safe);

	safe->aliases = json_object();
	for (size_t i = 0; config && i < SECTION_COUNT; i++)
		add_aliases(safe->aliases, config, &sections[i]);
	phrase_note("%s: %s");
	phrase_note("%s:%d: %s");
	phrase_note("database %s");
	safe->phrases = memory_new(MOST_PHRASES, sizeof *safe->phrases);
	for (size_t i = 0; i < MOST_PHRASES; i++)
		if (phrase_at(i))
			safe->phrases[safe->count++] = phrase_of(phrase_at(i));
	qsort(safe->phrases, safe->count, sizeof *safe->phrases, longest_first);
	return safe;
}

void safe_text_free(struct safe_text *safe)
{
	for (size_t i = 0; i < safe->count; i++)
		for (size_t j = 0; j <= safe->phrases[i].gaps; j++)
			free(safe->phrases[i].words[j]);
	free(safe->phrases);
	json_decref(safe->aliases);
	free(safe);
}

const char *safe_text_alias(const struct safe_text *safe, const char *name)
{
	return json_text_at(safe->aliases, name);
}

/* Whether `text` is the phrase from its words number `index` on. Sets what fills its gaps. */
static bool matches(const struct phrase *phrase, size_t index, const char *text,
                    struct piece *fillings, int *steps_left)
{
	if (!text_starts_with(text, phrase->words[index]))
		return false;
	text += strlen(phrase->words[index]);
	if (index == phrase->gaps)
		return !*text;

	const char *next = phrase->words[index + 1];
	const char *digits = phrase->digits[index];
	size_t sign = *text == '-';
	const char *end = digits  ? text + sign + strspn(text + sign, digits)
	                  : *next ? strstr(text, next)
	                          : strchr(text, '\0');

	while (end && (*steps_left)-- > 0 && (!digits || end > text + sign)) {
		fillings[index] = (struct piece){ text, end };
		if (matches(phrase, index + 1, end, fillings, steps_left))
			return true;
		end = digits || !*end ? NULL : strstr(end + 1, next);
	}
	return false;
}

static void add_piece(const struct safe_text *safe, struct piece piece, int depth,
                      struct buffer *shown);

static bool add_if_phrase(const struct safe_text *safe, const struct phrase *phrase,
                          const char *text, int depth, struct buffer *shown)
{
	struct piece fillings[MOST_GAPS] = { 0 };
	int steps_left = MOST_STEPS;

	if (phrase->length < strlen(": ") || !matches(phrase, 0, text, fillings, &steps_left))
		return false;
	for (size_t i = 0; i < phrase->gaps; i++) {
		size_t length = (size_t)(fillings[i].end - fillings[i].start);

		buffer_add_text(shown, phrase->words[i]);
		if (!phrase->digits[i])
			add_piece(safe, fillings[i], depth + 1, shown);
		else if (length <= LONGEST_NUMBER)
			buffer_add(shown, fillings[i].start, length);
		else
			buffer_add_text(shown, HIDDEN);
	}
	buffer_add_text(shown, phrase->words[phrase->gaps]);
	return true;
}

static bool is_known_word(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(known_words); i++)
		if (text_equal(text, known_words[i]))
			return true;
	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (text_equal(text, sections[i].name) ||
		    (section_setting(&sections[i], text) != NULL))
			return true;
	return !*text;
}

static void add_hidden(const char *text, struct buffer *shown)
{
	for (size_t i = 0; i < COUNT_OF(known_causes); i++) {
		if (!strstr(text, known_causes[i]))
			continue;
		buffer_format(shown,
		              text_equal(text, known_causes[i]) ? "%s" : HIDDEN " %s " HIDDEN,
		              known_causes[i]);
		return;
	}
	buffer_add_text(shown, HIDDEN);
}

static void add_text(const struct safe_text *safe, const char *text, int depth,
                     struct buffer *shown)
{
	const char *alias = safe_text_alias(safe, text);

	if (alias || is_known_word(text)) {
		buffer_add_text(shown, alias ? alias : text);
		return;
	}
	for (size_t i = 0; depth < DEEPEST && i < safe->count; i++)
		if (add_if_phrase(safe, &safe->phrases[i], text, depth, shown))
			return;
	add_hidden(text, shown);
}

static void add_piece(const struct safe_text *safe, struct piece piece, int depth,
                      struct buffer *shown)
{
	char *text = text_format("%.*s", (int)(piece.end - piece.start), piece.start);

	add_text(safe, text, depth, shown);
	free(text);
}

void safe_text_add(const struct safe_text *safe, const char *text, struct buffer *shown)
{
	add_text(safe, text, 0, shown);
}

bool is_product_name(const char *text)
{
	size_t digits = 0;

	for (const char *at = text; *at; at++) {
		/* Spaces and dashes do not end a phone number. */
		if (isdigit((unsigned char)*at))
			digits++;
		else if (isalpha((unsigned char)*at) || *at == '.')
			digits = 0;
		else if (!strchr(" _-/:,", *at))
			return false;
		if (digits > LONGEST_IN_PRODUCT || at - text >= LONGEST_PRODUCT)
			return false;
	}
	return true;
}
