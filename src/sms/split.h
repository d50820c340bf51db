/* From a message's content to the user data of its parts (TS 23.038, TS 23.040 9.2.3.24). */
#pragma once

#include "base/buffer.h"
#include "base/fault.h"

enum {
	SMS_MAX_PARTS = 255,
	SMS_MAX_SEPTETS = 160,
	SMS_MAX_OCTETS = 140
};

enum sms_coding {
	SMS_GSM7,
	SMS_BINARY,
	SMS_UCS2,
	SMS_LATIN1 /* only between us and a centre, which turns it into another */
};

/* The coding for text that it can spell. Other text goes as UCS-2. */
enum sms_alphabet {
	SMS_ALPHABET_GSM,
	SMS_ALPHABET_LATIN1,
	SMS_ALPHABET_UCS2
};

enum sms_joining {
	SMS_JOIN_BY_HEADER,
	SMS_JOIN_BY_FIELDS, /* cut in the same places, but the centre writes the header */
	SMS_JOIN_BY_CENTRE  /* one payload, which the centre cuts */
};

/* How a channel wants text. All zeros is a modem's way. */
struct sms_style {
	enum sms_alphabet alphabet;
	enum sms_joining joining;
};

/* User data of any length, which is someone else's memory. */
struct sms_body {
	enum sms_coding coding;
	const uint8_t *header; /* information elements, without the length octet */
	size_t header_length;
	const uint8_t *payload; /* GSM 7-bit: one septet a byte */
	size_t payload_length;
};

/* A national language identifier (TS 23.038 6.2.1.2.4); 0 is none. */
typedef uint8_t sms_language;
MUST_USE bool sms_language_named(const char *name, sms_language *language);
/* NULL for 0 and past the last. */
const char *sms_language_name(sms_language language);

struct sms_ports {
	bool present;
	uint16_t source;
	uint16_t destination;
};

struct sms_content {
	const char *bytes; /* UTF-8, unless `binary` */
	size_t length;
	bool binary;
	struct sms_ports ports;
	sms_language language; /* its shift tables are used where that saves parts */
	bool as_ucs2;          /* also if the default alphabet would do */
	struct sms_style style;
};

/* The cheapest way to send some content without loss. */
struct sms_plan {
	enum sms_coding coding;
	sms_language locking_shift;
	sms_language single_shift;
	unsigned parts; /* may exceed SMS_MAX_PARTS: the caller sets the limit */
	size_t units;   /* septets, octets or UTF-16 units */
};

struct sms_user_data {
	enum sms_coding coding;
	uint8_t header[SMS_MAX_OCTETS]; /* information elements, without the length octet */
	uint8_t header_length;
	uint8_t payload[SMS_MAX_SEPTETS]; /* GSM 7-bit: one septet a byte */
	uint8_t payload_length;
};

/* Fails only for invalid UTF-8. */
MUST_USE bool sms_plan(const struct sms_content *content, struct sms_plan *plan, struct fault *why);

/* Part `index`, from 0. `reference` ties a long message's parts together. */
void sms_cut(const struct sms_content *content, const struct sms_plan *plan, unsigned index,
             uint8_t reference, struct sms_user_data *part);

/* All parts' payloads as one, for SMS_JOIN_BY_CENTRE. `first` gets the coding and the header. */
void sms_cut_whole(const struct sms_content *content, const struct sms_plan *plan,
                   struct sms_user_data *first, struct buffer *payload);

struct sms_body sms_body_of(const struct sms_user_data *data);
/* Takes the header, and as much of the payload as fits. */
struct sms_user_data sms_user_data_of(const struct sms_body *body);
