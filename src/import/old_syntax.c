/* Reads the three programs' files. In all of them a comment is a whole line. */
#include "base/line_syntax.h"
#include "base/path.h"
#include "base/text.h"
#include "config/text_file.h"
#include "import/old_config.h"
#include "spool/directory.h"

#include <string.h>

enum {
	LARGEST_FILE = 1 << 20,
	MOST_INCLUDES = 1000,
	DEEPEST_INCLUDE = 16,
	MOST_SETTINGS = 20000
};

struct reader {
	struct old_config *old;
	struct old_section *section; /* NULL between Kannel's groups */
	size_t settings;
	int includes;
	int depth;
};

static bool read_file(struct reader *reader, const char *path, struct fault *why);

static void begin_section(struct reader *reader, char *name)
{
	struct old_config *old = reader->old;

	old->sections =
		memory_grow(old->sections, old->count, &old->capacity, sizeof *old->sections);
	reader->section = &old->sections[old->count++];
	*reader->section = (struct old_section){ .name = name };
}

/* A heading that comes again goes on with its section. */
static void read_heading(struct reader *reader, const char *line)
{
	char *name = syntax_trim(line + 1, strcspn(line + 1, "]"));

	if ((reader->section = old_section(reader->old, name)))
		free(name);
	else
		begin_section(reader, name);
}

static void remove_kannel_quotes(char *value)
{
	size_t length = strlen(value);
	size_t kept = 0;

	if (length < 2 || value[0] != '"' || value[length - 1] != '"')
		return;
	for (size_t i = 1; i + 1 < length; i++) {
		i += value[i] == '\\' && i + 2 < length && strchr("\\\"", value[i + 1]);
		value[kept++] = value[i];
	}
	value[kept] = '\0';
}

/* Takes the text after the =. smstools3 chooses the first of "? one | other". */
static char *value_of(enum old_program program, const char *text)
{
	char *value = syntax_trim(text, strlen(text));

	if (program == OLD_KANNEL)
		remove_kannel_quotes(value);
	if (program != OLD_SMSTOOLS || *value != '?')
		return value;

	char *first = syntax_trim(value + 1, strcspn(value + 1, "|"));
	free(value);
	return first;
}

static void add_name(void *context, const char *name)
{
	buffer_format(context, "%s/", name);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

// NOLINTBEGIN(misc-no-recursion): as deep as DEEPEST_INCLUDE

static bool read_folder(struct reader *reader, const struct directory *folder, struct fault *why)
{
	struct buffer listed = { 0 };
	bool read = directory_list(folder, add_name, &listed, why);
	struct text_list names = old_split(buffer_text(&listed), "/");

	if (names.count)
		qsort((void *)names.items, names.count, sizeof *names.items, by_text);
	for (size_t i = 0; read && i < names.count; i++) {
		char *path = path_from(directory_path(folder), names.items[i]);
		struct file_stamp stamp;

		read = directory_examine(folder, names.items[i], &stamp, why) == ENTRY_FOLDER ||
		       read_file(reader, path, why);
		free(path);
	}
	old_list_free(&names);
	buffer_free(&listed);
	return read;
}

static bool include(struct reader *reader, const char *name, struct fault *why)
{
	if (++reader->includes > MOST_INCLUDES || reader->depth == DEEPEST_INCLUDE)
		return fault_set(why, "too many includes; does a file include itself?");

	char *path = path_from(reader->old->folder, name);
	struct directory *folder = directory_open(path, why);

	reader->depth++;
	bool read = folder ? read_folder(reader, folder, why) : read_file(reader, path, why);
	reader->depth--;
	directory_close(folder);
	free(path);
	return read;
}

/* Takes the setting's texts. */
static bool add_setting(struct reader *reader, struct old_setting setting, struct fault *why)
{
	bool is_kannel = reader->old->program == OLD_KANNEL;
	bool added = true;

	if (is_kannel && text_alike(setting.name, "include")) {
		added = include(reader, setting.value, why);
	} else if (is_kannel && text_alike(setting.name, "group") && reader->section &&
	           !*reader->section->name) {
		free(reader->section->name);
		reader->section->name = text_new(setting.value);
	} else if (is_kannel && text_alike(setting.name, "group")) {
		begin_section(reader, text_new(setting.value));
	} else {
		if (!reader->section)
			begin_section(reader, text_new(""));

		struct old_section *section = reader->section;
		section->settings = memory_grow(section->settings, section->count,
		                                &section->capacity, sizeof setting);
		section->settings[section->count++] = setting;
		return true;
	}
	free(setting.name);
	free(setting.value);
	free(setting.place);
	return added;
}

static bool read_line(struct reader *reader, const char *line, const char *path, int number,
                      struct fault *why)
{
	enum old_program program = reader->old->program;
	const char *equals = strchr(line, '=');

	if (!*line && program == OLD_KANNEL)
		reader->section = NULL;
	if (!*line || syntax_starts_comment(*line))
		return true;
	if (++reader->settings > MOST_SETTINGS)
		return fault_set(why, "%s:%d: there are more than %d settings", path, number,
		                 MOST_SETTINGS);
	if (*line == '[' && program != OLD_KANNEL) {
		read_heading(reader, line);
		return true;
	}
	if (!equals)
		return fault_set(why, "%s:%d: this line has no =", path, number);
	return add_setting(reader,
	                   (struct old_setting){ syntax_trim(line, (size_t)(equals - line)),
	                                         value_of(program, equals + 1),
	                                         .place = text_format("%s:%d", path, number) },
	                   why);
}

static bool read_file(struct reader *reader, const char *path, struct fault *why)
{
	struct buffer content = { .ceiling = LARGEST_FILE };
	bool read = text_file_read(path, &content, why);
	const char *rest = past_byte_order_mark(buffer_text(&content));

	for (int number = 1; read && *rest; number++) {
		char *line = syntax_next_line(&rest);

		read = read_line(reader, line, path, number, why);
		free(line);
	}
	buffer_free(&content);
	return read;
}

// NOLINTEND(misc-no-recursion)

/* By a line that only one of them has. smstools3 too has a `group`, so Kannel is last. */
static bool tell_program(const char *path, enum old_program *program, struct fault *why)
{
	struct buffer content = { .ceiling = LARGEST_FILE };
	bool read = text_file_read(path, &content, why);
	bool gammu = false;
	bool smstools = false;
	bool kannel = false;

	for (const char *rest = past_byte_order_mark(buffer_text(&content)); read && *rest;) {
		char *line = syntax_next_line(&rest);
		char *name = syntax_trim(line, strcspn(line, "="));

		gammu |= text_alike(name, "[smsd]");
		smstools |= text_alike(name, "devices");
		kannel |= text_alike(name, "group") || text_alike(name, "include");
		free(name);
		free(line);
	}
	buffer_free(&content);
	*program = smstools ? OLD_SMSTOOLS : gammu ? OLD_GAMMU : OLD_KANNEL;
	return read &&
	       (gammu || smstools || kannel ||
	        fault_set(why,
	                  "%s is no gammu-smsdrc (with [smsd]), smsd.conf (with devices =) or "
	                  "kannel.conf (with group =)",
	                  path));
}

bool old_config_read(const char *path, struct old_config *old, struct fault *why)
{
	*old = (struct old_config){ .folder = path_folder(path) };
	return tell_program(path, &old->program, why) &&
	       read_file(&(struct reader){ .old = old }, path, why);
}
