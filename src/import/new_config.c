#include "import/new_config.h"

#include "base/path.h"
#include "base/text.h"
#include "config/draft.h"
#include "config/setting_line.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct new_setting {
	const char *name;
	struct buffer value;
	struct old_setting *origin;
	int line; /* 0 if it is left out */
	bool left_out;
};

struct new_section {
	const char *kind;
	char name[NAME_SIZE]; /* "" if it has none */
	struct new_setting *settings;
	size_t count;
	size_t capacity;
	int line;
	bool left_out;
};

void new_config_free(struct new_config *made)
{
	for (size_t i = 0; i < made->count; i++) {
		for (size_t k = 0; k < made->sections[i]->count; k++)
			buffer_free(&made->sections[i]->settings[k].value);
		free(made->sections[i]->settings);
		free(made->sections[i]);
	}
	free((void *)made->sections);
	buffer_free(&made->advice);
}

static struct new_section *add_section(struct new_config *made, const char *kind, const char *name)
{
	struct new_section *section = memory_new(1, sizeof *section);

	section->kind = kind;
	TEXT_COPY(section->name, name);
	made->sections = (struct new_section **)memory_grow(
		(void *)made->sections, made->count, &made->capacity, sizeof(struct new_section *));
	return made->sections[made->count++] = section;
}

/* Modems, links and groups share their names. */
static struct new_section *find(const struct new_config *made, const char *kind, const char *name)
{
	static const char routes[] = "modem smpp group";

	for (size_t i = 0; i < made->count; i++)
		if (text_alike(made->sections[i]->name, name) &&
		    names_include(names_include(routes, kind) ? routes : kind,
		                  made->sections[i]->kind))
			return made->sections[i];
	return NULL;
}

struct new_section *new_single(struct new_config *made, const char *kind)
{
	struct new_section *section = find(made, kind, "");

	return section ? section : add_section(made, kind, "");
}

struct new_section *new_named(struct new_config *made, const char *kind, const char *wanted)
{
	char start[NAME_SIZE - 8];
	char name[NAME_SIZE];

	TEXT_COPY(start, wanted && *wanted ? wanted : kind);
	for (char *at = start; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_.", *at))
			*at = '-';
	TEXT_COPY(name, start);
	for (size_t number = 2; find(made, kind, name);
	     number = (size_t)greatest((int64_t)number + 1, (int64_t)made->count))
		snprintf(name, sizeof name, "%s-%zu", start, number);
	return add_section(made, kind, name);
}

const char *new_name(const struct new_section *section)
{
	return section->name;
}

void new_set(struct new_section *section, const char *name, struct old_setting *origin,
             const char *format, ...)
{
	struct new_setting setting = { name, .origin = origin };
	va_list arguments;

	va_start(arguments, format);
	char *value = text_format_list(format, arguments);
	va_end(arguments);
	buffer_add_text(&setting.value, value);
	free(value);
	section->settings =
		memory_grow(section->settings, section->count, &section->capacity, sizeof setting);
	section->settings[section->count++] = setting;
}

void new_copy(struct new_section *section, const char *name, struct old_setting *origin)
{
	if (origin)
		new_set(section, name, origin, "%s", origin->value);
}

void new_path(struct new_section *section, const char *name, struct old_setting *origin,
              const char *folder)
{
	if (!origin)
		return;

	char *path = path_from(folder, origin->value);
	int length = (int)strlen(path);

	new_set(section, name, origin, "%.*s",
	        length - (length > 3 && strchr("/\\", path[length - 1])), path);
	free(path);
}

void new_append(struct new_section *section, const char *name, struct old_setting *origin,
                const char *item)
{
	for (size_t i = 0; i < section->count; i++)
		if (text_equal(section->settings[i].name, name)) {
			buffer_format(&section->settings[i].value, ", %s", item);
			return;
		}
	new_set(section, name, origin, "%s", item);
}

/* The event's arguments reach the shell as its own, and are never part of its command line. */
struct new_section *new_hook(struct new_config *made, const char *wanted,
                             struct old_setting *command, const char *events)
{
	struct new_section *hook = new_named(made, "hook", wanted);
	const char *line = command->value;
	bool is_for_windows = isalpha((unsigned char)line[0]) && line[1] == ':';

