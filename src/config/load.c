/* From a file's headings and settings to a struct config. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/draft.h"
#include "config/reload.h"
#include "config/setting_line.h"
#include "config/syntax.h"
#include "config/text_file.h"

#include <assert.h>
#include <string.h>

/* The ways to read a file other than the usual one. */
struct reading {
	bool only_state_dir;
	const struct config *running; /* whose values stay where a change needs a restart */
	struct mistake *mistake;      /* is filled in on failure */
};

static char *fetch_from_file(const char *given, const char *folder, struct fault *why)
{
	char *path = path_from(folder, given);
	char *secret = text_file_secret(path, why);

	free(path);
	return secret;
}

static char *fetch_from_environment(const char *given, struct fault *why)
{
	const char *secret = getenv(given);

	if (secret && *secret)
		return text_new(secret);
	/* What does not look like a variable's name may be the secret itself. */
	if (*given < 'A' || given[strspn(given, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")])
		fault_format(why, "the environment has no variable of that name; give just the "
		                  "name, and set the variable");
	else
		fault_format(why, "the environment variable %s is not set", given);
	return NULL;
}

static char *value_text(const struct draft *draft, const struct setting *setting,
                        enum value_source source, const char *raw, struct fault *why)
{
	char *given = setting_unquote(setting, source, raw);
	char *text = NULL;

	if (!*given)
		fault_format(why, "it has no value; give it one, or remove the line");
	else if (source == SOURCE_FILE)
		text = fetch_from_file(given, draft->folder, why);
	else if (source == SOURCE_ENVIRONMENT)
		text = fetch_from_environment(given, why);
	else
		text = text_new(given);
	free(given);
	return text;
}

static bool take_setting(void *owner, const char *name, const char *raw, struct fault *why)
{
	struct draft *draft = owner;
	enum value_source source = SOURCE_LINE;

	if (!draft->block_count)
		return hint_setting(NULL, name, why);

	struct block *block = &draft->blocks[draft->block_count - 1];
	const struct setting *setting = setting_named(block->section, name, &source);
	if (!setting)
		return hint_setting(block->section, name, why);

	int *line = &block->setting_lines[setting - block->section->settings];
	if (*line && setting->type != &type_repeated)
		return fault_set(why, "%s is already set on line %d; %s", setting->name, *line,
		                 setting->type == &type_list ? "make one list, with commas"
		                                             : "remove one of the two");
	*line = draft->line;

	void *values = section_values(block->section, draft->config, block->index);
	char *text = value_text(draft, setting, source, raw, why);
	bool parsed = text && setting->type->parse(setting, text, draft->folder,
	                                           setting_field(setting, values), why);
	free(text);
	return parsed || fault_within(why, "%s", name);
}

static void apply_presets(const struct section *section, void *values)
{
	for (const struct setting *setting = section->settings; setting->name; setting++) {
		struct fault why;
		bool valid = !setting->preset ||
		             setting->type->parse(setting, setting->preset, NULL,
		                                  setting_field(setting, values), &why);

		assert(valid);
		(void)valid;
	}
}

const struct block *draft_block(const struct draft *draft, const void *values)
{
	for (size_t i = 0; i < draft->block_count; i++) {
		const struct block *block = &draft->blocks[i];

		if (section_values(block->section, draft->config, block->index) == values)
			return block;
	}
	return NULL;
}

bool draft_blame(struct draft *draft, const void *values, const char *name)
{
	const struct block *block = draft_block(draft, values);

	if (!block)
		return false;
	draft->blamed = section_setting(block->section, name);

	int line = block->setting_lines[draft->blamed - block->section->settings];
	draft->line = line ? line : block->line;
	return line != 0;
}

static bool check_label(const struct draft *draft, const struct section *section, const char *label,
                        struct fault *why)
{
	struct buffer kept = { 0 };

	if (!section->most)
		return !label || fault_set(why, "[%s] takes no name", section->name);
	if (!label)
		return fault_set(why, "[%s] needs a name, as in [%s office]", section->name,
		                 section->name);
	if (section_count(section, draft->config) == section->most)
		return fault_set(why, "there can be at most %zu [%s] sections", section->most,
		                 section->name);

	bool valid = form_name.read(label, NULL, &kept, why);
	buffer_free(&kept);
	return valid;
}

static bool open_block(struct draft *draft, const struct section *section, const char *label,
                       struct fault *why)
{
	if (!label && section == &sections[SECTION_DATABASE])
		label = USUAL_DATABASE;
	if (!check_label(draft, section, label, why))
		return false;

	const struct block *twin = draft_block(draft, section_find(section, draft->config, label));
	if (twin)
		return fault_set(why, "[%s%s%s] is already on line %d; merge the two%s",
		                 section->name, label ? " " : "", label ? label : "", twin->line,
		                 label ? ", or rename one" : "");
	if (label)
		apply_presets(section, section_add(section, draft->config, label));
	draft->blocks = memory_grow(draft->blocks, draft->block_count, &draft->block_capacity,
	                            sizeof *draft->blocks);
	draft->blocks[draft->block_count++] = (struct block){
		.section = section,
		.index = section_count(section, draft->config) - 1,
		.line = draft->line,
	};
	return true;
}

static bool take_heading(void *owner, const char *kind, const char *label, struct fault *why)
{
	const struct section *section = section_named(kind);

	return section ? open_block(owner, section, label, why) : hint_section(kind, why);
}

static void add_usual_database(struct config *config)
{
	const struct section *section = &sections[SECTION_DATABASE];
	struct database_config *database = section_add(section, config, USUAL_DATABASE);
	char *path = path_from(config->service.state_dir, "smsbridge.db");

	apply_presets(section, database);
	database->url = text_format("sqlite:%s", path);
	free(path);
}

static bool take_only_state_dir(void *owner, const char *name, const char *raw, struct fault *why)
{
	return !text_alike(name, "state_dir") || take_setting(owner, name, raw, why);
}

static void copy_value(const struct setting *setting, const void *from, void *to)
{
	struct buffer text = { 0 };
	struct fault why;

	setting->type->format(setting, setting_field(setting, from), &text);
	if (setting->type->release)
		setting->type->release(setting_field(setting, to));

	bool valid = !text.length || setting->type->parse(setting, text.bytes, NULL,
	                                                  setting_field(setting, to), &why);
	assert(valid);
	(void)valid;
	buffer_free(&text);
}

static void keep_until_restart(const struct config *running, struct config *next)
{
	for (const struct section *section = sections; section < sections + SECTION_COUNT;
	     section++)
		for (const struct setting *each = section->settings; each->name; each++)
			if (!section->most && each->reload == RELOAD_NEEDS_RESTART)
				copy_value(each, section_values(section, running, 0),
				           section_values(section, next, 0));
}

static struct config *parse(const char *text, const char *origin, struct reading reading,
                            struct fault *why)
{
	struct draft draft = { .config = config_new(), .folder = path_folder(origin) };
	struct syntax_events events = { &draft, take_heading,
		                        reading.only_state_dir ? take_only_state_dir
		                                               : take_setting };

	for (size_t i = 0; i < SECTION_COUNT; i++)
		if (!sections[i].most)
			apply_presets(&sections[i], section_values(&sections[i], draft.config, 0));

	bool valid = syntax_read(text, &events, &draft.line, why);
	if (valid && reading.running)
		keep_until_restart(reading.running, draft.config);
	if (valid && !draft.config->database_count)
		add_usual_database(draft.config);
	if (!valid || !(reading.only_state_dir || draft_relate(&draft, why))) {
		if (reading.mistake)
			*reading.mistake = (struct mistake){ draft.line, valid, draft.blamed };
		else
			fault_prefix(why, "%s:%d", origin, draft.line);
		config_release(draft.config);
		draft.config = NULL;
	}
	free(draft.blocks);
	free(draft.folder);
	return draft.config;
}

static struct config *load(const char *path, struct reading reading, struct fault *why)
{
	struct buffer content = { .ceiling = CONFIG_LARGEST_FILE };
	struct config *config = NULL;

	if (text_file_read(path, &content, why))
		config = parse(buffer_text(&content), path, reading, why);
	else if (!file_exists(path))
		fault_format(why, "%s; name the configuration with --config FILE", why->text);
	if (config)
		config->path = path_from(NULL, path);
	buffer_free(&content);
	return config;
}

struct config *config_parse(const char *text, const char *origin, struct fault *why)
{
	return parse(text, origin, (struct reading){ 0 }, why);
}

struct config *config_try(const char *text, const char *path, struct mistake *mistake,
                          struct fault *why)
{
	return parse(text, path, (struct reading){ .mistake = mistake }, why);
}

struct config *config_load(const char *path, struct fault *why)
{
	return load(path, (struct reading){ 0 }, why);
}

struct config *config_load_again(const struct config *running, const char **waiting,
                                 struct fault *why)
{
	struct config *next = config_load(running->path, why);

	*waiting = next ? config_needs_restart(running, next) : NULL;
	if (!*waiting)
		return next;
	config_release(next);
	next = load(running->path, (struct reading){ .running = running }, why);
	if (!next)
		fault_format(why, "a change to %s needs a restart", *waiting);
	return next;
}

char *config_load_state_dir(const char *path, struct fault *why)
{
	struct config *config = load(path, (struct reading){ .only_state_dir = true }, why);
	char *state_dir = config ? text_new(config->service.state_dir) : NULL;

	config_release(config);
	return state_dir;
}
