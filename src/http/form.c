#include "http/form.h"

#include "base/text.h"

#include <microhttpd.h>
#include <string.h>
#include <strings.h>

#define NUMBER_PARAMETERS "to recipient recipients recipients[] sender from number phone q"
#define TIME_PARAMETERS "since until send_at expires_at"

enum {
	MOST_FIELDS = 1000,
	PART_BUFFER = 4096
};

bool media_type_is(const char *content_type, const char *type)
{
	return strcspn(content_type, "; \t") == strlen(type) &&
	       strncasecmp(content_type, type, strlen(type)) == 0;
}

bool media_type_is_form(const char *content_type)
{
	return media_type_is(content_type, MHD_HTTP_POST_ENCODING_FORM_URLENCODED) ||
	       media_type_is(content_type, MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA);
}

/*
 * A plus that was not escaped has become a space. A program that writes a space as + also escapes
 * its commas. No calling code starts with 0.
 */
static void restore_in_numbers(char *raw)
{
	for (char *at = raw; *at; at++) {
		bool starts_number = at == raw || at[-1] == ',' || (at[-1] == ' ' && *raw == '+') ||
		                     (at - raw >= 3 && text_starts_with(at - 3, "%20"));

		if (starts_number && at[0] == ' ' && at[1] >= '1' && at[1] <= '9')
			*at = '+';
	}
}

static void restore_in_time(char *raw)
{
	char *space = strrchr(raw, ' ');

	if (space && strlen(space) == strlen("+08:00"))
		*space = '+';
}

void form_decode(const char *raw_name, const char *raw_value, form_taker *take, void *context)
{
	char *name = text_new(raw_name);
	char *value = text_new(raw_value ? raw_value : "");

	MHD_http_unescape(name);
	if (names_include(NUMBER_PARAMETERS, name))
		restore_in_numbers(value);
	if (names_include(TIME_PARAMETERS, name))
		restore_in_time(value);

	size_t length = MHD_http_unescape(value);
	take(context, name, value, length);
	free(value);
	free(name);
}

static bool read_pairs(const struct buffer *body, form_taker *take, void *context)
{
	char *text = text_new(buffer_text(body));
	bool whole = strlen(text) == body->length;
	char *rest = NULL;
	size_t count = 0;

	for (char *plus = text; (plus = strchr(plus, '+'));)
		*plus = ' ';
	for (char *pair = strtok_r(text, "&", &rest); pair && count++ < MOST_FIELDS;
	     pair = strtok_r(NULL, "&", &rest)) {
		char *value = strchr(pair, '=');

		if (value)
			*value++ = '\0';
		form_decode(pair, value, take, context);
	}
	free(text);
	return whole && count <= MOST_FIELDS;
}

struct parts {
	form_taker *take;
	void *context;
	size_t count;
	char *name;
	struct buffer value;
};

static void end_part(struct parts *parts)
{
	if (parts->name)
		parts->take(parts->context, parts->name, buffer_text(&parts->value),
		            parts->value.length);
	free(parts->name);
	parts->name = NULL;
	buffer_free(&parts->value);
}

static enum MHD_Result add_to_part(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *file_name, const char *type, const char *encoding,
                                   const char *bytes, uint64_t offset, size_t length)
{
	struct parts *parts = context;

	(void)kind;
	(void)file_name;
	(void)type;
	(void)encoding;
	if (!offset) {
		end_part(parts);
		parts->name = text_new(name ? name : "");
		parts->count++;
	}
	buffer_add(&parts->value, bytes, length);
	return parts->count <= MOST_FIELDS ? MHD_YES : MHD_NO;
}

bool form_read(struct MHD_Connection *connection, const char *content_type,
               const struct buffer *body, form_taker *take, void *context)
{
	if (media_type_is(content_type, MHD_HTTP_POST_ENCODING_FORM_URLENCODED))
		return read_pairs(body, take, context);

	struct parts parts = { take, .context = context };
	struct MHD_PostProcessor *reader =
		MHD_create_post_processor(connection, PART_BUFFER, add_to_part, &parts);
	bool read = reader && MHD_post_process(reader, buffer_text(body), body->length) == MHD_YES;

	read = reader && MHD_destroy_post_processor(reader) == MHD_YES && read;
	end_part(&parts);
	return read;
}
