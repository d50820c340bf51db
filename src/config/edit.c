#include "config/edit.h"

#include "base/text.h"
#include "config/outline.h"
#include "config/text_file.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

#define BLANKS " \t"

/* Copies a text from start to end, while parts are left out or put in. */
struct rewrite {
	const char *old;
	size_t done;
	struct outline outline;
	const struct outline_block *block; /* NULL if the text lacks the section */
	const char *line_end;
	struct buffer made;
};

/* One setting's line: INDENT NAME SEPARATOR VALUE TAIL. Offsets in the text. */
struct line_parts {
	size_t name;
	size_t separator;
	size_t value;
	size_t tail; /* blanks, and perhaps a comment */
};

static const char *line_end_of(const char *text)
{
	const char *first = text + strcspn(text, "\r\n");

	if (*first != '\r')
		return "\n";
	return first[strspn(first, "\r")] == '\n' ? "\r\n" : "\r";
}

static bool rewrite_begin(struct rewrite *rewrite, const struct buffer *text,
                          const struct section *section, const char *name, struct fault *why)
{
	*rewrite = (struct rewrite){ .old = buffer_text(text),
		                     .line_end = line_end_of(buffer_text(text)),
		                     .made.ceiling = CONFIG_LARGEST_FILE };
	if (!outline_read(rewrite->old, &rewrite->outline, why))
		return false;
	rewrite->block = outline_find(&rewrite->outline, section, name);
	return true;
}

static void copy_until(struct rewrite *rewrite, size_t place)
{
	buffer_add(&rewrite->made, rewrite->old + rewrite->done, place - rewrite->done);
	rewrite->done = place;
}

static bool rewrite_end(struct rewrite *rewrite, struct buffer *text, bool good, struct fault *why)
{
	copy_until(rewrite, text->length);
	outline_free(&rewrite->outline);
	buffer_free(text);
	*text = rewrite->made;
	return good && (!text->overflowed || fault_set(why, "the file would be too large"));
}

/* How many line ends the new text has after its last line, up to 2. An empty text has enough. */
static int line_ends_behind(const struct rewrite *rewrite)
{
	const char *start = past_byte_order_mark(buffer_text(&rewrite->made));
	const char *at = buffer_text(&rewrite->made) + rewrite->made.length;
	int count = 0;

	for (; count < 2 && at > start && strchr("\r\n", at[-1]); count++) {
		bool feed = *--at == '\n';

		while (feed && at > start && at[-1] == '\r')
			at--;
	}
	return at == start ? 2 : count;
}

static void end_lines(struct rewrite *rewrite, int wanted)
{
	for (int count = line_ends_behind(rewrite); count < wanted; count++)
		buffer_add_text(&rewrite->made, rewrite->line_end);
}

static bool reads_as(const struct setting *setting, enum value_source source, const char *raw,
                     size_t length, const char *value)
{
	char *trimmed = syntax_trim(raw, length);
	char *read = setting_unquote(setting, source, trimmed);
	bool same = text_equal(read, value);

	free(read);
	free(trimmed);
	return same;
}

/* Moves both offsets inwards, past spaces of any script. */
static void narrow(const char *text, size_t *start, size_t *end)
{
	char *trimmed = syntax_trim(text + *start, *end - *start);

	*start = (size_t)(strstr(text + *start, trimmed) - text);
	*end = *start + strlen(trimmed);
	free(trimmed);
}

static struct line_parts parts_of(const char *text, const struct outline_entry *entry)
{
	size_t start = entry->place.start;
	size_t end = entry->place.end;
	size_t sign = start + strcspn(text + start, "=:");
	struct line_parts parts = { start, sign, sign + 1, sign + 1 + strlen(entry->value) };

	/* The comment starts at the first sign before which the whole value has been said. */
	while (parts.tail < end && !(syntax_starts_comment(text[parts.tail]) &&
	                             reads_as(entry->setting, entry->source, text + parts.value,
	                                      parts.tail - parts.value, entry->value)))
		parts.tail++;
	narrow(text, &parts.name, &parts.separator);
	narrow(text, &parts.value, &parts.tail);
	return parts;
}

