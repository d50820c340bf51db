#include "http/settings/change.h"

#include "base/text.h"
#include "config/draft.h"
#include "config/edit.h"
#include "config/exposure.h"
#include "http/reason.h"
#include "http/settings/addresses.h"

#include <string.h>

enum {
	LONGEST_VALUE = 8000, /* characters */
	MOST_REPEATS = 50
};

/* What a request gives for one setting. None means that its lines go. */
struct given {
	const struct setting *setting;
	const char *values[MOST_REPEATS];
	size_t count;
};

bool refuse_locked(struct request *request, const char *reason, const struct fault *why)
{
	refuse(request, text_equal(reason, "turned_off") ? REFUSE_FORBIDDEN : REFUSE_CONFLICT, "%s",
	       why->text);
	return give_reason(request, reason);
}

bool refuse_as_changed(struct request *request)
{
	refuse(request, REFUSE_CONFLICT, "the file has changed meanwhile; read the settings again");
	return give_reason(request, "changed");
}

static struct fields values_of(const struct change *change)
{
	return (struct fields){ change->request, json_object_get(change->request->body, "values"),
		                "values." };
}

static bool refuse_value(const struct change *change, const char *name, const char *reason,
                         const char *sentence)
{
	refuse_field(values_of(change), name, "%s", sentence);
	return give_reason(change->request, reason);
}

static bool refuse_name(const struct change *change, const char *reason, const char *sentence)
{
	refuse_field(body_of(change->request), "name", "%s", sentence);
	return give_reason(change->request, reason);
}

static const struct outline_block *old_block(const struct change *change)
{
	return outline_find(&change->file->outline, change->section, change->name);
}

static bool take_section(struct change *change)
{
	struct request *request = change->request;
	const struct section *section = change->section;

	if (!take_text(body_of(request), "name", LONGEST_VALUE, &change->name))
		return false;
	if (!section->most)
		return (!change->name && change->kind == CHANGE_SET) ||
		       refuse(request, REFUSE_BAD_REQUEST,
		              "[%s] takes no name, and is neither added nor removed",
		              section->name);
	if (!change->name || !*change->name)
		return refuse_name(change, "required", "it is required");

	const void *found = section_find(section, change->file->config, change->name);
	if (change->kind == CHANGE_ADD)
		return !found ||
		       refuse_name(change, "name_taken", "a section has this name already");
	if (!found || (change->kind == CHANGE_REMOVE && !old_block(change)))
		return refuse(request, REFUSE_NOT_FOUND, "the file has no [%s %s]", section->name,
		              change->name);
	change->name = section_label(section, found);
	if (exposure_may_change(section, found))
		return true;
	refuse(request, REFUSE_CONFLICT, "it calls a hook, so it can be changed only in the file");
	return give_reason(request, "file_only");
}

static bool take_given(const struct change *change, const char *name, const json_t *value,
                       struct given *given)
{
	struct fields fields = values_of(change);
	enum value_source source = SOURCE_LINE;

	given->setting = setting_named(change->section, name, &source);
	if (!given->setting || (source == SOURCE_LINE && !text_equal(name, given->setting->name)))
		return refuse_field(fields, name, "there is no such setting");
	if (source != SOURCE_LINE || !exposure_may_set(given->setting))
		return refuse_value(change, name, "file_only", "it can be set only in the file");
	if (!json_is_array(value) || given->setting->type != &type_repeated) {
		given->count = json_string_length(value) > 0;
		return take_text(fields, name, LONGEST_VALUE, &given->values[0]);
	}
	if (json_array_size(value) > MOST_REPEATS)
		return refuse_field(fields, name, "it may have at most %d values", MOST_REPEATS);
	for (; given->count < json_array_size(value); given->count++) {
		const json_t *item = json_array_get(value, given->count);

		if (!json_string_length(item) || json_string_length(item) > LONGEST_VALUE)
			return refuse_field(fields, name, "each must be a string of 1 to %d bytes",
			                    LONGEST_VALUE);
		given->values[given->count] = json_string_value(item);
	}
	return true;
}

/* A secret always differs, or the answer would tell whether it was guessed right. */
static bool differs(const struct change *change, const struct given *given)
{
	const struct outline_block *block = old_block(change);
	size_t same = 0;

	for (size_t i = 0; block && i < block->count; i++) {
		const struct outline_entry *entry = &block->entries[i];

		if (entry->setting == given->setting &&
		    (same == given->count || exposure_holds_secret(entry, change->file->folder) ||
		     !text_equal(entry->value, given->values[same++])))
			return true;
	}
	return same < given->count;
}

