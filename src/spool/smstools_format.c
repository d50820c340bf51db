/* The files of smstools3, as its page "SMS file format" describes them. */
#include "base/text.h"
#include "base/utf16.h"
#include "sms/pdu.h"
#include "spool/smstools_read.h"

#include <iconv.h>
#include <sodium.h>
#include <string.h>
#include <unistr.h>

static const char LOCK_ENDING[] = ".LOCK";

static bool is_message(const char *name)
{
	return *name != '.' && !text_starts_with(name, "LOCKED") &&
	       !text_equal(strrchr(name, '.'), LOCK_ENDING);
}

static bool lacks_text(const struct buffer *content)
{
	struct smstools_file file = smstools_split(content);
	bool lacks = json_object_size(file.values) && file.text == file.end;

	json_decref(file.values);
	return lacks;
}

/* A value cannot start another header. An empty one is left out. */
static void add_header(struct buffer *file, const char *name, const char *value)
{
	if (!*value)
		return;
	buffer_format(file, "%s: ", name);
	for (; *value; value++)
		buffer_add(file, (unsigned char)*value < ' ' ? " " : value, 1);
	buffer_add_text(file, "\n");
}

static void add_time(struct buffer *file, const char *name, struct tm time)
{
	buffer_format(file, "%s: %02d-%02d-%02d %02d:%02d:%02d\n", name, time.tm_year % 100,
	              time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

/* A file that was moved back from the failed folder still has these. */
static bool is_old_outcome(const char *line)
{
	static const char *const names[] = { "Modem:",      "Sent:",   "Sending_time:", "IMSI:",
		                             "Message_id:", "Failed:", "Fail_reason:",  "IMEI:" };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (text_starts_with(line, names[i]))
			return true;
	return false;
}

static void add_outcome(const struct spool_config *spool, const struct buffer *content,
                        const json_t *message, const char *failure, struct buffer *result)
{
	struct smstools_file file = smstools_split(content);

	for (const char *line = file.headers, *end = NULL; line < file.blank_line; line = end + 1) {
		end = memchr(line, '\n', (size_t)(file.blank_line - line));
		end = end ? end : file.blank_line;
		if (is_old_outcome(line))
			continue;
		buffer_add(result, line, (size_t)(end - line));
		buffer_add_text(result, "\n");
	}
	add_header(result, "Modem", event_text(message, "modem"));
	if (failure)
		add_header(result, "Fail_reason", failure);
	add_time(result, failure ? "Failed" : "Sent",
	         event_local_time(failure ? NULL : message, "sent_at"));
	if (!failure && smstools_says_yes(&file, "Report", spool->request_reports))
		add_header(result, "Message_id", event_message_id(message).text);
	buffer_add_text(result, "\n");
	buffer_add(result, file.text, (size_t)(file.end - file.text));
	json_decref(file.values);
}

static char *name_incoming(const json_t *message, bool is_report, unsigned serial)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	const char *modem = event_text(message, "modem");
	char ending[7] = "";

	(void)is_report;
	(void)serial;
	for (size_t i = 0; i + 1 < sizeof ending; i++)
		ending[i] = letters[randombytes_uniform(sizeof letters - 1)];
	return text_format("%s.%s", *modem ? modem : "modem", ending);
}

static void add_origin(struct buffer *file, const json_t *message, const char *from, struct tm sent,
                       const char *received_key)
{
	const char *centre = event_text(message, "centre");
	bool is_number = !from[strspn(from, "+0123456789*#")];

	add_header(file, "From", from + (is_number && *from == '+'));
	add_header(file, "From_TOA",
	           !is_number     ? "D0 alphanumeric, unknown"
	           : *from == '+' ? "91 international, ISDN/telephone"
	                          : "81 unknown, ISDN/telephone");
	add_header(file, "From_SMSC", centre + (*centre == '+'));
	add_time(file, "Sent", sent);
	add_time(file, "Received", event_local_time(message, received_key));
	add_header(file, "Subject", event_text(message, "modem"));
	add_header(file, "Modem", event_text(message, "modem"));
}

/* False if the set lacks one of its characters. */
static bool add_as_iso(const char *text, struct buffer *bytes)
{
	iconv_t converter = iconv_open(SMSTOOLS_CHARSET, "UTF-8");

	if ((intptr_t)converter == -1)
		return false;

	size_t left = strlen(text);
	size_t room = left;
	char *encoded = memory_new(room + 1, 1);
	char *from = (char *)text;
	char *to = encoded;
	bool whole = iconv(converter, &from, &left, &to, &room) == 0;

	if (whole)
		buffer_add(bytes, encoded, (size_t)(to - encoded));
	iconv_close(converter);
	free(encoded);
	return whole;
}

/* Gives the alphabet's name, and the length in its characters. */
static const char *encode_text(const struct spool_config *spool, const json_t *message,
                               struct buffer *bytes, size_t *length)
{
	const char *text = event_text(message, "body");

	if (event_add_data(message, bytes)) {
		*length = bytes->length;
		return "binary";
	}
	*length = u8_mbsnlen((const uint8_t *)text, strlen(text));
	if (spool->incoming_format == INCOMING_UTF8) {
		buffer_add_text(bytes, text);
		return "UTF-8";
	}
	if (spool->incoming_format == INCOMING_LATIN9 &&
	    !json_is_true(json_object_get(message, "ucs2")) && add_as_iso(text, bytes))
		return "ISO";
	utf16_add(bytes, text, strlen(text));
	*length = bytes->length / 2;
	return "UCS2";
}

static void write_received(const struct spool_config *spool, const json_t *message,
                           struct buffer *file)
{
	struct buffer bytes = { 0 };
	size_t length = 0;
	const char *alphabet = encode_text(spool, message, &bytes, &length);

	add_origin(file, message, event_text(message, "sender"), event_centre_time(message),
	           "received_at");
	if (event_number(message, "class") == 0)
		add_header(file, "Flash", "yes");
	if (json_is_false(json_object_get(message, "complete")))
		add_header(file, "Incomplete", "yes");
	buffer_format(file, "Alphabet: %s\nLength: %zu\n\n", alphabet, length);
	buffer_add(file, buffer_text(&bytes), bytes.length);
	buffer_free(&bytes);
}

static void write_report(const struct spool_config *spool, const json_t *message,
                         struct buffer *file)
{
	uint8_t status = event_report_status(message);
	struct buffer text = { 0 };

	buffer_add_text(&text, "SMS STATUS REPORT\n");
	add_header(&text, "Message_id", event_message_id(message).text);
	add_time(&text, "Discharge_timestamp", event_local_time(message, "delivered_at"));
	buffer_format(&text, "Status: %u,%s,%s", status,
	              report_outcome(status) == REPORT_DELIVERED ? "Ok" : "Error",
	              status ? report_meaning(status) : "short message received by the SME");
	add_origin(file, message, event_text(message, "recipient"),
	           event_local_time(message, "sent_at"), "delivered_at");
	buffer_format(file, "Alphabet: %s\nLength: %zu\n\n%s",
	              spool->incoming_format == INCOMING_UTF8 ? "UTF-8" : "ISO", text.length,
	              text.bytes);
	buffer_free(&text);
}

const struct spool_format smstools_format = {
	.is_message = is_message,
	.lock_ending = LOCK_ENDING,
	.lacks_text = lacks_text,
	.read = smstools_read,
	.add_outcome = add_outcome,
	.name_incoming = name_incoming,
	.write_received = write_received,
	.write_report = write_report,
};
