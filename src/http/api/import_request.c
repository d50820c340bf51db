/* Reads an import's request: the options, the file, its columns and the text. */
#include "http/api/import.h"

#include "http/reason.h"
#include "sheet/format.h"

#include <sodium.h>
#include <string.h>

#define IMPORT_FIELDS                                                                              \
	"csv xlsx sheet region header_row recipient_column body skip_bad_rows "                    \
	"keep_repeats retry_failed checksum reasons "

enum {
	LONGEST_NAME = 1000,
	LONGEST_REGION_TEXT = 60
};

bool import_refuse(const struct import *import, const char *field, const char *reason,
                   const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *sentence = text_format_list(format, arguments);
	va_end(arguments);
	refuse_field(body_of(import->request), field, "%s", sentence);
	give_reason(import->request, reason);
	if (import->sheet.tabs) /* so that another one can be chosen */
		json_object_set(import->request->reply.json, "sheets", import->sheet.tabs);
	free(sentence);
	return false;
}

bool import_refuse_column(const struct import *import, const char *field, const char *reason,
                          const char *sentence)
{
	struct buffer names = { 0 };

	for (size_t i = 0; i < json_array_size(import->columns.names); i++)
		buffer_format(&names, "%s%s", i ? ", " : "", column_name(&import->columns, i));
	import_refuse(import, field, reason, "%s; the columns are: %s", sentence,
	              buffer_text(&names));
	json_object_set(import->request->reply.json, "columns", import->columns.names);
	buffer_free(&names);
	return false;
}

const char *import_file_field(const struct import *import)
{
	return json_text_at(import->request->body, "xlsx") ? "xlsx" : "csv";
}

static bool take_names(struct fields fields, const char *field, const char **names, size_t count)
{
	const json_t *list = json_object_get(fields.object, field);

	for (size_t i = 0; list && i < count; i++) {
		names[i] = json_string_value(json_array_get(list, i));
		if (json_array_size(list) != count || !names[i] || !*names[i] ||
		    strlen(names[i]) > (size_t)4 * LONGEST_REGION_TEXT)
			return refuse_field(fields, field, "it must be a list of %zu short names",
			                    count);
	}
	return true;
}

static bool take_region(struct request *request, struct region *region)
{
	struct fields fields = { request, json_object_get(request->body, "region"), "region." };

	*region = default_region;
	if (!fields.object || json_is_null(fields.object))
		return true;
	if (!json_is_object(fields.object))
		return refuse_field(body_of(request), "region", "it must be an object");
	return fields_only(fields, "short_date long_date decimal_mark thousands_mark months "
	                           "short_months days short_days") &&
	       take_text(fields, "short_date", LONGEST_REGION_TEXT, &region->short_date) &&
	       take_text(fields, "long_date", LONGEST_REGION_TEXT, &region->long_date) &&
	       take_text(fields, "decimal_mark", 1, &region->decimal_mark) &&
	       (*region->decimal_mark ||
	        refuse_field(fields, "decimal_mark", "it may not be empty")) &&
	       take_text(fields, "thousands_mark", 1, &region->thousands_mark) &&
	       (!text_equal(region->decimal_mark, region->thousands_mark) ||
	        refuse_field(fields, "thousands_mark", "it must differ from decimal_mark")) &&
	       take_names(fields, "months", region->months, COUNT_OF(region->months)) &&
	       take_names(fields, "short_months", region->short_months, COUNT_OF(region->months)) &&
	       take_names(fields, "days", region->days, COUNT_OF(region->days)) &&
	       take_names(fields, "short_days", region->short_days, COUNT_OF(region->days));
}

static bool read_workbook(struct import *import, const char *base64, struct xlsx_source source,
                          struct sheet_error *error)
{
	size_t length = strlen(base64);
	unsigned char *bytes = memory_new(length + 1, 1);

	source.bytes = bytes;

