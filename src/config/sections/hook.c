#include "base/path.h"
#include "base/text.h"
#include "config/declare.h"
#include "config/sections/event_forms.h"

#include <string.h>

static bool read_program(const char *text, const char *folder, struct buffer *kept,
                         struct fault *why)
{
	if (!strpbrk(text, "/\\"))
		buffer_add_text(kept, text);
	else if (!form_path.read(text, folder, kept, why))
		return false;
	if (strchr(text, ' ') && path_is_absent(buffer_text(kept)))
		return fault_set(why, "there is no such program; name only the program here, and "
		                      "give each argument a line 'argument = ...'");
	return true;
}

static bool read_status(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	(void)folder;
	return read_one_of("sent delivered undelivered failed expired cancelled unknown",
	                   "a status is sent, delivered, undelivered, failed, expired, cancelled "
	                   "or unknown",
	                   text, kept, why);
}

static bool read_argument(const char *text, const char *folder, struct buffer *kept,
                          struct fault *why)
{
	return form_text.read(text, folder, kept, why);
}

static const struct text_form form_program = { .name = "a program", .read = read_program };
static const struct text_form form_argument = { .name = "text",
	                                        .comments = COMMENT_NEVER,
	                                        .read = read_argument };
static const struct text_form form_final_status = {
	.name = "a status", .separators = ",; \t", .read = read_status, .over_http = true
};

static const char *const troubles[] = { "all", "modem_down", NULL };

#define OWNER struct hook_config
const struct setting hook_settings[] = {
	{ TEXT(command, form_program), .local_only = true,
	  .help = "Required: the program. It is run directly, and not by a shell." },
	{ REPEATED(argument, form_argument), .local_only = true,
	  .help = "One argument that comes before the event's own." },
	{ LIST(events, form_event_type), .local_only = true,
	  .help = "Which events run it. Required unless a rule calls it." },
	{ LIST(statuses, form_final_status), .local_only = true,
	  .help = "If set, only these statuses run it." },
	{ SWITCH(reports), .local_only = true, .preset = "no",
	  .help = "Also runs it for each delivery report, as Gammu runs `RunOnReceive`." },
	{ CHOICE(troubles, troubles), .local_only = true, .preset = "all",
	  .help = "With `modem_down`, the only trouble that runs it is a modem that stops "
	          "working." },
	{ TEXT(database, form_name), .local_only = true,
	  .help = "If set, it hears only of this database." },
	{ TEXT(spool, form_name), .local_only = true,
	  .help = "If set, it runs after this spool has written a file, "
	          "and gets the file's name." },
	{ DURATION(timeout, 1, HOUR), .preset = "2m",
	  .help = "After this long, the program and all that it started are ended." },
	{ NUMBER(attempts, 1, 1000), .preset = "1",
	  .help = "How often it runs for an event if it keeps failing." },
	{ 0 },
};