/* Editors also break a line at U+0085, U+2028 and U+2029. */
static bool is_one_line(const char *text, struct fault *why)
{
	const uint8_t *at = (const uint8_t *)text;
	ucs4_t character = 0;

	if (u8_check(at, strlen(text)))
		return fault_set(why, "it is not UTF-8");
	while ((at = u8_next(&character, at)))
		if (character != '\t' &&
		    uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Cc |
		                                                        UC_CATEGORY_MASK_Zl |
		                                                        UC_CATEGORY_MASK_Zp))
			return fault_set(why, "it may hold no line break or control character");
	return true;
}

/* Adds the value and `tail`, in quotes only if it would otherwise read as something else. */
static bool add_value(struct buffer *made, const struct setting *setting, const char *value,
                      const char *tail, struct fault *why)
{
	static const char *const quotes[] = { "", "\"", "'" };
	bool fits = false;

	if (!is_one_line(value, why))
		return false;
	for (size_t i = 0; !fits && i < COUNT_OF(quotes); i++) {
		bool needs_blank = *quotes[i] && *tail && !strchr(BLANKS, *tail);
		char *raw = text_format("%s%s%s%s%s", quotes[i], value, quotes[i],
		                        needs_blank ? " " : "", tail);

		fits = reads_as(setting, SOURCE_LINE, raw, strlen(raw), value);
		if (fits)
			buffer_add_text(made, raw);
		free(raw);
	}
	return fits || fault_set(why, "the file cannot hold it as it is; look for quotes and for "
	                              "no-break spaces");
}

static bool replace_value(struct rewrite *rewrite, const struct outline_entry *entry,
                          const char *value, struct fault *why)
{
	if (entry->source == SOURCE_LINE && text_equal(entry->value, value))
		return true;

	struct line_parts parts = parts_of(rewrite->old, entry);
	char *tail = memory_copy(rewrite->old + parts.tail, entry->place.end - parts.tail);

	if (entry->source != SOURCE_LINE) {
		copy_until(rewrite, parts.name);
		buffer_add_text(&rewrite->made, entry->setting->name);
		rewrite->done = parts.separator;
	}
	copy_until(rewrite, parts.value);
	rewrite->done = entry->place.end;

	bool added = add_value(&rewrite->made, entry->setting, value, tail, why);
	free(tail);
	return added;
}

/* A comment at or after `tail` stays, as a line of its own. */
static void remove_line(struct rewrite *rewrite, struct line_place place, size_t tail)
{
	const char *line = rewrite->old + place.start;
	size_t comment = tail + strcspn(rewrite->old + tail, "#;\r\n");

	copy_until(rewrite, (size_t)(past_byte_order_mark(line) - rewrite->old));
	if (comment < place.end)
		copy_until(rewrite, rewrite->done + strspn(rewrite->old + rewrite->done, BLANKS));
	rewrite->done = comment < place.end ? comment : place.next;
}

static void remove_entry(struct rewrite *rewrite, const struct outline_entry *entry)
{
	remove_line(rewrite, entry->place, parts_of(rewrite->old, entry).tail);
}

/* After `before`, and spaced like it; or after the heading, if that is NULL. */
static bool add_line(struct rewrite *rewrite, const struct outline_entry *before,
                     const struct setting *setting, const char *value, struct fault *why)
{
	const char *old = rewrite->old;
	struct buffer *made = &rewrite->made;

	copy_until(rewrite, before ? before->place.next : rewrite->block->place.next);
	end_lines(rewrite, 1);
	if (before) {
		struct line_parts parts = parts_of(old, before);
		size_t extra = (size_t)greatest((int64_t)strspn(old + parts.separator, " ") - 1, 0);
		size_t sign = parts.separator + extra;

		buffer_add(made, old + before->place.start, parts.name - before->place.start);
		buffer_format(made, "%-*s", extra ? (int)(sign - parts.name) : 0, setting->name);
		buffer_add(made, old + sign, parts.value - sign);
	} else {
		buffer_format(made, "%s = ", setting->name);
	}

	bool added = add_value(made, setting, value, "", why);
	buffer_add_text(made, rewrite->line_end);
	return added;
}

