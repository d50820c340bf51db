/* Makes a message of each row of a list, or says why the row is left out. */
#include "http/api/import.h"

#include "http/reason.h"
#include "scheduler/routes.h"
#include "sheet/cell.h"

#include <string.h>

enum {
	MOST_TEXT = 64 << 20, /* of all the messages together */
	/* Messages to numbers that end in the same seven digits. Each is compared with the others.
	 */
	MOST_ALIKE = 500
};

static bool mark_bad(struct import_row *row, const char *code, const char *reason)
{
	row->verdict = IMPORT_BAD;
	TEXT_COPY(row->code, code);
	row->reason = text_new(reason);
	return false;
}

static bool check_cell(const struct sheet *sheet, struct import_row *row, size_t column)
{
	const char *cell = sheet_cell(sheet, row->index, column);

	row->column = column;
	if (!*cell)
		return mark_bad(row, "empty_field", "the cell is empty");
	if (sheet_cell_kind(sheet, row->index, column) == CELL_UNCALCULATED)
		return mark_bad(
			row, "no_result",
			"the formula's result was not saved; open the file in a spreadsheet, "
			"calculate it, and save it");
	if (sheet->is_export)
		return true;
	if (cell_is_error(cell, sheet_cell_kind(sheet, row->index, column)))
		return mark_bad(row, "error_value", "the cell shows an error in place of a value");
	if (cell_is_scientific(cell))
		return mark_bad(row, "scientific_number",
		                "the spreadsheet has dropped digits; format the column as text, "
		                "enter the numbers again, and save");
	return !strstr(cell, "\uFFFD") ||
	       mark_bad(row, "bad_encoding",
	                "it has characters that could not be read; choose the file's encoding");
}

static bool check_phone(const struct import *import, struct import_row *row, size_t column)
{
	const struct sheet *sheet = &import->sheet;
	const char *cell = sheet_cell(sheet, row->index, column);
	struct fault why;

	if (!check_cell(sheet, row, column))
		return false;
	if (cell_is_date(cell, sheet_cell_kind(sheet, row->index, column)))
		return mark_bad(row, "bad_recipient", "this is a date, not a phone number");
	if (cell_is_amount(cell))
		return mark_bad(row, "bad_recipient",
		                "this is a decimal, a fraction or a negative number, not a phone "
		                "number; format the column as text");
	if (!number_parse(cell, strlen(cell), &row->number, &why))
		return mark_bad(row, "bad_recipient", why.text);
	return routes_allow(import->request->config, &row->number) ||
	       mark_bad(row, "not_allowed", "the number begins with none of allowed_prefixes");
}

static bool check_text(const struct import *import, struct import_row *row, struct buffer *text)
{
	const struct text_template *template = &import->template;
	struct message_check check;

	for (size_t i = 0; i < template->field_count; i++)
		if (!check_cell(&import->sheet, row, template->fields[i].column))
			return false;
	row->column = SIZE_MAX;
	template_fill(template, &import->sheet, row->index, text);
	if (text->overflowed)
		return mark_bad(row, "too_long", "the text is longer than any message can be");

	const char *visible = buffer_text(text);
	size_t length = text->length;
	cell_trim(&visible, &length);
	if (!length)
		return mark_bad(row, "empty_body", "the text is empty, or only spaces");
	if (!message_check_body(text->bytes, &import->request->config->sending, &check))
		return mark_bad(row, check.error.code, check.error.why.text);
	row->body = text_new(text->bytes);
	row->parts = check.plan.parts;
	return true;
}

static void check_row(const struct import *import, struct import_row *row, struct buffer *text)
{
	const struct sheet_row *cells = &import->sheet.rows[row->index];

	if (cells->hidden)
		row->verdict = IMPORT_HIDDEN;
	else if (cells->width > json_array_size(import->columns.names))
		mark_bad(
			row, "extra_cells",
			"it has more cells than there are columns; a text that holds the delimiter "
			"needs quotation marks");
	else if (check_phone(import, row, import->columns.recipient))
		check_text(import, row, text);
}

static int compare_phones(const void *a, const void *b)
{
	const struct import_row *first = *(struct import_row *const *)a;
	const struct import_row *second = *(struct import_row *const *)b;
	int64_t difference = number_key(&first->number) - number_key(&second->number);

	if (!difference)
		difference = first - second;
	return (difference > 0) - (difference < 0);
}

struct import_row **import_sort_by_phone(const struct import *import, size_t *count)
{
	struct import_row **rows = memory_new(import->row_count + 1, sizeof(struct import_row *));

	*count = 0;
	for (size_t i = 0; i < import->row_count; i++)
		if (import->rows[i].body && import->rows[i].verdict != IMPORT_REPEATED_PHONE)
			rows[(*count)++] = &import->rows[i];
	qsort(rows, *count, sizeof(struct import_row *), compare_phones);
	return rows;
}

bool import_same_phone(const struct import *import, const struct sms_number *a,
                       const struct sms_number *b)
{
	return number_same_in(a, b, import->request->config->sending.country_code);
}

static bool find_repeats(struct import *import)
{
	size_t count = 0;
	struct import_row **rows = import_sort_by_phone(import, &count);
	const struct import_row *phones[MOST_ALIKE + 1]; /* the different ones with one key */
	size_t phone_count = 0;
	size_t alike = 0;

	for (size_t i = 0; i < count && alike <= MOST_ALIKE; i++) {
		size_t same = 0;

		if (i && number_key(&rows[i]->number) != number_key(&rows[i - 1]->number))
			phone_count = alike = 0;
		while (same < phone_count &&
		       !import_same_phone(import, &phones[same]->number, &rows[i]->number))
			same++;
		alike += same == phone_count || import->keep_repeats;
		if (same == phone_count) {
			phones[phone_count++] = rows[i];
			continue;
		}
		rows[i]->first_number = import->sheet.rows[phones[same]->index].number;
		rows[i]->verdict = import->keep_repeats ? IMPORT_QUEUE : IMPORT_REPEATED_PHONE;
	}
	free(rows);
	return alike <= MOST_ALIKE ||
	       import_refuse(import, import_file_field(import), "alike_numbers",
	                     "over %d numbers end in the same seven digits; has the spreadsheet "
	                     "rounded them?",
	                     MOST_ALIKE);
}

bool import_check_rows(struct import *import)
{
	const struct sheet *sheet = &import->sheet;
	struct buffer text = { .ceiling = (size_t)4 * LONGEST_BODY };
	size_t bytes = 0;

	if (import->columns.recipient == SIZE_MAX)
		return true;
	import->rows = memory_new(sheet->row_count, sizeof *import->rows);
	for (size_t i = import->columns.first_row; i < sheet->row_count && bytes <= MOST_TEXT;
	     i++) {
		struct import_row *row = &import->rows[import->row_count++];

		*row = (struct import_row){ i, .column = SIZE_MAX };
		buffer_clear(&text);
		check_row(import, row, &text);
		bytes += text.length;
	}
	buffer_free(&text);
	if (bytes <= MOST_TEXT)
		return find_repeats(import);
	refuse(import->request, REFUSE_TOO_LARGE,
	       "the texts come to more than %d MB; split the file", MOST_TEXT >> 20);
	return give_reason(import->request, "too_much_text");
}
