#include "spool/smstools_read.h"

#include "base/charset.h"
#include "base/line_syntax.h"
#include "base/text.h"
#include "config/text_file.h"
#include "sms/alphabet.h"
#include "sms/fields.h"

#include <string.h>
#include <strings.h>
#include <unistr.h>

enum {
	HIGH_PRIORITY = 1
};

static void read_header(const char *line, size_t length, json_t *values)
{
	const char *colon = memchr(line, ':', length);

	if (!colon)
		return;

	char *name = memory_copy(line, (size_t)(colon - line));
	char *value = syntax_trim(colon + 1, (size_t)(line + length - colon - 1));

	json_object_set_new_nocheck(values, name, json_string_nocheck(value));
	free(name);
	free(value);
}

struct smstools_file smstools_split(const struct buffer *content)
{
	const char *end = buffer_text(content) + content->length;
	struct smstools_file file = { past_byte_order_mark(buffer_text(content)), end, end, end,
		                      json_object() };

	for (const char *line = file.headers, *next = NULL; line < end; line = next) {
		next = memchr(line, '\n', (size_t)(end - line));
		next = next ? next + 1 : end;
		if (line + strspn(line, " \t\r\n") >= next) {
			file.blank_line = line;
			file.text = next;
			break;
		}
		read_header(line, (size_t)(next - line), file.values);
	}
	return file;
}

static const char *header(const struct smstools_file *file, const char *name)
{
	return event_text(file->values, name);
}

bool smstools_says_yes(const struct smstools_file *file, const char *name, bool otherwise)
{
	const char *value = header(file, name);

	return *value ? strchr("1yYtT", *value) || text_alike(value, "on") : otherwise;
}

/* To leave one of these out would send another message than the one that was meant. */
static bool check_supported(const struct smstools_file *file, struct fault *why)
{
	static const char *const switches[] = { "Voicecall", "System_message", "Text_is_pdu",
		                                "Ping", "Reply_path" };
	static const char *const others[] = { "Include", "Macro", "Replace" };
	const char *system = header(file, "System_message");

	for (size_t i = 0; i < COUNT_OF(switches); i++)
		if (smstools_says_yes(file, switches[i], false))
			return fault_set(why, "the header %s is not supported", switches[i]);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (header(file, others[i])[strspn(header(file, others[i]), "0")])
			return fault_set(why, "the header %s is not supported", others[i]);
	if (text_equal(system, "2"))
		return fault_set(why, "the header System_message is not supported");
	return !*header(file, "DCS_hex") || fault_set(why, "the header DCS_hex is not supported");
}

static bool starts_with_any(const char *number, const struct text_list *prefixes)
{
	for (size_t i = 0; i < prefixes->count; i++)
		if (text_starts_with(number, prefixes->items[i] + (prefixes->items[i][0] == '+')))
			return true;
	return false;
}

static bool read_recipient(const struct spool_config *spool, const struct smstools_file *file,
                           struct spool_message *message, struct fault *why)
{
	const char *to = header(file, "To");
	const char *type = header(file, "To_TOA");
	size_t mark = text_starts_with(to, "00") ? 2 : *to == '+' || *to == 's';
	bool international = *to != 's';

	if (text_starts_with(file->headers, "\xFF\xFE") ||
	    text_starts_with(file->headers, "\xFE\xFF"))
		return fault_set(why, "its headers are UTF-16; save the file as UTF-8");
	if (!*to)
		return fault_set(why, "it has no To: header");
	if (*type && !text_alike(type, "international") && !text_alike(type, "national") &&
	    !text_alike(type, "unknown"))
		return fault_set(why, "To_TOA must be international, national or unknown");
	if (*type)
		international = text_alike(type, "international");
	else if (!mark) /* no country code starts with 0 */
		international = *to != '0' && !starts_with_any(to, &spool->national_prefixes) &&
		                (!spool->international_prefixes.count ||
		                 starts_with_any(to, &spool->international_prefixes));
	message->recipient[0] = '+';
	text_copy(message->recipient + international, sizeof message->recipient - 1, to + mark);
	return true;
}

