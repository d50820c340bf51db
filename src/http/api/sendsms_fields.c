#include "http/api/sendsms_fields.h"

#include "http/form.h"

#include <ctype.h>
#include <expat.h>
#include <microhttpd.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

#define HEADER_PREFIX "X-Kannel-"

static const struct {
	const char *old;
	const char *name;
} aliases[] = { { "user", "username" },
	        { "pass", "password" },
	        { "dlrurl", "dlr-url" },
	        { "dlrmask", "dlr-mask" } };

static void add_field(void *fields, const char *name, const char *value, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (text_equal(name, aliases[i].old))
			name = aliases[i].name;
	if (!json_text_at(fields, name))
		json_object_set_new_nocheck(
			fields, name, length ? json_stringn_nocheck(value, length) : json_null());
}

static enum MHD_Result add_parameter(void *fields, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
	(void)kind;
	form_decode(name, value, add_field, fields);
	return MHD_YES;
}

/* As a part of a query. A header may also be hex digits. */
static void add_encoded(json_t *fields, const char *name, const char *value)
{
	char *bytes = text_new(value);
	size_t length = strlen(value);

	if (!text_equal(name, "udh") || sodium_hex2bin((unsigned char *)bytes, length, value,
	                                               length, NULL, &length, NULL) != 0) {
		for (size_t i = 0; value[i]; i++)
			bytes[i] = (char)(value[i] == '+' ? ' ' : value[i]);
		length = MHD_http_unescape(bytes);
	}
	add_field(fields, name, bytes, length);
	free(bytes);
}

