#include "sms/join.h"

#include "sms/alphabet.h"
#include "sms/header.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

/* A run is a stretch of parts that are all present and have one coding. */
static size_t run_length(const struct sms_user_data *const *parts, size_t count)
{
	size_t length = 1;

	while (length < count && parts[length] && parts[length]->coding == parts[0]->coding)
		length++;
	return length;
}

/* Each part names its own tables (TS 23.040 9.2.3.24.15). */
static void join_septets(const struct sms_user_data *const *run, size_t count, struct buffer *text)
{
	bool escaped = false;

	for (size_t i = 0; i < count; i++) {
		struct sms_header header = header_read(run[i]);
		struct alphabet alphabet = alphabet_of(header.locking_shift, header.single_shift);

		alphabet_decode(&alphabet, run[i]->payload, run[i]->payload_length, &escaped, text);
	}
	if (escaped)
		character_add(text, REPLACEMENT_CHARACTER);
}

static void join_octets(const struct sms_user_data *const *run, size_t count, struct buffer *data)
{
	for (size_t i = 0; i < count; i++)
		buffer_add(data, run[i]->payload, run[i]->payload_length);
}

/* A part of odd length either ends in half a unit or has a stray octet. The sum tells which. */
static void join_utf16(const struct sms_user_data *const *run, size_t count, struct buffer *text)
{
	struct buffer octets = { 0 };

	join_octets(run, count, &octets);
	if (octets.length % 2 == 0) {
		utf16_decode((const uint8_t *)buffer_text(&octets), octets.length, text);
	} else {
		for (size_t i = 0; i < count; i++)
			utf16_decode(run[i]->payload, run[i]->payload_length, text);
	}
	buffer_free(&octets);
}

static void join_latin1(const struct sms_user_data *const *run, size_t count, struct buffer *text)
{
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < run[i]->payload_length; j++)
			character_add(text, run[i]->payload[j]);
}

static void join_run(const struct sms_user_data *const *run, size_t count,
                     struct sms_joined *joined)
{
	switch (run[0]->coding) {
	case SMS_GSM7:
		join_septets(run, count, &joined->text);
		break;
	case SMS_BINARY:
		join_octets(run, count, &joined->data);
		break;
	case SMS_UCS2:
		join_utf16(run, count, &joined->text);
		break;
	case SMS_LATIN1:
		join_latin1(run, count, &joined->text);
		break;
	}
}

void sms_join(const struct sms_user_data *const *parts, size_t count, struct sms_joined *joined)
{
	*joined = (struct sms_joined){ 0 };
	for (size_t i = 0; i < count; i++) {
		if (parts[i] && !joined->ports.present)
			joined->ports = header_read(parts[i]).ports;
		if (parts[i] && joined->coding == SMS_GSM7)
			joined->coding = parts[i]->coding;
	}
	for (size_t at = 0, length; at < count; at += length) {
		length = parts[at] ? run_length(parts + at, count - at) : 1;
		if (!parts[at])
			continue;
		if (joined->text.length > 0 && !parts[at - 1])
			character_add(&joined->text, REPLACEMENT_CHARACTER);
		join_run(parts + at, length, joined);
	}
}

void sms_joined_free(struct sms_joined *joined)
{
	buffer_free(&joined->text);
	buffer_free(&joined->data);
}

static bool is_printable(const struct buffer *text)
{
	const uint8_t *at = (const uint8_t *)buffer_text(text);
	const uint8_t *end = at + text->length;
	ucs4_t character = 0;

	for (int length = 0; at < end; at += length) {
		length = u8_mbtoucr(&character, at, (size_t)(end - at));
		if (length < 0 || (uc_is_general_category(character, UC_CONTROL) &&
		                   character != '\t' && character != '\n' && character != '\r'))
			return false;
	}
	return text->length > 0;
}

void sms_read_data(const struct sms_user_data *const *parts, size_t count,
                   struct sms_joined *joined)
{
	struct buffer *text = &joined->text;

	if (joined->ports.present || text->length || !joined->data.length)
		return;
	for (size_t i = 0; i < count; i++) {
		if (!parts[i])
			continue;
		if (text->length > 0 && !parts[i - 1])
			character_add(text, REPLACEMENT_CHARACTER);
		join_octets(parts + i, 1, text);
	}
	/* Devices often send a C string with its end. */
	while (text->length && !text->bytes[text->length - 1])
		buffer_cut(text, text->length - 1);
	joined->data_is_text = is_printable(text);
	if (!joined->data_is_text)
		buffer_clear(text);
}

void sms_word_notice(const struct sms_waiting *waiting, struct sms_joined *joined)
{
	static const char *const words[][2] = {
		[WAITING_VOICEMAIL] = { "No voicemail waiting", "Voicemail waiting" },
		[WAITING_FAX] = { "No fax waiting", "Fax waiting" },
		[WAITING_EMAIL] = { "No email waiting", "Email waiting" },
		[WAITING_OTHER] = { "No message waiting", "Message waiting" },
	};
	struct buffer *text = &joined->text;

	/* Networks often send a single space for "no text". */
	if (!waiting->present || strspn(buffer_text(text), " \r\n") < text->length)
		return;
	buffer_clear(text);
	buffer_add_text(text, words[waiting->kind][waiting->active]);
	if (waiting->count > 0)
		buffer_format(text, ": %u", waiting->count);
}
