/* The table of settings, from which parsing, checks, comparing and the reference page come. */
#pragma once

#include "base/buffer.h"
#include "base/line_syntax.h"
#include "config/config.h"

#define USUAL_DATABASE "main"
#define SECRET_MASK "********"
#define COMMAS ",;\uFF0C\uFF1B\u3001" /* with those that Chinese keyboards give */

enum reload_rule {
	RELOAD_APPLIES,
	RELOAD_REOPENS, /* the modem or database that it belongs to */
	RELOAD_NEEDS_RESTART
};

/* One kind of text, alone or as an item of a list. */
struct text_form {
	const char *name; /* for the reference page */
	enum comment_rule comments;
	const char *separators; /* between a list's items */
	/*
	 * Adds the text as it is kept, or nothing if it means "not set". `folder` is the
	 * configuration file's. `why` quotes no secret.
	 */
	bool (*read)(const char *text, const char *folder, struct buffer *kept, struct fault *why);
	/* For a text that may hold a secret: adds what may be shown of it. */
	void (*mask)(const char *kept, struct buffer *shown);
	/* Whether a request may set it. Never for a text that can name a program or a file. */
	bool over_http;
};

extern const struct text_form form_text, form_password, form_sql, form_path, form_url, form_listen,
	form_name, form_prefix, form_country, form_keyword, form_device, form_imei, form_family,
	form_pin, form_number, form_command, form_cnmi, form_zookeeper, form_sql_name, form_status,
	form_web_url, form_phone_id, form_pattern;

struct setting;

/* How one C type is read and written. */
struct value_type {
	bool (*parse)(const struct setting *setting, const char *text, const char *folder,
	              void *field, struct fault *why);
	/* Adds nothing if it is not set, and a line for each value of a repeated setting. */
	void (*format)(const struct setting *setting, const void *field, struct buffer *text);
	/* Adds what the setting takes, in words. */
	void (*describe)(const struct setting *setting, struct buffer *text);
	void (*release)(void *field); /* optional; leaves it unset */
};

extern const struct value_type type_number, type_duration, type_switch, type_choice, type_language,
	type_window, type_text, type_list, type_repeated;

struct setting {
	const char *name;
	const struct value_type *type;
	size_t offset;
	const struct text_form *form; /* for texts and lists */
	const char *const *choices;   /* in the order of their enum, ending in NULL */
	int64_t lowest;
	int64_t highest;
	const char *preset; /* the default, as in a file; NULL leaves it unset */
	bool secret;        /* also comes from NAME_file or NAME_env, and is never shown */
	bool local_only;    /* only the file can set it, never a request over HTTP */
	enum reload_rule reload;
	const char *help;
};

enum section_id {
	SECTION_SERVICE,
	SECTION_HTTP,
	SECTION_SENDING,
	SECTION_RECEIVING,
	SECTION_DATABASE,
	SECTION_MODEM,
	SECTION_SMPP,
	SECTION_GROUP,
	SECTION_WEBHOOK,
	SECTION_HOOK,
	SECTION_RULE,
	SECTION_MAIL,
	SECTION_SPOOL,
	SECTION_SENDSMS,
	SECTION_COUNT
};

enum {
	SECTION_MAX_SETTINGS = 96,
	CONFIG_LARGEST_FILE = 4 << 20
};

struct section {
	const char *name;
	const char *help;
	const struct setting *settings; /* ends with a NULL name */
	size_t offset;                  /* in struct config, of the struct or the array's pointer */
	/* Only for sections that have a NAME, which is their struct's first member. */
	size_t most;
	size_t size;
	size_t count_offset;
};

extern const struct section sections[SECTION_COUNT];

/* NULL if there is no such kind of section. */
const struct section *section_named(const char *kind);
size_t section_count(const struct section *section, const struct config *config);
/* The struct that holds the settings of one [section]. */
void *section_values(const struct section *section, const struct config *config, size_t index);
/* Adds a zeroed one with this name. The others may move. */
void *section_add(const struct section *section, struct config *config, const char *name);
/* NULL for a section that has no NAME. */
const char *section_label(const struct section *section, const void *values);
/* The struct with this NAME, or NULL. */
void *section_find(const struct section *section, const struct config *config, const char *name);
const struct setting *section_setting(const struct section *section, const char *name);

/* Of a type_choice or type_language. NULL past the last. */
const char *setting_choice(const struct setting *setting, int index);
/* `a` and `b` are structs of the setting's section. */
bool setting_is_same(const struct setting *setting, const void *a, const void *b);

/* Empty, with one holder. */
struct config *config_new(void);

static inline void *setting_field(const struct setting *setting, const void *values)
{
	return (char *)values + setting->offset;
}
