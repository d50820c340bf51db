#include "import/import.h"

#include "base/text.h"

#include <string.h>

static const char *const programs[] = { "Gammu SMSD", "smstools3", "Kannel" };

/* Values are never shown: any of them may be a secret. */
static void name_setting(const struct old_setting *setting, struct buffer *text)
{
	comment_add(text, "  %s: %s: %s", setting->place, setting->name,
	            setting->reason ? setting->reason : "smsbridge has no such setting");
}

static void name_lost(const struct old_config *old, struct imported *result)
{
	for (const struct old_section *section = old->sections;
	     section < old->sections + old->count; section++)
		for (size_t i = 0; i < section->count; i++) {
			const struct old_setting *setting = &section->settings[i];

			if (setting->fate != FATE_LOST && setting->fate != FATE_UNKNOWN)
				continue;
			if (!result->lost++)
				buffer_add_text(&result->text,
				                "\n# Not carried over, or only in part:\n");
			name_setting(setting, &result->text);
			if (setting->restricts)
				name_setting(setting, &result->restrictions);
		}
}

static void name_not_needed(const struct old_config *old, struct buffer *text)
{
	enum {
		WIDTH = 80
	};
	json_t *seen = json_object();
	struct buffer line = { 0 };

	for (const struct old_section *section = old->sections;
	     section < old->sections + old->count; section++)
		for (size_t i = 0; i < section->count; i++) {
			const char *name = section->settings[i].name;

			if (section->settings[i].fate != FATE_NOT_NEEDED ||
			    json_object_get(seen, name))
				continue;
			if (!json_object_size(seen))
				buffer_add_text(
					text,
					"\n# Not needed, as smsbridge does this in its own way:\n");
			json_object_set_new_nocheck(seen, name, json_true());
			if (line.length && line.length + strlen(name) > WIDTH) {
				comment_add(text, " %s", line.bytes);
				buffer_clear(&line);
			}
			buffer_format(&line, " %s", name);
		}
	if (line.length)
		comment_add(text, " %s", line.bytes);
	buffer_free(&line);
	json_decref(seen);
}

/* People write comments there, though none of the three programs has any after a value. */
static void doubt_comments(const struct old_config *old, struct new_config *made)
{
	for (const struct old_section *section = old->sections;
	     section < old->sections + old->count; section++)
		for (size_t i = 0; i < section->count; i++) {
			const struct old_setting *setting = &section->settings[i];

			if (setting->fate == FATE_CARRIED &&
			    (strstr(setting->value, " #") || strstr(setting->value, " ;")))
				new_advise(made,
				           "%s: the # or ; in %s is taken as part of its value.",
				           setting->place, setting->name);
		}
}

static void translate(struct old_config *old, struct new_config *made, json_t *passwords)
{
	switch (old->program) {
	case OLD_GAMMU:
		import_gammu(old, made);
		break;
	case OLD_SMSTOOLS:
		import_smstools(old, made);
		break;
	case OLD_KANNEL:
		import_kannel(old, made, passwords);
		break;
	}
	doubt_comments(old, made);
}

bool import_config(const char *path, struct imported *result, struct fault *why)
{
	struct old_config old;
	struct new_config made = { 0 };
	struct buffer sections = { 0 };

	*result = (struct imported){ .passwords = json_object() };

	bool done = old_config_read(path, &old, why);
	if (done)
		translate(&old, &made, result->passwords);
	done = done && new_config_write(&made, &sections, why);
	if (done) {
		comment_add(&result->text, "Made from %s, a configuration of %s.", path,
		            programs[old.program]);
		buffer_add_text(&result->text, buffer_text(&sections));
		if (made.advice.length)
			buffer_format(&result->text, "\n%s", made.advice.bytes);
		name_lost(&old, result);
		name_not_needed(&old, &result->text);
	}
	buffer_free(&sections);
	new_config_free(&made);
	old_config_free(&old);
	return done;
}

void imported_free(struct imported *result)
{
	buffer_free(&result->text);
	buffer_free(&result->restrictions);
	json_decref(result->passwords);
}
