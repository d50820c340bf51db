#include "base/pattern.h"
#include "base/text.h"
#include "config/declare.h"
#include "config/sections/event_forms.h"

#include <string.h>
#include <unicase.h>

char *keyword_fold(const char *text)
{
	size_t length = 0;
	uint8_t *folded = u8_casefold((const uint8_t *)text, strlen(text) + 1, NULL, UNINORM_NFKC,
	                              NULL, &length);

	if (!folded)
		abort(); /* as memory.h does */
	return (char *)folded;
}

bool rules_call_webhook(const struct config *config, const char *name)
{
	for (size_t i = 0; i < config->rule_count; i++)
		if (text_list_has(&config->rules[i].webhook, name))
			return true;
	return false;
}

bool rules_call_hook(const struct config *config, const char *name)
{
	for (size_t i = 0; i < config->rule_count; i++)
		if (text_list_has(&config->rules[i].hook, name))
			return true;
	return false;
}

static bool parse_pattern(const struct setting *setting, const char *text, const char *folder,
                          void *field, struct fault *why)
{
	struct rule_pattern *pattern = field;

	(void)setting;
	(void)folder;
	*pattern = (struct rule_pattern){ text_new(text), pattern_compile(text, why) };
	return pattern->compiled;
}

static void format_pattern(const struct setting *setting, const void *field, struct buffer *text)
{
	const struct rule_pattern *pattern = field;

	(void)setting;
	if (pattern->text)
		buffer_add_text(text, pattern->text);
}

static void describe_pattern(const struct setting *setting, struct buffer *text)
{
	buffer_add_text(text, setting->form->name);
}

static void release_pattern(void *field)
{
	struct rule_pattern *pattern = field;

	free(pattern->text);
	if (pattern->compiled)
		pattern_free(pattern->compiled);
}

static const struct value_type type_pattern = { parse_pattern, format_pattern, describe_pattern,
	                                        release_pattern };

static bool read_recipient(const char *text, const char *folder, struct buffer *kept,
                           struct fault *why)
{
	return form_number.read(text, folder, kept, why);
}

static const struct text_form form_recipient = {
	.name = "a phone number", .separators = COMMAS, .read = read_recipient, .over_http = true
};

static bool read_sender(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	return form_text.read(text, folder, kept, why);
}

static const struct text_form form_sender = {
	.name = "a number or name", .separators = COMMAS, .read = read_sender, .over_http = true
};

#define OWNER struct rule_config
#define SENDERS(name_, field)                                                                      \
	.name = (name_), .offset = offsetof(OWNER, field), .type = &type_senders,                  \
	.form = &form_sender
#define SENDERS_FILE(name_, field)                                                                 \
	.name = (name_), .offset = offsetof(OWNER, field), .type = &type_senders_file,             \
	.form = &form_path, .local_only = true

const struct setting rule_settings[] = {
	{ SENDERS("senders", senders.only),
	  .help = "Only messages from these. `+4477*` stands for all that begin so." },
	{ SENDERS_FILE("senders_file", senders.only_file),
	  .help = "More of them, one on each line. A reload reads it again." },
	{ SENDERS("except_senders", senders.except), .help = "No messages from these." },
	{ SENDERS_FILE("except_senders_file", senders.except_file), .help = "More of them." },
	{ SENDERS("centres", centres.only), .help = "Only messages through these SMS centres." },
	{ SENDERS_FILE("centres_file", centres.only_file), .help = "More of them." },
	{ SENDERS("except_centres", centres.except),
	  .help = "No messages through these SMS centres." },
	{ SENDERS_FILE("except_centres_file", centres.except_file), .help = "More of them." },
	{ LIST(keywords, form_keyword),
	  .help = "Only messages that begin with one of these words." },
	{ FIELD(pattern, type_pattern), .form = &form_pattern,
	  .help = "Only messages in which this is found." },
	{ LIST(modems, form_name), .help = "Only messages that came in through these, or groups." },
	{ TEXT(database, form_name), .help = "Only messages for this database's inbox." },
	{ TEXT(reply, form_template), .help = "Answers the sender with this text." },
	{ LIST(forward, form_recipient), .help = "Sends `text` to these phones." },
	{ LIST(email, form_mail_address), .help = "Sends `text` to these addresses." },
	{ TEXT(text, form_template), .preset = "{{sender}}: {{body}}",
	  .help = "What `forward` and `email` send." },
	{ TEXT(subject, form_template), .preset = "SMS from {{sender}}",
	  .help = "The subject of the e-mail." },
	{ TEXT(route, form_name),
	  .help = "The modem or group that sends. Unset: a reply leaves where the message came in, "
	          "and a forward as any row does." },
	{ LIST(webhook, form_name), .help = "Gives the message to these webhooks." },
	{ LIST(hook, form_name), .local_only = true, .help = "Gives the message to these hooks." },
	{ SWITCH(drop), .preset = "no",
	  .help = "Keeps the message out of the inbox, and from all later rules." },
	{ SWITCH(last), .preset = "no", .help = "Keeps the message from all later rules." },
	{ NUMBER(reply_limit, 1, BILLION), .preset = "10",
	  .help = "The most replies to one sender in 24 hours. It ends a loop between two "
	          "machines." },
	{ NUMBER(forward_limit, 1, BILLION), .preset = "100",
	  .help = "The most messages of one sender that it forwards in 24 hours." },
	{ 0 },
};