static bool allow_value(const struct change *change, const struct setting *setting,
                        const char *value)
{
	const struct text_form *form = setting->form;
	struct buffer kept = { 0 };
	struct fault why;
	bool allowed = true;

	if (form && form->mask && strstr(value, SECRET_MASK))
		return refuse_value(change, setting->name, "masked",
		                    "write it in full, without the stars that stand for a secret");
	if (form != &form_device && form != &form_url)
		return true;
	if (!form->read(value, change->file->folder, &kept, &why))
		allowed = refuse_value(change, setting->name, "invalid", why.text);
	else if (form == &form_device && !address_allow_device(buffer_text(&kept), &why))
		allowed = refuse_value(change, setting->name, "device_file_only", why.text);
	else if (form == &form_url && !address_allow_database(buffer_text(&kept), &why))
		allowed = refuse_value(change, setting->name, "url_not_allowed", why.text);
	buffer_free(&kept);
	return allowed;
}

static bool set_value(struct change *change, const struct given *given)
{
	const struct setting *setting = given->setting;
	struct fault why;

	for (size_t i = 0; i < given->count; i++)
		if (!allow_value(change, setting, given->values[i]))
			return false;
	buffer_format(&change->touched, " %s", setting->name);
	return edit_set(&change->text, change->section, change->name, setting, given->values,
	                given->count, &why) ||
	       refuse_value(change, setting->name, "not_one_line", why.text);
}

static bool touches(const struct change *change, const char *name)
{
	return names_include(buffer_text(&change->touched) + (change->touched.length > 0), name);
}

/* Whoever changes where a secret goes must know that secret, or give it up. */
static bool guard_secrets(const struct change *change, const struct setting *steering)
{
	const struct outline_block *block = old_block(change);
	struct fault why;

	for (size_t i = 0; block && i < block->count; i++) {
		const struct setting *held = block->entries[i].setting;

		if (touches(change, held->name) ||
		    !exposure_holds_secret(&block->entries[i], change->file->folder))
			continue;
		if (exposure_may_set(held)) {
			fault_format(&why, "give it again or remove it, because %s changes",
			             steering->name);
			return refuse_value(change, held->name, "secret_again", why.text);
		}
		fault_format(&why, "%s may hold a secret, so this can be changed only in the file",
		             held->name);
		return refuse_value(change, steering->name, "secret_in_file", why.text);
	}
	return true;
}

static bool set_values(struct change *change)
{
	json_t *values = values_of(change).object;
	const struct setting *steering = NULL;
	const char *name = NULL;
	json_t *value = NULL;

	if (!json_is_object(values))
		return refuse_field(body_of(change->request), "values", "it must be an object");
	json_object_foreach (values, name, value) {
		struct given given = { 0 };

		if (!take_given(change, name, value, &given))
			return false;
		if (!differs(change, &given))
			continue;
		if (!set_value(change, &given))
			return false;
		if (!steering && exposure_steers_secrets(change->section, given.setting))
			steering = given.setting;
	}
	return !steering || guard_secrets(change, steering);
}

static bool write_down(struct change *change, enum section_id id, const char *name, const char *key,
                       const char *value)
{
	const struct setting *setting = section_setting(&sections[id], key);
	struct fault why;

	return outline_entry_of(outline_find(&change->file->outline, &sections[id], name),
	                        setting) ||
	       edit_set(&change->text, &sections[id], name, setting, &value, 1, &why) ||
	       refuse(change->request, REFUSE_CONFLICT, "%s: %s", key, why.text);
}

/* With one database the file may leave things unsaid, which a second would change or make wrong. */
static bool spell_out_only_database(struct change *change)
{
	static const struct {
		enum section_id id;
		const char *key;
	} users[] = { { SECTION_MODEM, "inbox" },
		      { SECTION_SMPP, "inbox" },
		      { SECTION_SPOOL, "database" } };
	const struct database_config *only = change->file->config->databases;
	const struct outline *outline = &change->file->outline;
	bool good = write_down(change, SECTION_DATABASE, only->name, "url", only->url);

	for (size_t i = 0; change->kind == CHANGE_ADD && i < outline->count; i++)
		for (size_t j = 0; good && j < COUNT_OF(users); j++)
			if (outline->blocks[i].section == &sections[users[j].id])
				good = write_down(change, users[j].id, outline->blocks[i].name,
				                  users[j].key, only->name);
	return good;
}

static bool edit_text(struct change *change)
{
	struct fault why;

	if (change->kind == CHANGE_REMOVE)
		return edit_remove_section(&change->text, change->section, change->name, &why) ||
		       refuse(change->request, REFUSE_CONFLICT, "%s", why.text);
	if (change->section == &sections[SECTION_DATABASE] &&
	    change->file->config->database_count == 1 && !spell_out_only_database(change))
		return false;
	if (change->kind == CHANGE_ADD &&
	    !edit_add_section(&change->text, change->section, change->name, &why))
		return refuse_name(change, "invalid", why.text);
	return set_values(change);
}