/* A number of some unit, or else a TP-Validity-Period. smstools ignores any other value. */
static msec read_validity(const char *text)
{
	static const struct {
		const char *name;
		msec length;
	} units[] = { { "min", MINUTE },   { "hour", HOUR },      { "day", DAY },
		      { "week", 7 * DAY }, { "month", 30 * DAY }, { "year", 365 * DAY } };
	char *unit = NULL;
	int64_t count = least(strtol(text, &unit, 10), 1000000);
	bool has_count = unit != text;

	unit += strspn(unit, " \t");
	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (!strncasecmp(unit, units[i].name, strlen(units[i].name)))
			return validity_decode(
				validity_encode(greatest(count, 1) * units[i].length));
	return has_count && !*unit && count >= 0 && count <= UINT8_MAX
	               ? validity_decode((uint8_t)count)
	               : 0;
}

static bool alphabet_is(const char *alphabet, const char *starts)
{
	for (; *starts; starts += 3 + (starts[3] == ' '))
		if (!strncasecmp(alphabet, starts, 3))
			return true;
	return false;
}

static bool read_septets(const char *text, size_t length, struct spool_message *message,
                         struct fault *why)
{
	for (size_t i = 0; i < length; i++)
		if ((uint8_t)text[i] >= SEPTET_VALUES)
			return fault_set(why, "the text is not in the GSM alphabet");
	alphabet_decode_default((const uint8_t *)text, length, &message->body);
	return true;
}

/* ISO 8859-15 has no characters from 0x80 to 0x9F. Windows has its euro and its quotes there. */
static const char *charset_of(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (((uint8_t)text[i] & 0xE0) == 0x80)
			return "CP1252";
	return SMSTOOLS_CHARSET;
}

static bool read_text(const char *alphabet, const char *text, size_t length,
                      struct spool_message *message, struct fault *why)
{
	if (alphabet_is(alphabet, "ucs uni chi")) {
		message->coding = CODING_UCS2;
		return spool_body_from_utf16(text, length, message, why);
	}
	if (alphabet_is(alphabet, "gsm"))
		return read_septets(text, length, message, why);
	if (*alphabet && !alphabet_is(alphabet, "utf iso lat ans"))
		return fault_set(why, "its Alphabet must be ISO, UTF-8, UCS2, GSM or binary");
	while (length && text[length - 1] && strchr(" \t\r\n\x1A", text[length - 1]))
		length--;
	/* In this format, "ISO" also takes UTF-8. */
	if (alphabet_is(alphabet, "utf") || !u8_check((const uint8_t *)text, length))
		return spool_body_from_utf8(text, length, message, why);

	char *decoded = charset_to_utf8(charset_of(text, length), text, &length);
	bool read = decoded ? spool_body_from_utf8(decoded, length, message, why)
	                    : fault_set(why, "the text is neither UTF-8 nor " SMSTOOLS_CHARSET);
	free(decoded);
	return read;
}

/* `*counted_from` is where the bytes after an open LENGTH start, or 0. */
static bool read_hex_line(char *line, struct buffer *bytes, size_t *counted_from)
{
	if (text_starts_with(line, "STRING:")) {
		buffer_add_text(bytes, line + strlen("STRING:"));
	} else if (text_starts_with(line, "INLINESTRING:")) {
		buffer_format(bytes, "\x03%s", line + strlen("INLINESTRING:"));
		buffer_add(bytes, "", 1);
	} else if (text_starts_with(line, "LENGTH") && !*counted_from) {
		buffer_add(bytes, "", 1);
		*counted_from = bytes->length;
	} else if (text_starts_with(line, "LENGTH")) {
		size_t length = bytes->length - *counted_from;

		if (bytes->bytes)
			bytes->bytes[*counted_from - 1] = (char)length;
		*counted_from = 0;
		return length <= UINT8_MAX;
	} else {
		line[strcspn(line, "/'#:")] = '\0';
		return spool_add_hex(line, bytes);
	}
	return true;
}