static enum MHD_Result add_header(void *fields, enum MHD_ValueKind kind, const char *header,
                                  const char *value)
{
	char name[NAME_SIZE];

	(void)kind;
	if (!value || strncasecmp(header, HEADER_PREFIX, strlen(HEADER_PREFIX)) != 0)
		return MHD_YES;
	TEXT_COPY(name, header + strlen(HEADER_PREFIX));
	for (char *at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (text_equal(name, "udh"))
		add_encoded(fields, name, value);
	else
		add_field(fields, name, value, strlen(value));
	return MHD_YES;
}

#define SUBMIT "/message/submit/"

static const struct {
	const char *path;
	const char *name;
} elements[] = {
	{ "from/user", "username" },
	{ "from/username", "username" },
	{ "from/pass", "password" },
	{ "from/password", "password" },
	{ "from/account", "account" },
	{ "from/binfo", "binfo" },
	{ "oa/number", "from" },
	{ "da/number", "to" },
	{ "ud", "text" },
	{ "udh", "udh" },
	{ "smsc", "smsc" },
	{ "pid", "pid" },
	{ "rpi", "rpi" },
	{ "dcs/mclass", "mclass" },
	{ "dcs/mwi", "mwi" },
	{ "dcs/coding", "coding" },
	{ "dcs/compress", "compress" },
	{ "dcs/alt-dcs", "alt-dcs" },
	{ "statusrequest/dlr-mask", "dlr-mask" },
	{ "statusrequest/dlr-url", "dlr-url" },
	{ "vp/delay", "validity" },
	{ "timing/delay", "deferred" },
	{ "priority", "priority" },
	{ "meta-data", "meta-data" },
};

struct document {
	XML_Parser parser;
	json_t *fields;
	struct buffer path;
	struct buffer text;
	struct buffer numbers;
};

static void on_start(void *context, const char *name, const char **attributes)
{
	struct document *document = context;

	(void)attributes;
	buffer_format(&document->path, "/%s", name);
	buffer_clear(&document->text);
	if (document->path.overflowed)
		XML_StopParser(document->parser, XML_FALSE);
}

static void on_text(void *context, const char *text, int length)
{
	buffer_add(&((struct document *)context)->text, text, (size_t)length);
}

static void add_element(struct document *document, const char *name)
{
	static const char blanks[] = " \t\r\n";
	struct buffer *text = &document->text;

	buffer_drop(text, strspn(buffer_text(text), blanks));
	while (text->length && strchr(blanks, text->bytes[text->length - 1]))
		buffer_cut(text, text->length - 1);
	if (text_equal(name, "to"))
		buffer_format(&document->numbers, "%s ", buffer_text(text));
	else if (text_equal(name, "text") || text_equal(name, "udh"))
		add_encoded(document->fields, name, buffer_text(text));
	else
		add_field(document->fields, name, buffer_text(text), text->length);
}

static void on_end(void *context, const char *name)
{
	struct document *document = context;
	const char *path = buffer_text(&document->path);

	if (document->path.overflowed)
		return;
	for (size_t i = 0; text_starts_with(path, SUBMIT) && i < COUNT_OF(elements); i++)
		if (text_equal(path + strlen(SUBMIT), elements[i].path))
			add_element(document, elements[i].name);
	buffer_cut(&document->path, document->path.length - strlen(name) - 1);
	buffer_clear(&document->text);
}

static void on_entity(void *context, const char *name, int is_parameter, const char *value,
                      int length, const char *base, const char *system, const char *public,
                      const char *notation)
{
	(void)name, (void)is_parameter, (void)value, (void)length;
	(void)base, (void)system, (void)public, (void)notation;
	XML_StopParser(((struct document *)context)->parser, XML_FALSE);
}

/* It is the character set of what <ud> holds in escapes. */
static void on_declaration(void *context, const char *version, const char *encoding, int standalone)
{
	(void)version;
	(void)standalone;
	if (encoding)
		add_field(((struct document *)context)->fields, "charset", encoding,
		          strlen(encoding));
}

static bool read_xml(const struct buffer *body, json_t *fields, struct fault *why)
{
	struct document document = { XML_ParserCreate(NULL), fields, .path.ceiling = 1000 };

	if (!document.parser)
		return fault_set(why, "XML body could not be read, rejected");
	XML_SetUserData(document.parser, &document);
	XML_SetElementHandler(document.parser, on_start, on_end);
	XML_SetCharacterDataHandler(document.parser, on_text);
	XML_SetEntityDeclHandler(document.parser, on_entity);
	XML_SetXmlDeclHandler(document.parser, on_declaration);

	bool read = XML_Parse(document.parser, buffer_text(body), (int)body->length, XML_TRUE) ==
	            XML_STATUS_OK;
	if (document.numbers.length)
		add_field(fields, "to", document.numbers.bytes, document.numbers.length);
	add_field(fields, "charset", "UTF-8", strlen("UTF-8"));
	XML_ParserFree(document.parser);
	buffer_free(&document.path);
	buffer_free(&document.text);
	buffer_free(&document.numbers);
	return read || fault_set(why, "XML body misformed, rejected");
}

static void add_charset(json_t *fields, const char *content_type)
{
	static const char parameter[] = "charset=";

	for (const char *at = content_type; *at; at++)
		if (strncasecmp(at, parameter, strlen(parameter)) == 0) {
			const char *name = at + strlen(parameter);

			name += *name == '"';
			add_field(fields, "charset", name, strcspn(name, "\"; "));
		}
}

static bool read_all(const struct request *request, json_t *fields, struct fault *why)
{
	const struct raw_request *raw = &request->raw;
	const char *type = raw->content_type;

	MHD_get_connection_values(raw->connection, MHD_GET_ARGUMENT_KIND, add_parameter, fields);
	if (!text_equal(raw->method, "POST"))
		return true;
	MHD_get_connection_values(raw->connection, MHD_HEADER_KIND, add_header, fields);
	if (!raw->body->length)
		return true;
	if (media_type_is(type, "text/xml"))
		return read_xml(raw->body, fields, why);
	if (media_type_is_form(type))
		return form_read(raw->connection, type, raw->body, add_field, fields) ||
		       fault_set(why, "Form misformed, rejected");
	if (*type && !media_type_is(type, "text/plain") &&
	    !media_type_is(type, "application/octet-stream"))
		return fault_set(why, "Invalid content-type");
	if (!media_type_is(type, "text/plain"))
		add_field(fields, "coding", "1", 1);
	add_charset(fields, type);
	add_field(fields, "text", raw->body->bytes, raw->body->length);
	return true;
}

bool sendsms_read_fields(const struct request *request, json_t *fields, struct fault *why)
{
	const char *name = NULL;
	json_t *value = NULL;

	if (!read_all(request, fields, why))
		return false;
	json_object_foreach (fields, name, value)
		if (json_is_string(value) && !names_include("text udh", name) &&
		    strlen(json_string_value(value)) != json_string_length(value))
			return fault_set(why, "Field with a NUL misformed, rejected");
	return true;
}
