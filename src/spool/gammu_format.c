/* The files of Gammu SMSD, as in gammu-smsd-files(7). */
#include "base/text.h"
#include "base/utf16.h"
#include "spool/gammu_backup.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
	/* What gammu-smsd-inject writes. A and B are above it, and so urgent by default. */
	ORDINARY_PRIORITY = 'C'
};

static bool has_ending(const char *name, const char *start)
{
	const char *ending = strrchr(name, '.');

	return ending && !strncasecmp(ending, start, strlen(start));
}

/* Gammu takes any ending that starts so, and would send an editor's copy, "OUT123.txt~". */
static bool is_message(const char *name)
{
	const char *ending = strrchr(name, '.');

	if (strncasecmp(name, "OUT", 3) != 0 || !ending)
		return false;
	for (const char *at = ending + 1; *at; at++)
		if (!isalpha((unsigned char)*at))
			return false;
	return has_ending(name, ".txt") || has_ending(name, ".smsbackup");
}

/* gammu-smsd-inject and Gammu's library end their names with _smsN.smsbackup. */
static bool is_written_once(const char *name)
{
	const char *note = strrchr(name, '_');

	if (!note || !text_starts_with(note, "_sms"))
		return false;
	note += strlen("_sms");
	return text_equal(note + strspn(note, "0123456789"), ".smsbackup");
}

/* OUTrecipient, OUTpriority_recipient_serial, or OUTprioritydate_time_serial_recipient_note. */
static bool read_recipient(const char *name, struct spool_message *message, struct fault *why)
{
	const char *start = name + strlen("OUT");
	int underscores = 0;

	for (const char *at = start; *at; at++)
		underscores += *at == '_';
	if (underscores == 1 || underscores == 3)
		return fault_set(why, "its name must be OUTnumber.txt, OUTA_number_serial.txt or "
		                      "OUTAdate_time_serial_number_note.txt");
	for (int skip = underscores > 2 ? 3 : underscores / 2; skip; skip--)
		start += strcspn(start, "_") + 1;
	text_copy(message->recipient,
	          (size_t)least((int64_t)strcspn(start, underscores ? "_" : ".") + 1, NAME_SIZE),
	          start);
	return true;
}

static bool read_flags(const char *name, struct spool_message *message, struct fault *why)
{
	const char *flags = strrchr(name, '.') + strlen(".txt");

	message->want_report |= strchr(flags, 'd') != NULL;
	message->flash = strchr(flags, 'f');
	return !strchr(flags, 'b') || fault_set(why, "WAP bookmarks are not supported");
}

static bool read_outgoing(const struct spool_config *spool, const char *name,
                          const struct buffer *file, struct spool_message *message,
                          struct fault *why)
{
	const char *text = buffer_text(file);
	int letter = toupper((unsigned char)name[strlen("OUT")]);

	(void)spool;
	if (letter >= 'A' && letter <= 'Z' && strchr(name, '_'))
		message->priority = ORDINARY_PRIORITY - letter;
	if (has_ending(name, ".smsbackup"))
		return gammu_backup_read(file, message, why);
	if (!read_recipient(name, message, why) || !read_flags(name, message, why))
		return false;
	return text_starts_with(text, "\xFF\xFE") || text_starts_with(text, "\xFE\xFF")
	               ? spool_body_from_utf16(text, file->length, message, why)
	               : spool_body_from_utf8(text, file->length, message, why);
}

static char *name_incoming(const json_t *message, bool is_report, unsigned serial)
{
	struct tm time =
		is_report ? event_local_time(message, "delivered_at") : event_centre_time(message);
	char stamp[32];
	char sender[NAME_SIZE];

	strftime(stamp, sizeof stamp, "%Y%m%d_%H%M%S", &time);
	TEXT_COPY(sender, event_text(message, is_report ? "recipient" : "sender"));
	/* A stranger chooses the sender, and scripts are careless with file names. */
	for (char *at = sender; *at; at++)
		if (*at == '*')
			*at = 'X';
		else if ((unsigned char)*at < 0x80 && !isalnum((unsigned char)*at) &&
		         !strchr("+-. ", *at))
			*at = '_';
	return text_format("IN%s_%02u_%s_00.%s", stamp, serial, sender,
	                   *event_text(message, "data") ? "bin" : "txt");
}

static void write_entry(const struct spool_config *spool, const struct backup_entry *entry,
                        struct buffer *file)
{
	if (spool->incoming_format == INCOMING_BACKUP) {
		gammu_backup_write(entry, file);
	} else if (!entry->text) {
		buffer_add(file, entry->data->bytes, entry->data->length);
	} else if (spool->incoming_format == INCOMING_UTF16) {
		buffer_add_text(file, "\xFE\xFF");
		utf16_add(file, entry->text, strlen(entry->text));
	} else {
		buffer_add_text(file, entry->text);
	}
}

static void write_received(const struct spool_config *spool, const json_t *message,
                           struct buffer *file)
{
	struct buffer data = { 0 };
	struct backup_entry entry = { "Deliver",
		                      event_text(message, "sender"),
		                      event_text(message, "centre"),
		                      event_centre_time(message),
		                      "8bit",
		                      event_number(message, "class"),
		                      .data = &data };

	if (!event_add_data(message, &data)) {
		entry.text = event_text(message, "body");
		entry.coding = json_is_true(json_object_get(message, "ucs2"))
		                       ? "Unicode_No_Compression"
		                       : "Default_No_Compression";
	}
	write_entry(spool, &entry, file);
	buffer_free(&data);
}

static void write_report(const struct spool_config *spool, const json_t *message,
                         struct buffer *file)
{
	bool delivered = text_equal(event_text(message, "status"), "delivered");

	write_entry(spool,
	            &(struct backup_entry){ "Status_Report", event_text(message, "recipient"), "",
	                                    event_local_time(message, "delivered_at"),
	                                    "Unicode_No_Compression", -1,
	                                    .text = delivered ? "Delivered" : "Failed" },
	            file);
}

const struct spool_format gammu_format = {
	.is_message = is_message,
	.sends_by_name = true,
	.is_written_once = is_written_once,
	.read = read_outgoing,
	.name_incoming = name_incoming,
	.write_received = write_received,
	.write_report = write_report,
};
