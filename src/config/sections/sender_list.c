#include "config/sections/sender_list.h"

#include "base/text.h"
#include "config/settings.h"
#include "config/text_file.h"
#include "sms/number.h"

#include <ctype.h>
#include <string.h>
#include <unistr.h>

enum {
	ENTRY_SIZE = 48,
	LONGEST_NAME = 11, /* characters, in a PDU */
	SHORTEST_PHONE = 7,
	LARGEST_FILE = 4 << 20
};

enum entry_kind {
	ENTRY_NUMBER,
	ENTRY_NAME,
	ENTRY_BEGINNING
};

/* Sorted by kind and key. */
struct sender_entry {
	enum entry_kind kind;
	int64_t key;
	char text[ENTRY_SIZE]; /* a number's digits, or a name in small letters */
};

static struct sender_entry entry_of(const char *text, size_t length)
{
	struct sender_entry entry = { ENTRY_NAME, 0, "" };
	struct sms_number number;
	struct fault why;

	if (number_parse(text, length, &number, &why)) {
		entry = (struct sender_entry){ ENTRY_NUMBER, number_key(&number), "" };
		TEXT_COPY(entry.text, number.text);
		return entry;
	}
	for (size_t i = 0; i < length && i + 1 < ENTRY_SIZE; i++)
		entry.text[i] = (char)tolower((unsigned char)text[i]);
	entry.key = (int64_t)text_hash(entry.text, strlen(entry.text));
	return entry;
}

static struct sender_entry beginning(struct sender_entry entry)
{
	entry.kind = ENTRY_BEGINNING;
	entry.key = (int64_t)text_hash(entry.text, strlen(entry.text));
	return entry;
}

