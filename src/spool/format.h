/* One other gateway's files: their names, and what they hold. No I/O. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "sms/pdu.h"
#include "store/messages.h"

/* What an outgoing file asks for. */
struct spool_message {
	char recipient[NAME_SIZE];
	struct buffer body; /* UTF-8; hex digits for CODING_BINARY */
	enum body_coding coding;
	struct sms_ports ports;
	uint8_t message_class;
	char route[NAME_SIZE];
	int priority;
	bool want_report;
	bool flash;
	msec validity; /* 0 if the file does not say */
};

/* Each `message` that is JSON is from spool_event_message. */
struct spool_format {
	bool (*is_message)(const char *name);
	const char *lock_ending; /* optional: a file waits while its name with this ending exists */
	bool sends_by_name;      /* and otherwise the oldest first */
	/* Optional: by its name, it is from a program that writes it in one go. */
	bool (*is_written_once)(const char *name);
	/* Optional: it looks begun, and its text is still to come. */
	bool (*lacks_text)(const struct buffer *file);
	/* `message` comes with the spool's defaults. `why` quotes none of the text. */
	bool (*read)(const struct spool_config *spool, const char *name, const struct buffer *file,
	             struct spool_message *message, struct fault *why);
	/*
	 * Optional: the file with its outcome written in. `failure` is NULL if it was sent. Without
	 * this the file stays as it is, and a failure is told in a second file.
	 */
	void (*add_outcome)(const struct spool_config *spool, const struct buffer *file,
	                    const json_t *message, const char *failure, struct buffer *result);
	/* For a received message or a report. Each `serial` gives another. Release with free(). */
	char *(*name_incoming)(const json_t *message, bool is_report, unsigned serial);
	void (*write_received)(const struct spool_config *spool, const json_t *message,
	                       struct buffer *file);
	void (*write_report)(const struct spool_config *spool, const json_t *message,
	                     struct buffer *file);
};

extern const struct spool_format gammu_format, smstools_format;

const struct spool_format *spool_format_of(const struct spool_config *spool);

/* An event's "message", with the details that files show. The caller releases it. */
json_t *spool_event_message(const json_t *event);

/* The rest is for formats. */

/* Both set the body. The first leaves out a byte order mark; the second follows one. */
MUST_USE bool spool_body_from_utf8(const char *bytes, size_t length, struct spool_message *message,
                                   struct fault *why);
MUST_USE bool spool_body_from_utf16(const char *bytes, size_t length, struct spool_message *message,
                                    struct fault *why);

/* Sets the ports from a user data header, which starts with its length. Only those and
 * concatenation are taken. */
MUST_USE bool spool_read_udh(const char *octets, size_t length, struct spool_message *message,
                             struct sms_piece *piece, struct fault *why);
MUST_USE bool spool_read_class(const char *text, struct spool_message *message, struct fault *why);
/* False unless it is pairs of hex digits, with or without spaces between them. */
MUST_USE bool spool_add_hex(const char *hex, struct buffer *octets);

/* "" if there is none. */
const char *event_text(const json_t *message, const char *key);
/* -1 if there is none. */
int event_number(const json_t *message, const char *key);
/* A stamp of the event in this machine's time; the present if it has none. */
struct tm event_local_time(const json_t *message, const char *key);
/* When a received message was sent, as the message centre's own clock showed it. */
struct tm event_centre_time(const json_t *message);
/* Adds the bytes of a message that is not text. False for text. */
bool event_add_data(const json_t *message, struct buffer *bytes);
/*
 * What pairs a sent file with its report: the last part's reference, or over a link, which has
 * none, the row's id. Empty if this node did not send it.
 */
struct row_key event_message_id(const json_t *message);
/* The TP-Status that decided a delivered or undelivered message. */
uint8_t event_report_status(const json_t *message);