static bool set_lines(struct rewrite *rewrite, const struct setting *setting,
                      const char *const *values, size_t count, struct fault *why)
{
	const struct outline_block *block = rewrite->block;
	const struct outline_entry *last = block->count ? &block->entries[block->count - 1] : NULL;
	size_t used = 0;

	for (size_t i = 0; i < block->count; i++) {
		const struct outline_entry *entry = &block->entries[i];

		if (entry->setting != setting)
			continue;
		last = entry;
		if (used == count)
			remove_entry(rewrite, entry);
		else if (!replace_value(rewrite, entry, values[used++], why))
			return false;
	}
	while (used < count)
		if (!add_line(rewrite, last, setting, values[used++], why))
			return false;
	return true;
}

bool edit_set(struct buffer *text, const struct section *section, const char *name,
              const struct setting *setting, const char *const *values, size_t count,
              struct fault *why)
{
	struct rewrite rewrite;

	if (count && !edit_add_section(text, section, name, why))
		return false;

	bool good = rewrite_begin(&rewrite, text, section, name, why) &&
	            (!rewrite.block || set_lines(&rewrite, setting, values, count, why));
	return rewrite_end(&rewrite, text, good, why);
}

static bool is_name(const char *name, struct fault *why)
{
	struct buffer kept = { 0 };
	char *read = syntax_value(name, COMMENT_NEVER);
	bool valid = is_one_line(name, why) && form_name.read(name, NULL, &kept, why) &&
	             ((*name && text_equal(read, name) && !strstr(name, "\u00A0")) ||
	              fault_set(why, "a name is one word, without quotes"));

	free(read);
	buffer_free(&kept);
	return valid;
}

bool edit_add_section(struct buffer *text, const struct section *section, const char *name,
                      struct fault *why)
{
	struct rewrite rewrite;
	bool good = rewrite_begin(&rewrite, text, section, name, why) &&
	            (rewrite.block || !name || is_name(name, why));

	if (good && !rewrite.block) {
		copy_until(&rewrite, text->length);
		end_lines(&rewrite, 2);
		buffer_format(&rewrite.made, "[%s%s%s]%s", section->name, name ? " " : "",
		              name ? name : "", rewrite.line_end);
	}
	return rewrite_end(&rewrite, text, good, why);
}

/* Where a section stood between two empty lines, or last in the file, one empty line goes too. */
static void close_gap(struct rewrite *rewrite)
{
	const char *rest = rewrite->old + rewrite->done;
	size_t length = strlen(rewrite->line_end);
	struct buffer *made = &rewrite->made;

	if (line_ends_behind(rewrite) < 2)
		return;
	if (text_starts_with(rest, rewrite->line_end))
		rewrite->done += length;
	else if (!*rest && made->length >= length &&
	         text_equal(made->bytes + made->length - length, rewrite->line_end))
		buffer_cut(made, made->length - length);
}

bool edit_remove_section(struct buffer *text, const struct section *section, const char *name,
                         struct fault *why)
{
	struct rewrite rewrite;
	bool good = rewrite_begin(&rewrite, text, section, name, why);
	const struct outline_block *block = rewrite.block;

	if (block) {
		remove_line(&rewrite, block->place,
		            block->place.start + strcspn(rewrite.old + block->place.start, "]"));
		for (size_t i = 0; i < block->count; i++)
			remove_entry(&rewrite, &block->entries[i]);
		close_gap(&rewrite);
	}
	return rewrite_end(&rewrite, text, good, why);
}