static int compare(const void *first, const void *second)
{
	const struct sender_entry *a = first;
	const struct sender_entry *b = second;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

/* A beginning such as +1 is too short for number_parse. */
static struct sender_entry beginning_of(const char *text, size_t length)
{
	struct sender_entry entry = { ENTRY_BEGINNING, 0, "" };
	bool numeric = strspn(text, "+0123456789 -.()") >= length;
	size_t kept = 0;

	if (numeric && text_starts_with(text, "00")) {
		entry.text[kept++] = '+';
		text += 2;
		length -= 2;
	}
	for (size_t i = 0; i < length; i++)
		if (!numeric || !strchr(" -.()", text[i]))
			entry.text[kept++] = (char)tolower((unsigned char)text[i]);
	return beginning(entry);
}

/* As a name, "+15555550123 Ann" or a spreadsheet's 1.56E+10 would never match. */
static bool check_name(const char *text, struct fault *why)
{
	size_t length = strlen(text);
	size_t digits = 0;
	struct sms_number number;

	if (u8_check((const uint8_t *)text, length))
		return fault_set(why, "this line is not UTF-8; save the file as UTF-8");
	for (size_t i = 0; i < length; i++)
		digits += isdigit((unsigned char)text[i]) != 0;

	/* Networks do show senders of digits alone that nobody could dial. */
	bool is_spoilt_number = digits + (*text == '+') < length &&
	                        ((digits >= SHORTEST_PHONE && length > LONGEST_NAME) ||
	                         (isdigit((unsigned char)*text) && strstr(text, "E+")));
	return !is_spoilt_number || number_parse(text, length, &number, why);
}

static bool add_entry(struct sender_list *list, const char *text, struct fault *why)
{
	size_t length = strlen(text);

	if (!length)
		return true;
	if (length >= ENTRY_SIZE || strcspn(text, "*") < length - 1 || strpbrk(text, ",;\t"))
		return fault_set(why, "a sender is one number or name, or its beginning and a *");

	struct sender_entry entry =
		text[length - 1] == '*' ? beginning_of(text, length - 1) : entry_of(text, length);
	if (entry.kind == ENTRY_NAME && !check_name(text, why))
		return false;
	list->entries = memory_grow(list->entries, list->count, &list->capacity, sizeof entry);
	list->entries[list->count++] = entry;
	return true;
}

/* Takes `raw`. */
static bool add_line(struct sender_list *list, char *raw, struct fault *why)
{
	char *text = syntax_value(raw, COMMENT_ANYWHERE);
	bool added = add_entry(list, text, why);

	free(text);
	free(raw);
	return added;
}

static void sort(struct sender_list *list)
{
	if (list->count)
		qsort(list->entries, list->count, sizeof *list->entries, compare);
}

static bool parse_senders(const struct setting *setting, const char *text, const char *folder,
                          void *field, struct fault *why)
{
	struct sender_list *list = field;
	struct text_list items = { 0 };
	bool parsed = type_list.parse(setting, text, folder, &items, why);

	list->given = text_new(text);
	for (size_t i = 0; parsed && i < items.count; i++)
		parsed = add_entry(list, items.items[i], why);
	type_list.release(&items);
	sort(list);
	return parsed;
}

static bool parse_file(const struct setting *setting, const char *text, const char *folder,
                       void *field, struct fault *why)
{
	struct sender_list *list = field;
	struct buffer path = { 0 };
	struct buffer content = { .ceiling = LARGEST_FILE };
	bool parsed = form_path.read(text, folder, &path, why) &&
	              text_file_read(buffer_text(&path), &content, why);
	const char *rest = past_byte_order_mark(buffer_text(&content));

	(void)setting;
	list->given = path.bytes;
	for (int line = 1; parsed && *rest; line++)
		parsed = add_line(list, syntax_next_line(&rest), why) ||
		         fault_within(why, "%s:%d", list->given, line);
	sort(list);
	buffer_free(&content);
	return parsed;
}

static void format(const struct setting *setting, const void *field, struct buffer *text)
{
	const struct sender_list *list = field;

	(void)setting;
	if (list->given)
		buffer_add_text(text, list->given);
}

static void describe(const struct setting *setting, struct buffer *text)
{
	buffer_format(text, "%s%s", setting->form->name,
	              setting->form->separators ? ", or several with commas" : "");
}

static void release(void *field)
{
	struct sender_list *list = field;

	free(list->given);
	free(list->entries);
}

const struct value_type type_senders = { parse_senders, format, describe, release };
const struct value_type type_senders_file = { parse_file, format, describe, release };

static bool is_same(const struct sender_entry *a, const struct sender_entry *b, const char *country)
{
	struct sms_number first;
	struct sms_number second;

	if (a->kind != ENTRY_NUMBER)
		return text_equal(a->text, b->text);
	TEXT_COPY(first.text, a->text);
	TEXT_COPY(second.text, b->text);
	return number_same_in(&first, &second, country);
}

static bool has_entry(const struct sender_list *list, const struct sender_entry *wanted,
                      const char *country)
{
	const struct sender_entry *at =
		bsearch(wanted, list->entries, list->count, sizeof *wanted, compare);

	while (at && at > list->entries && !compare(at - 1, wanted))
		at--;
	for (; at && at < list->entries + list->count && !compare(at, wanted); at++)
		if (is_same(at, wanted, country))
			return true;
	return false;
}

static bool has_beginning(const struct sender_list *list, const char *text)
{
	struct sender_entry entry = { ENTRY_BEGINNING, 0, "" };

	for (size_t length = 0; length <= strlen(text); length++) {
		memcpy(entry.text, text, length);
		entry = beginning(entry);
		if (has_entry(list, &entry, NULL))
			return true;
	}
	return false;
}

bool sender_list_has(const struct sender_list *list, const char *sender, const char *country)
{
	if (!list->count)
		return false;

	struct sender_entry entry = entry_of(sender, strlen(sender));
	struct sms_number number;

	if (has_entry(list, &entry, country) || has_beginning(list, entry.text))
		return true;
	TEXT_COPY(number.text, entry.text);
	return entry.kind == ENTRY_NUMBER &&
	       (has_beginning(list, number_international(&number, country).text) ||
	        (country && has_beginning(list, number_national(&number, country).text)));
}