static bool read_hex(const char *text, struct buffer *bytes, struct fault *why)
{
	size_t counted_from = 0;
	bool valid = true;

	while (valid && *(text += strspn(text, " \t\r\n"))) {
		size_t length = strcspn(text, "\r\n");
		char *line = memory_copy(text, length);

		valid = read_hex_line(line, bytes, &counted_from);
		free(line);
		text += length;
	}
	return (valid && !counted_from) ||
	       fault_set(why, "its data is not pairs of hex digits, or a LENGTH is wrong");
}

/* The header is in UDH-DATA, or else at the start of binary data, from which it is removed. */
static bool read_udh(const struct smstools_file *file, struct buffer *bytes,
                     struct spool_message *message, struct fault *why)
{
	const char *hex = header(file, *header(file, "UDH-DATA") ? "UDH-DATA" : "UDH-DUMP");
	struct sms_piece piece = { .total = 1 };
	struct buffer udh = { 0 };
	bool read = spool_add_hex(hex, &udh) || fault_set(why, "UDH-DATA is not hex digits");

	if (!*hex && bytes->length && message->coding == CODING_BINARY &&
	    smstools_says_yes(file, "UDH", true)) {
		buffer_add(&udh, bytes->bytes,
		           (size_t)least((uint8_t)bytes->bytes[0] + 1, (int64_t)bytes->length));
		buffer_drop(bytes, udh.length);
	}
	read = read && (!udh.length || spool_read_udh(udh.bytes, udh.length, message, &piece, why));
	buffer_free(&udh);
	/* A part of a text can be read by itself, and so it goes as a message of its own. */
	return read && (piece.total <= 1 || message->coding != CODING_BINARY ||
	                fault_set(why, "it is one part of several; put all the data in one file"));
}

static bool read_body(const struct smstools_file *file, struct spool_message *message,
                      struct fault *why)
{
	const char *alphabet = header(file, "Alphabet");
	struct buffer bytes = { 0 };
	bool read = true;

	if (alphabet_is(alphabet, "bin") || smstools_says_yes(file, "Binary", false))
		message->coding = CODING_BINARY;
	if (smstools_says_yes(file, "Hex", false))
		read = read_hex(file->text, &bytes, why);
	else
		buffer_add(&bytes, file->text, (size_t)(file->end - file->text));
	read = read && read_udh(file, &bytes, message, why);
	if (read && message->coding == CODING_BINARY)
		buffer_add_hex(&message->body, buffer_text(&bytes), bytes.length);
	else if (read)
		read = read_text(alphabet, buffer_text(&bytes), bytes.length, message, why);
	buffer_free(&bytes);
	return read;
}

bool smstools_read(const struct spool_config *spool, const char *name, const struct buffer *content,
                   struct spool_message *message, struct fault *why)
{
	struct smstools_file file = smstools_split(content);
	const char *queue =
		*header(&file, "Queue") ? header(&file, "Queue") : header(&file, "Provider");

	(void)name;
	if (*queue)
		TEXT_COPY(message->route, queue);
	if (text_alike(header(&file, "Priority"), "high") ||
	    smstools_says_yes(&file, "Priority", false))
		message->priority = HIGH_PRIORITY;
	message->want_report = smstools_says_yes(&file, "Report", message->want_report);
	message->flash = smstools_says_yes(&file, "Flash", false);
	message->validity = read_validity(header(&file, "Validity"));

	bool read = read_recipient(spool, &file, message, why) && check_supported(&file, why) &&
	            (!*header(&file, "Class") ||
	             spool_read_class(header(&file, "Class"), message, why)) &&
	            read_body(&file, message, why);
	json_decref(file.values);
	return read;
}