	/* A bare name is looked for in the PATH. */
	if (is_for_windows || (strchr(line, '/') && !strpbrk(line, " \t\"'\\$`|&;<>()*?[~#="))) {
		new_copy(hook, "command", command);
	} else {
		new_set(hook, "command", command, "/bin/sh");
		new_set(hook, "argument", command, "-c");
		new_set(hook, "argument", command, "%s%s", line,
		        strchr("&;", line[strlen(line) - 1]) ? "" : " \"$@\"");
		new_set(hook, "argument", command, "sh");
	}
	new_set(hook, "events", command, "%s", events);
	return hook;
}

static void add_comment(struct buffer *text, char *comment)
{
	char escaped[2000];

	log_escape(escaped, sizeof escaped, comment);
	buffer_format(text, "# %s\n", escaped);
	free(comment);
}

void comment_add(struct buffer *text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_comment(text, text_format_list(format, arguments));
	va_end(arguments);
}

void new_advise(struct new_config *made, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_comment(&made->advice, text_format_list(format, arguments));
	va_end(arguments);
}

static bool needs_quotes(const struct new_section *section, const struct new_setting *setting)
{
	const char *value = buffer_text(&setting->value);
	const struct setting *declared =
		section_setting(section_named(section->kind), setting->name);

	if (!declared || !declared->form)
		return false;

	char *read = setting_unquote(declared, SOURCE_LINE, value);
	bool differs = !text_equal(read, value);
	free(read);
	return differs;
}

static void write_sections(struct new_config *made, struct buffer *text)
{
	int line = 0;

	for (size_t i = 0; i < made->count; i++) {
		struct new_section *section = made->sections[i];

		if (section->left_out || !section->count)
			continue;
		buffer_format(text, "\n[%s%s%s]\n", section->kind, *section->name ? " " : "",
		              section->name);
		section->line = line += 2;
		for (size_t k = 0; k < section->count; k++) {
			struct new_setting *setting = &section->settings[k];
			const char *quote = needs_quotes(section, setting) ? "\"" : "";

			setting->line = setting->left_out ? 0 : ++line;
			if (!setting->left_out)
				buffer_format(text, "%s = %s%s%s\n", setting->name, quote,
				              buffer_text(&setting->value), quote);
		}
	}
}

static void leave_out_section(struct new_config *made, struct new_section *section,
                              const struct fault *why)
{
	section->left_out = true;
	new_advise(made, "[%s %s] is left out: %s", section->kind, section->name, why->text);
	for (size_t i = 0; i < section->count; i++)
		if (section->settings[i].origin && section->settings[i].origin->fate != FATE_LOST)
			old_lose(section->settings[i].origin, "[%s %s] is left out", section->kind,
			         section->name);
}

/* Without one of its settings, a rule would act on more messages, and a hook run something else. */
static bool leave_out(struct new_config *made, int line, const struct fault *why)
{
	for (size_t i = made->count; i--;) {
		struct new_section *section = made->sections[i];

		if (section->left_out || !section->count || section->line > line)
			continue;
		for (size_t k = 0; k < section->count; k++) {
			struct new_setting *setting = &section->settings[k];

			if (setting->line != line || !setting->origin ||
			    names_include("rule hook webhook database", section->kind))
				continue;
			setting->left_out = true;
			old_lose(setting->origin, "%s", why->text);
			return true;
		}
		leave_out_section(made, section, why);
		return true;
	}
	return false;
}

bool new_config_write(struct new_config *made, struct buffer *text, struct fault *why)
{
	enum {
		MOST_MISTAKES = 200
	};

	for (int mistakes = 0; mistakes < MOST_MISTAKES; mistakes++) {
		struct mistake mistake = { 0 };

		buffer_clear(text);
		write_sections(made, text);

		struct config *config = config_try(buffer_text(text), USUAL_CONFIG, &mistake, why);
		config_release(config);
		if (config)
			return true;
		if (!leave_out(made, mistake.line, why))
			break;
	}
	return fault_within(why, "the result would not load");
}
