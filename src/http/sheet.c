#include "http/sheet.h"

#include "base/text.h"
#include "sms/number.h"

#include <csv.h>
#include <string.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#define DIGITS "0123456789"

enum {
	MOST_COLUMNS = 256,
	SAMPLE_ROWS = 50,
	SAMPLE_BYTES = 64 << 10,
	SHORTEST_PHONE = 7
};

/* As `simplify` leaves them, with the surest first. */
static const char *const recipient_names[] = {
	(" recipient to msisdn mobile mobilenumber mobileno mobilephone cell cellphone handy "
	 "手机 手机号 手机号码 收件人号码 接收号码 "),
	" phone phonenumber phoneno telephone telephonenumber tel telefon 电话 电话号码 联系电话 ",
	" number 号码 ",
};

/* Only letters and digits, folded. */
static char *simplify(const char *name)
{
	size_t length = 0;
	uint8_t *folded = u8_casefold((const uint8_t *)name, strlen(name) + 1, NULL, UNINORM_NFKC,
	                              NULL, &length);
	struct buffer kept = { 0 };
	ucs4_t character = 0;

	for (const uint8_t *at = folded, *next; at && (next = u8_next(&character, at)); at = next)
		if (uc_is_alnum(character))
			buffer_add(&kept, at, (size_t)(next - at));
	free(folded);

	char *simple = text_new(buffer_text(&kept));
	buffer_free(&kept);
	return simple;
}

static bool same_name(const char *a, const char *b)
{
	char *first = simplify(a);
	char *second = simplify(b);
	bool same = *first ? text_equal(first, second) : text_equal(a, b);

	free(first);
	free(second);
	return same;
}

/* 0 if it is no name for recipients; higher is surer. */
static int rank_of(const char *name)
{
	char *simple = simplify(name);
	char *word = text_format(" %s ", simple);
	int rank = 0;

	for (size_t i = 0; !rank && i < COUNT_OF(recipient_names); i++)
		if (strstr(recipient_names[i], word))
			rank = (int)(COUNT_OF(recipient_names) - i);
	free(word);
	free(simple);
	return rank;
}

bool cell_is_scientific(const char *cell)
{
	const char *at = cell + (*cell == '+');

	if (strspn(at++, DIGITS) != 1)
		return false;
	if (*at == '.' || *at == ',')
		at += 1 + strspn(at + 1, DIGITS);
	return (*at == 'E' || *at == 'e') && at[1] == '+' && at[2] &&
	       !at[2 + strspn(at + 2, DIGITS)];
}

static bool is_date(const char *cell)
{
	const char *mark = cell + strspn(cell, DIGITS);

	return strlen(cell) <= sizeof "2030-01-31" - 1 && *mark && strchr("-./", *mark) &&
	       strchr(mark + 1, *mark);
}

static bool looks_like_phone(const char *cell)
{
	struct sms_number number;
	struct fault why;

	return cell_is_scientific(cell) ||
	       (!is_date(cell) && number_parse(cell, strlen(cell), &number, &why) &&
	        strlen(number.text) >= SHORTEST_PHONE);
}

struct reading {
	struct sheet *sheet;
	size_t most_rows;
	size_t cell_count;
	size_t cell_capacity;
	size_t row_capacity;
	struct sheet_row row;
	size_t seen; /* cells of this row, with the empty ones */
	int last_end;
	bool too_large;
};

static bool is_blank(ucs4_t character)
{
	return uc_is_property_white_space(character) || character == 0xFEFF || character == 0x200B;
}

/* Also undoes ="0123" and '+123, which keep a spreadsheet from taking text for a number. */
static void add_cell_text(struct buffer *texts, const char *cell)
{
	const uint8_t *start = (const uint8_t *)cell;
	const uint8_t *end = start + strlen(cell);
	const uint8_t *step = NULL;
	ucs4_t character = 0;

	while ((step = u8_next(&character, start)) && is_blank(character))
		start = step;
	while ((step = u8_prev(&character, end, start)) && is_blank(character))
		end = step;
	if (end - start >= 3 && start[0] == '=' && start[1] == '"' && end[-1] == '"') {
		start += 2;
		end--;
	} else if (*start == '\'' && !start[1 + strspn((const char *)start + 1, DIGITS "+-() ")]) {
		start++;
	}
	for (const uint8_t *next; start < end; start = next) {
		next = memchr(start, '\r', (size_t)(end - start));
		next = next ? next : end;
		buffer_add(texts, start, (size_t)(next - start));
		if (next < end && *++next != '\n')
			buffer_add_text(texts, "\n");
	}
	buffer_add(texts, "", 1);
}

