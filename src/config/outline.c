#include "config/outline.h"

#include "base/text.h"
#include "config/draft.h"
#include "config/syntax.h"

#include <string.h>

struct reader {
	const char *text;
	struct outline *outline;
	int line;
	struct line_place place;
};

static struct line_place current_place(struct reader *reader)
{
	struct line_place *place = &reader->place;

	while (place->number < reader->line) {
		const char *line = reader->text + place->next;

		place->number++;
		place->start = place->next;
		place->end = place->start + strcspn(line, "\r\n");
		free(syntax_next_line(&line));
		place->next = (size_t)(line - reader->text);
	}
	return *place;
}

static bool take_heading(void *owner, const char *kind, const char *label, struct fault *why)
{
	struct reader *reader = owner;
	struct outline *outline = reader->outline;
	const struct section *section = section_named(kind);

	if (!section)
		return hint_section(kind, why);
	if (!label && section == &sections[SECTION_DATABASE])
		label = USUAL_DATABASE;
	outline->blocks = memory_grow(outline->blocks, outline->count, &outline->capacity,
	                              sizeof *outline->blocks);
	outline->blocks[outline->count++] = (struct outline_block){
		.place = current_place(reader),
		.section = section,
		.name = label ? text_new(label) : NULL,
	};
	return true;
}

static bool take_setting(void *owner, const char *name, const char *raw, struct fault *why)
{
	struct reader *reader = owner;
	struct outline_entry entry = { .place = current_place(reader) };

	if (!reader->outline->count)
		return hint_setting(NULL, name, why);

	struct outline_block *block = &reader->outline->blocks[reader->outline->count - 1];
	entry.setting = setting_named(block->section, name, &entry.source);
	if (!entry.setting)
		return hint_setting(block->section, name, why);
	entry.value = setting_unquote(entry.setting, entry.source, raw);
	block->entries = memory_grow(block->entries, block->count, &block->capacity, sizeof entry);
	block->entries[block->count++] = entry;
	return true;
}

bool outline_read(const char *text, struct outline *outline, struct fault *why)
{
	struct reader reader = { .text = text, .outline = outline };

	*outline = (struct outline){ 0 };
	return syntax_read(text, &(struct syntax_events){ &reader, take_heading, take_setting },
	                   &reader.line, why);
}

void outline_free(struct outline *outline)
{
	for (size_t i = 0; i < outline->count; i++) {
		struct outline_block *block = &outline->blocks[i];

		for (size_t j = 0; j < block->count; j++)
			free(block->entries[j].value);
		free(block->entries);
		free(block->name);
	}
	free(outline->blocks);
	*outline = (struct outline){ 0 };
}

const struct outline_block *outline_find(const struct outline *outline,
                                         const struct section *section, const char *name)
{
	for (size_t i = 0; i < outline->count; i++)
		if (outline->blocks[i].section == section &&
		    text_alike(outline->blocks[i].name, name))
			return &outline->blocks[i];
	return NULL;
}

const struct outline_block *outline_block_at(const struct outline *outline, int line)
{
	for (size_t i = outline->count; i-- > 0;)
		if (outline->blocks[i].place.number <= line)
			return &outline->blocks[i];
	return NULL;
}

const struct outline_entry *outline_entry_of(const struct outline_block *block,
                                             const struct setting *setting)
{
	for (size_t i = 0; block && i < block->count; i++)
		if (block->entries[i].setting == setting)
			return &block->entries[i];
	return NULL;
}
