#include "base/text_template.h"
#include "config/declare.h"
#include "config/sections/event_forms.h"

#include <string.h>
#include <strings.h>

#define TOKEN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

const char *const webhook_methods[] = { "POST", "PUT", "PATCH", "GET", NULL };

bool webhook_has_template(const struct webhook_config *webhook)
{
	bool has = webhook->body || webhook->method == WEBHOOK_GET ||
	           text_template_has_fields(webhook->url);

	for (size_t i = 0; i < webhook->header.count; i++)
		has |= text_template_has_fields(webhook->header.items[i]);
	return has;
}

/* A message must not choose the host. */
static bool read_url(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	const char *host = strstr(text, "://");

	if (host && host[3 + strcspn(host + 3, "/?{")] == '{')
		return fault_set(why, "a {{field}} can stand only after the host");
	return form_web_url.read(text, folder, kept, why) && text_template_check(text, why);
}

static bool read_header(const char *text, const char *folder, struct buffer *kept,
                        struct fault *why)
{
	size_t name = strspn(text, TOKEN);

	if (!name || text[name] != ':' || strpbrk(text, "\r\n"))
		return fault_set(why, "write a name, a colon and a value, as in Priority: high");
	if (name == strlen("Content-Type") && strncasecmp(text, "Content-Type", name) == 0)
		return fault_set(
			why, "set content_type instead, as it also decides how fields are escaped");
	return form_template.read(text, folder, kept, why);
}

static bool read_media_type(const char *text, const char *folder, struct buffer *kept,
                            struct fault *why)
{
	if (!strchr(text, '/') || text[strspn(text, TOKEN "/+;= ")])
		return fault_set(why, "write a type such as application/json or text/plain");
	return form_text.read(text, folder, kept, why);
}

static bool read_body(const char *text, const char *folder, struct buffer *kept, struct fault *why)
{
	return form_template.read(text, folder, kept, why);
}

static void mask(const char *kept, struct buffer *shown)
{
	form_password.mask(kept, shown);
}

static const struct text_form form_url_template = { .name = "a URL",
	                                            .comments = COMMENT_AFTER_URL,
	                                            .read = read_url,
	                                            .over_http = true,
	                                            .mask = mask };
static const struct text_form form_header = { .name = "`Name: value`",
	                                      .comments = COMMENT_NEVER,
	                                      .read = read_header,
	                                      .over_http = true,
	                                      .mask = mask };
/* Some services take their key in it. */
static const struct text_form form_body = { .name = "a template",
	                                    .comments = COMMENT_NEVER,
	                                    .read = read_body,
	                                    .over_http = true,
	                                    .mask = mask };
static const struct text_form form_media_type = { .name = "a media type",
	                                          .comments = COMMENT_NEVER,
	                                          .read = read_media_type,
	                                          .over_http = true };

#define OWNER struct webhook_config
const struct setting webhook_settings[] = {
	{ TEXT(url, form_url_template), .secret = true,
	  .help = "Required: where events are sent. After the host it may hold fields." },
	{ TEXT(secret, form_password), .secret = true,
	  .help = "The key with which requests are signed, of at least 16 characters. Required "
	          "unless it has a template or a header." },
	{ LIST(events, form_event_type),
	  .help = "Which events it hears of. Unset: none if a rule calls it; else `status`, "
	          "`received` and `trouble`, but a template needs this setting." },
	{ TEXT(database, form_name), .help = "If set, it hears only of this database." },
	{ CHOICE(method, webhook_methods), .preset = "POST", .help = "The HTTP method." },
	{ REPEATED(header, form_header), .secret = true,
	  .help = "One more header. Its value may hold fields." },
	{ TEXT(body, form_body), .secret = true,
	  .help = "The body of a request for one event. Unset: the events as JSON." },
	{ TEXT(content_type, form_media_type), .preset = "application/json",
	  .help = "The type of `body`, which also decides how its fields are escaped." },
	{ TEXT(ca_file, form_path), .help = "Certificates to trust, in place of the system's." },
	{ DURATION(timeout, 1, HOUR), .preset = "10s", .help = "The longest wait for its answer." },
	{ 0 },
};