static void take_cell(void *cell, size_t length, void *context)
{
	struct reading *reading = context;
	struct sheet *sheet = reading->sheet;
	size_t place = sheet->texts.length;

	if (++reading->seen > MOST_COLUMNS || reading->too_large) {
		reading->too_large |= length > 0;
		return;
	}
	add_cell_text(&sheet->texts, length ? cell : "");
	sheet->cells = memory_grow(sheet->cells, reading->cell_count, &reading->cell_capacity,
	                           sizeof *sheet->cells);
	sheet->cells[reading->cell_count++] = (uint32_t)place;
	if (sheet->texts.length > place + 1)
		reading->row.width = reading->seen;
}

static void take_row(int end, void *context)
{
	struct reading *reading = context;
	struct sheet *sheet = reading->sheet;
	bool rest_of_line_end = end == '\n' && reading->last_end == '\r' && !reading->seen;

	reading->last_end = end;
	reading->seen = 0;
	reading->too_large |= reading->row.width && sheet->row_count == reading->most_rows;
	if (reading->row.width && !reading->too_large) {
		sheet->rows = memory_grow(sheet->rows, sheet->row_count, &reading->row_capacity,
		                          sizeof *sheet->rows);
		sheet->rows[sheet->row_count++] = reading->row;
	}
	reading->cell_count = reading->row.first_cell + reading->row.width;
	reading->row = (struct sheet_row){ reading->row.number + !rest_of_line_end,
		                           reading->cell_count, 0 };
}

/* A quote inside a plain cell is text. One that is left open would swallow rows, so it fails. */
static bool parse(struct reading *reading, const char *text, size_t length, char delimiter)
{
	const unsigned char lenient = CSV_REPALL_NL | CSV_APPEND_NULL;
	const unsigned char strict = lenient | CSV_STRICT | CSV_STRICT_FINI;
	struct csv_parser parser;
	size_t done = 0;

	reading->sheet->texts.ceiling = 2 * length + 2;
	reading->row.number = 1;
	csv_init(&parser, strict);
	csv_set_delim(&parser, (unsigned char)delimiter);
	csv_set_blk_size(&parser, length + 2);
	while ((done += csv_parse(&parser, text + done, length - done, take_cell, take_row,
	                          reading)) < length &&
	       !parser.quoted && csv_error(&parser) == CSV_EPARSE) {
		csv_set_opts(&parser, lenient);
		done += csv_parse(&parser, text + done, 1, take_cell, take_row, reading);
		csv_set_opts(&parser, strict);
	}

	bool parsed = done == length && csv_fini(&parser, take_cell, take_row, reading) == 0;
	csv_free(&parser);
	return parsed;
}

static bool has_phone(const struct sheet *sheet, size_t row)
{
	for (size_t column = 0; column < sheet->rows[row].width; column++)
		if (looks_like_phone(sheet_cell(sheet, row, column)))
			return true;
	return false;
}

/* The right delimiter frees a phone number in most rows; among equals, it gives rows of one width.
 */
static size_t score(const char *text, char delimiter)
{
	struct sheet sample = { 0 };
	size_t points = 0;

	parse(&(struct reading){ &sample, .most_rows = SAMPLE_ROWS }, text,
	      strnlen(text, SAMPLE_BYTES), delimiter);
	for (size_t row = 0; row < sample.row_count; row++) {
		size_t width = sample.rows[row].width;

		points += has_phone(&sample, row) ? 2 * SAMPLE_ROWS : 0;
		points += row && width > 1 && width == sample.rows[row - 1].width;
	}
	sheet_free(&sample);
	return points;
}

static char find_delimiter(const char *text)
{
	char best = ',';
	size_t most = 0;

	for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
		size_t points = score(text, *delimiter);

		if (points > most) {
			most = points;
			best = *delimiter;
		}
	}
	return best;
}

bool sheet_read(struct sheet *sheet, const char *text, size_t most_rows, struct fault *why)
{
	struct reading reading = { sheet, .most_rows = most_rows + SAMPLE_ROWS };

	*sheet = (struct sheet){ 0 };
	while (text_starts_with(text, "\uFEFF"))
		text += strlen("\uFEFF");
	if (text_starts_with(text, "sep=") && text[4] && strchr("\r\n", text[5]))
		text += strlen("sep=;") + strspn(text + strlen("sep=;"), "\r\n");
	if (!parse(&reading, text, strlen(text), find_delimiter(text)))
		return fault_set(
			why, "row %zu has a quotation mark that is not closed where its cell ends",
			reading.row.number);
	if (reading.too_large)
		return fault_set(why, "a file may have %zu rows and %d columns; split this one",
		                 most_rows, MOST_COLUMNS);
	return sheet->row_count || fault_set(why, "the file is empty");
}

