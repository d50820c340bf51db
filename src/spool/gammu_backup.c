#include "spool/gammu_backup.h"

#include "base/line_syntax.h"
#include "base/text.h"
#include "base/utf16.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
	OCTETS_A_LINE = 100,
	/* Gammu cuts the text of a section that has more. */
	UNITS_A_SECTION = 153
};

struct reading {
	struct spool_message *message;
	struct buffer octets; /* joined before they are decoded: a part may end inside an emoji */
	int parts;
	bool in_part;
	/* Of the part being read. */
	enum body_coding coding;
	char number[NAME_SIZE];
	struct sms_piece piece;
};

static bool read_header(struct reading *reading, const char *hex, struct fault *why)
{
	struct buffer octets = { 0 };
	bool read =
		spool_add_hex(hex, &octets)
			? !octets.length || spool_read_udh(octets.bytes, octets.length,
	                                                   reading->message, &reading->piece, why)
			: fault_set(why, "its UDH is not pairs of hex digits");

	buffer_free(&octets);
	return read;
}

/* Gammu takes any other word for 8bit. */
static enum body_coding coding_named(const char *name)
{
	if (text_starts_with(name, "Default"))
		return CODING_CHEAPEST;
	return text_starts_with(name, "Unicode") ? CODING_UCS2 : CODING_BINARY;
}

static bool read_setting(struct reading *reading, const char *key, const char *value,
                         struct fault *why)
{
	if (!strncasecmp(key, "Text", 4) && isdigit((unsigned char)key[4]))
		return spool_add_hex(value, &reading->octets) ||
		       fault_set(why, "its Text is not pairs of hex digits");
	if (text_alike(key, "UDH"))
		return read_header(reading, value, why);
	if (text_alike(key, "Class"))
		return spool_read_class(value, reading->message, why);
	if (text_alike(key, "ReplaceMessage") && !text_equal(value, "0"))
		return fault_set(why, "ReplaceMessage is not supported");
	if (text_alike(key, "Number"))
		TEXT_COPY(reading->number, value);
	else if (text_alike(key, "Coding"))
		reading->coding = coding_named(value);
	else if (text_alike(key, "PDU") && text_alike(value, "Status_Report"))
		reading->message->want_report = true;
	return true;
}

static bool end_part(struct reading *reading, struct fault *why)
{
	if (!reading->in_part)
		return true;
	reading->in_part = false;
	if (++reading->parts == 1) {
		TEXT_COPY(reading->message->recipient, reading->number);
		reading->message->coding = reading->coding;
	}
	return (reading->piece.number == reading->parts &&
	        reading->coding == reading->message->coding &&
	        text_equal(reading->number, reading->message->recipient)) ||
	       fault_set(why, "it must hold one message, with its parts in order");
}

static bool read_line(struct reading *reading, const char *line, struct fault *why)
{
	const char *equals = strchr(line, '=');

	if (*line == '[') {
		if (!end_part(reading, why))
			return false;
		if (!strncasecmp(line, "[SMSBackup", strlen("[SMSBackup")))
			*reading = (struct reading){
				reading->message, reading->octets,
				reading->parts,   true,
				CODING_BINARY,    .piece = { .total = 1, .number = 1 }
			};
		return true;
	}
	if (!reading->in_part || !equals || syntax_starts_comment(*line))
		return true;

	char *key = syntax_trim(line, (size_t)(equals - line));
	char *raw = syntax_trim(equals + 1, strlen(equals + 1));
	char *value = syntax_value(raw, COMMENT_NEVER);
	bool read = read_setting(reading, key, value, why);

	free(key);
	free(raw);
	free(value);
	return read;
}

bool gammu_backup_read(const struct buffer *file, struct spool_message *message, struct fault *why)
{
	struct reading reading = { message, .parts = 0 };
	bool read = true;

	/* Only LF ends a line: the comments quote the text, which may hold a CR. */
	for (const char *at = buffer_text(file); read && *at;) {
		size_t length = strcspn(at, "\n");
		char *line = syntax_trim(at, length);

		read = read_line(&reading, line, why);
		free(line);
		at += length + (at[length] == '\n');
	}
	read = read && end_part(&reading, why) &&
	       (reading.parts || fault_set(why, "it has no [SMSBackup] section")) &&
	       (reading.parts == reading.piece.total ||
	        fault_set(why, "it has %d of %d parts", reading.parts, reading.piece.total));
	if (read && message->coding == CODING_BINARY)
		buffer_add_hex(&message->body, buffer_text(&reading.octets), reading.octets.length);
	else if (read)
		read = spool_body_from_utf16(buffer_text(&reading.octets), reading.octets.length,
		                             message, why);
	buffer_free(&reading.octets);
	return read;
}

static void write_address(const char *key, const char *address, struct buffer *file)
{
	struct buffer octets = { 0 };

	buffer_format(file, "%s = \"", key);
	for (const char *at = address; *at; at++)
		buffer_add(file, (unsigned char)*at < ' ' ? " " : at, 1);
	buffer_format(file, "\"\n%sUnicode = ", key);
	utf16_add(&octets, address, strlen(address));
	buffer_add_hex(file, buffer_text(&octets), octets.length);
	buffer_add_text(file, "\n");
	buffer_free(&octets);
}

static void write_section(const struct backup_entry *entry, const char *octets, size_t length,
                          struct buffer *file)
{
	char time[32];

	strftime(time, sizeof time, "%Y%m%dT%H%M%S", &entry->time);
	write_address("SMSC", entry->centre, file);
	buffer_format(file, "PDU = %s\nDateTime = %s\nState = UnRead\n", entry->kind, time);
	write_address("Number", entry->number, file);
	for (size_t at = 0; at < length; at += OCTETS_A_LINE) {
		buffer_format(file, "Text%02zu = ", at / OCTETS_A_LINE);
		buffer_add_hex(file, octets + at,
		               (size_t)least(OCTETS_A_LINE, (int64_t)(length - at)));
		buffer_add_text(file, "\n");
	}
	buffer_format(file, "Coding = %s\nFolder = 1\nLength = %zu\nClass = %d\n\n", entry->coding,
	              entry->text ? length / 2 : length, entry->class);
}

static size_t section_length(const struct backup_entry *entry, const struct buffer *octets,
                             size_t at)
{
	size_t most = entry->text ? 2 * UNITS_A_SECTION : SMS_MAX_OCTETS;

	if (octets->length - at <= most)
		return octets->length - at;
	/* Keeps the halves of an emoji together. */
	return entry->text && (octets->bytes[at + most] & 0xFC) == 0xDC ? most - 2 : most;
}

void gammu_backup_write(const struct backup_entry *entry, struct buffer *file)
{
	struct buffer text = { 0 };
	const struct buffer *octets = entry->text ? &text : entry->data;
	unsigned total = 0;
	size_t at = 0;

	if (entry->text)
		utf16_add(&text, entry->text, strlen(entry->text));
	do
		total++;
	while ((at += section_length(entry, octets, at)) < octets->length);
	at = 0;
	for (unsigned part = 0; part < total; part++) {
		size_t length = section_length(entry, octets, at);

		buffer_format(file, "[SMSBackup%03u]\n", part);
		if (total > 1)
			buffer_format(file, "UDH = 05000301%02X%02X\n", total, part + 1);
		write_section(entry, buffer_text(octets) + at, length, file);
		at += length;
	}
	buffer_free(&text);
}
