#include "config/sections/event_forms.h"

#include "base/text.h"
#include "base/text_template.h"

bool read_one_of(const char *names, const char *advice, const char *text, struct buffer *kept,
                 struct fault *why)
{
	buffer_add_text(kept, text);
	return names_include(names, text) || fault_set(why, "%s", advice);
}

static bool read_event(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	(void)folder;
	return read_one_of("status received call trouble",
	                   "an event is status, received, call or trouble", text, kept, why);
}

const struct text_form form_event_type = { .name = "status, received, call or trouble",
	                                   .separators = ",; \t",
	                                   .read = read_event,
	                                   .over_http = true };

static bool read_template(const char *text, const char *folder, struct buffer *kept,
                          struct fault *why)
{
	(void)folder;
	buffer_add_text(kept, text);
	return text_template_check(text, why);
}

const struct text_form form_template = {
	.name = "a template", .comments = COMMENT_NEVER, .read = read_template, .over_http = true
};