static const struct setting *setting_on_line(const struct outline_block *block, int line)
{
	for (size_t i = 0; i < block->count; i++)
		if (block->entries[i].place.number == line)
			return block->entries[i].setting;
	return NULL;
}

static void refuse_for_other_section(const struct change *change, const struct outline_block *block,
                                     const struct fault *why)
{
	struct request *request = change->request;
	char *heading = text_format("[%s%s%s]", block->section->name, block->name ? " " : "",
	                            block->name ? block->name : "");

	/* The parser would take the removed name for a typing mistake. */
	if (change->kind == CHANGE_REMOVE && strstr(why->text, "there is no ["))
		refuse(request, REFUSE_CONFLICT, "%s still names it; change that first", heading);
	else
		refuse(request, REFUSE_CONFLICT, "%s would then be wrong: %s", heading, why->text);
	give_reason(request, "other_section");
	free(heading);
}

static void refuse_in_own_section(const struct change *change, const struct outline_block *block,
                                  struct mistake mistake, const char *sentence)
{
	const struct setting *setting = setting_on_line(block, mistake.line);
	const char *reason = mistake.between_settings ? "conflict" : "invalid";

	if (!setting && mistake.blamed &&
	    mistake.blamed == section_setting(block->section, mistake.blamed->name) &&
	    !outline_entry_of(block, mistake.blamed)) {
		setting = mistake.blamed;
		reason = "required";
	}
	if (!setting) {
		refuse(change->request, REFUSE_BAD_REQUEST, "%s", sentence);
		give_reason(change->request, "conflict");
		return;
	}

	size_t length = strlen(setting->name);
	if (text_starts_with(sentence, setting->name) && text_starts_with(sentence + length, ": "))
		sentence += length + strlen(": ");
	refuse_value(change, setting->name, reason, sentence);
}

static bool parse_result(struct change *change)
{
	const char *text = buffer_text(&change->text);
	struct outline outline = { 0 };
	struct mistake mistake;
	struct fault why;
	struct fault unread;

	change->config = config_try(text, change->file->path, &mistake, &why);
	if (change->config)
		return true;

	const struct outline_block *block = outline_read(text, &outline, &unread)
	                                            ? outline_block_at(&outline, mistake.line)
	                                            : NULL;
	if (!block)
		refuse(change->request, REFUSE_CONFLICT, "%s", why.text);
	else if (block == outline_find(&outline, change->section, change->name))
		refuse_in_own_section(change, block, mistake, why.text);
	else
		refuse_for_other_section(change, block, &why);
	outline_free(&outline);
	return false;
}

static bool guard_password(const struct change *change)
{
	struct fault why;

	return change->section != &sections[SECTION_DATABASE] ||
	       !(touches(change, "url") || touches(change, "password")) ||
	       address_allow_password(config_database(change->config, change->name), &why) ||
	       refuse_value(change, "password", "password_not_allowed", why.text);
}

/* A webhook without `events` hears of everything once no rule calls it. */
static bool guard_webhooks(const struct change *change)
{
	const struct config *next = change->config;

	for (size_t i = 0; i < next->webhook_count; i++) {
		const struct webhook_config *each = &next->webhooks[i];

		if (!each->events.count && rules_call_webhook(change->file->config, each->name) &&
		    !rules_call_webhook(next, each->name)) {
			refuse(change->request, REFUSE_CONFLICT,
			       "[webhook %s] would then get every message; set its events first",
			       each->name);
			return give_reason(change->request, "other_section");
		}
	}
	return true;
}

/* After the restart, a console that does not open could not put this right. */
static bool guard_console(const struct change *change)
{
	struct fault why;

	return change->section != &sections[SECTION_HTTP] || !touches(change, "listen") ||
	       address_allow_console(change->config->http.listen,
	                             change->request->config->http.listen, &why) ||
	       refuse_value(change, "listen", "invalid", why.text);
}

bool change_work_out(struct change *change)
{
	const struct settings_file *file = change->file;
	const char *version = NULL;

	if (file->locked)
		return refuse_locked(change->request, file->locked, &file->why);
	if (!take_required_text(body_of(change->request), "version", FILE_VERSION_SIZE, &version))
		return false;
	if (!text_equal(version, file->version))
		return refuse_as_changed(change->request);
	change->text.ceiling = CONFIG_LARGEST_FILE;
	buffer_add(&change->text, buffer_text(&file->text), file->text.length);
	return take_section(change) && edit_text(change) && parse_result(change) &&
	       guard_password(change) && guard_webhooks(change) && guard_console(change);
}

void change_free(struct change *change)
{
	config_release(change->config);
	buffer_free(&change->text);
	buffer_free(&change->touched);
}