void sheet_free(struct sheet *sheet)
{
	buffer_free(&sheet->texts);
	free(sheet->cells);
	free(sheet->rows);
	json_decref(sheet->columns);
}

const char *sheet_cell(const struct sheet *sheet, size_t row, size_t column)
{
	const struct sheet_row *cells = &sheet->rows[row];

	return column < cells->width ? sheet->texts.bytes + sheet->cells[cells->first_cell + column]
	                             : "";
}

static size_t sample_end(const struct sheet *sheet, size_t first)
{
	return (size_t)least((int64_t)sheet->row_count, (int64_t)first + SAMPLE_ROWS);
}

static size_t count_filled(const struct sheet *sheet, size_t row)
{
	size_t filled = 0;

	for (size_t column = 0; column < sheet->rows[row].width; column++)
		filled += *sheet_cell(sheet, row, column) != '\0';
	return filled;
}

/* A short code or a mistyped number: a row to send or to report, and never to pass over. */
static bool has_digits(const struct sheet *sheet, size_t row)
{
	for (size_t column = 0; column < sheet->rows[row].width; column++) {
		const char *cell = sheet_cell(sheet, row, column);

		if (*cell == '+' || strspn(cell, DIGITS) > strlen("2030"))
			return true;
	}
	return false;
}

static bool names_recipients(const struct sheet *sheet, size_t row, const char *wanted)
{
	for (size_t column = 0; column < sheet->rows[row].width; column++) {
		const char *cell = sheet_cell(sheet, row, column);

		if (rank_of(cell) || (wanted && same_name(cell, wanted)))
			return true;
	}
	return false;
}

/*
 * Among the rows above the first phone number: the last that names the recipients, or else the
 * first of the fullest, unless that is a title's single cell. Gives the row after it; 0 for none.
 */
static size_t find_header(const struct sheet *sheet, const char *wanted)
{
	size_t end = sample_end(sheet, 0);
	size_t named = 0;
	size_t fullest = 0;
	size_t most = 0;
	size_t row = 0;
	bool in_data = false;

	for (; row < end && !has_phone(sheet, row); row++) {
		size_t filled = count_filled(sheet, row);

		if (names_recipients(sheet, row, wanted))
			named = row + 1;
		in_data |= has_digits(sheet, row);
		if (!in_data && (filled > most || most == 1)) {
			most = filled;
			fullest = row + 1;
		}
	}
	if (named || row == end)
		return named;
	return most > 1 || count_filled(sheet, row) == 1 ? fullest : 0;
}

static void name_columns(struct sheet *sheet)
{
	size_t first = sheet->first_row;
	size_t width = first ? sheet->rows[first - 1].width : 0;

	for (size_t row = 0; !first && row < sample_end(sheet, 0); row++)
		width = (size_t)greatest((int64_t)width, (int64_t)sheet->rows[row].width);
	sheet->columns = json_array();
	for (size_t column = 0; column < width; column++) {
		const char *name = first ? sheet_cell(sheet, first - 1, column) : "";
		char letters[] = { (char)('A' + column / 26 - 1), (char)('A' + column % 26), '\0' };

		json_array_append_new(sheet->columns,
		                      json_string(*name ? name : letters + (column < 26)));
	}
}

/* Name and content together count most, then content, then a name alone. */
static int fitness(const struct sheet *sheet, size_t column)
{
	size_t end = sample_end(sheet, sheet->first_row);
	size_t phones = 0;

	for (size_t row = sheet->first_row; row < end; row++)
		phones += looks_like_phone(sheet_cell(sheet, row, column));

	int rank = rank_of(json_string_value(json_array_get(sheet->columns, column)));
	if (rank)
		return phones ? 2 + rank : 1;
	return 2 * phones > end - sheet->first_row ? 2 : 0;
}

bool sheet_survey(struct sheet *sheet, const char *wanted)
{
	int best = -1;

	sheet->first_row = find_header(sheet, wanted);
	name_columns(sheet);
	if (wanted)
		return sheet_find_column(sheet, wanted, &sheet->recipient) == 1;
	for (size_t column = 0; column < json_array_size(sheet->columns); column++) {
		int fit = fitness(sheet, column);

		if (fit >= best)
			sheet->ambiguous = fit == best;
		if (fit > best) {
			best = fit;
			sheet->recipient = column;
		}
	}
	return true;
}

size_t sheet_find_column(const struct sheet *sheet, const char *name, size_t *column)
{
	size_t found = 0;

	for (size_t i = json_array_size(sheet->columns); i-- > 0;)
		if (same_name(json_string_value(json_array_get(sheet->columns, i)), name)) {
			*column = i;
			found++;
		}
	return found;
}