	bool read = sodium_base642bin(bytes, length, base64, length, " \r\n", &source.length, NULL,
	                              sodium_base64_VARIANT_ORIGINAL) == 0
	                    ? sheet_read_xlsx(&import->sheet, &source, MOST_MESSAGES, error)
	                    : sheet_error_set(error, "not_xlsx", "it must be the file in Base64");
	free(bytes);
	return read;
}

static bool refuse_file(const struct import *import, const struct sheet_error *error)
{
	bool about_sheet = text_equal(error->code, "unknown_sheet");

	import_refuse(import, about_sheet ? "sheet" : import_file_field(import), error->code, "%s",
	              error->why.text);
	if (error->row)
		json_object_set_new(import->request->reply.json, "row",
		                    json_integer((json_int_t)error->row));
	return false;
}

static bool read_file(struct import *import)
{
	struct fields fields = body_of(import->request);
	struct region region;
	struct xlsx_source source = { .region = &region };
	struct sheet_error error = { 0 };
	const char *csv = NULL;
	const char *xlsx = NULL;

	if (!take_text(fields, "csv", SIZE_MAX, &csv) ||
	    !take_text(fields, "xlsx", SIZE_MAX, &xlsx) ||
	    !take_text(fields, "sheet", LONGEST_NAME, &source.tab) ||
	    !take_region(import->request, &region))
		return false;
	if (!csv == !xlsx)
		return refuse_field(fields, "csv", "give the list either as csv or as xlsx");
	return (xlsx ? read_workbook(import, xlsx, source, &error)
	             : sheet_read_csv(&import->sheet, csv, MOST_MESSAGES, &error)) ||
	       refuse_file(import, &error);
}

static bool read_columns(struct import *import)
{
	struct fields fields = body_of(import->request);
	struct column_choices choices = { .header_number = -1 };

	if (!take_number(fields, "header_row", 0, INT32_MAX, &choices.header_number) ||
	    !take_text(fields, "recipient_column", LONGEST_NAME, &choices.recipient))
		return false;
	if (text_equal(choices.recipient, ""))
		choices.recipient = NULL;
	if (!columns_find(&import->columns, &import->sheet, choices))
		return import_refuse_column(import, "recipient_column", "unknown_column",
		                            "it is not the name of a column");
	return import->sheet.row_count - import->columns.first_row <= MOST_MESSAGES ||
	       import_refuse(import, import_file_field(import), "too_many_rows",
	                     "a list may have %d rows; split this one", MOST_MESSAGES);
}

static bool read_text(struct import *import)
{
	struct sheet_error error = { 0 };
	const char *text = "";

	if (!take_text(body_of(import->request), "body", LONGEST_BODY, &text))
		return false;
	if (template_parse(&import->template, text, &import->columns, &error))
		return true;
	import_refuse_column(import, "body", error.code, error.why.text);
	json_object_set_new(import->request->reply.json, "name",
	                    json_word(import->template.unknown_field));
	return false;
}

bool import_read_request(struct import *import, struct request *request)
{
	struct fields fields = body_of(request);

	*import = (struct import){ .request = request };
	return fields_only(fields, IMPORT_FIELDS MESSAGE_OPTIONS) &&
	       read_message_options(fields, &import->options) &&

	       take_text(fields, "checksum", LONGEST_NAME, &import->checksum) &&
	       take_switch(fields, "skip_bad_rows", &import->skip_bad_rows) &&
	       take_switch(fields, "keep_repeats", &import->keep_repeats) &&
	       take_switch(fields, "retry_failed", &import->retry_failed) && read_file(import) &&
	       read_columns(import) && read_text(import);
}

void import_free(struct import *import)
{
	for (size_t i = 0; i < import->row_count; i++) {
		free(import->rows[i].reason);
		free(import->rows[i].body);
		free(import->rows[i].client_ref);
	}
	free(import->rows);
	free(import->replaced.items);
	sheet_free(&import->sheet);
	columns_free(&import->columns);
	buffer_free(&import->template.fixed);
}
