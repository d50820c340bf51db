#include "smpp/submit.h"

#include "smpp/pdu.h"
#include "sms/fields.h"

#include <stdlib.h>
#include <string.h>

enum {
	NPI_UNKNOWN = 0,
	NPI_TELEPHONE = 1,
	LONGEST_SHORT_CODE = 6
};

struct sms_style smpp_style(const struct smpp_config *config)
{
	/* A centre whose default is Latin-1 has no data_coding for the GSM alphabet. */
	int alphabet =
		config->alphabet == SMS_ALPHABET_GSM ? config->default_alphabet : config->alphabet;

	return (struct sms_style){ .alphabet = (enum sms_alphabet)alphabet,
		                   .joining = (enum sms_joining)config->long_messages };
}

static size_t content_length(const struct sms_body *body)
{
	return (body->header_length ? 1 + body->header_length : 0) + body->payload_length;
}

bool smpp_submit_check(const struct channel_part *part, struct fault *why)
{
	if (part->sender && !smpp_sender_check(part->sender, why))
		return false;
	return content_length(&part->body) <= UINT16_MAX ||
	       fault_set(why, "the message is too long for one payload");
}

/* A name is no number, and a national type would turn "+44…" into another phone's number. */
static bool contradicts(const char *chosen_ton, uint32_t ton)
{
	unsigned long chosen = chosen_ton ? strtoul(chosen_ton, NULL, 10) : ton;

	return (ton == SMPP_TON_INTERNATIONAL || ton == SMPP_TON_ALPHANUMERIC) && chosen != ton &&
	       chosen != SMPP_TON_UNKNOWN;
}

static void put_address(struct buffer *out, const struct smpp_numbering *chosen, uint32_t ton,
                        uint32_t npi, const char *address)
{
	if (!contradicts(chosen->ton, ton)) {
		ton = chosen->ton ? (uint32_t)strtoul(chosen->ton, NULL, 10) : ton;
		npi = chosen->npi ? (uint32_t)strtoul(chosen->npi, NULL, 10) : npi;
	}
	smpp_put_number(out, ton, 1);
	smpp_put_number(out, npi, 1);
	smpp_put_text(out, address);
}

static void put_number(struct buffer *out, const struct smpp_numbering *chosen, const char *number)
{
	bool international = number[0] == '+';

	put_address(out, chosen, international ? SMPP_TON_INTERNATIONAL : SMPP_TON_UNKNOWN,
	            NPI_TELEPHONE, number + international);
}

static void put_sender(struct buffer *out, const struct smpp_numbering *chosen, const char *sender)
{
	const char *digits = sender + (sender[0] == '+');

	if (!*sender)
		put_address(out, chosen, SMPP_TON_UNKNOWN, NPI_UNKNOWN, sender);
	else if (!*digits || digits[strspn(digits, "0123456789")])
		put_address(out, chosen, SMPP_TON_ALPHANUMERIC, NPI_UNKNOWN, sender);
	else if (digits == sender && strlen(digits) <= LONGEST_SHORT_CODE)
		put_address(out, chosen, SMPP_TON_NETWORK, NPI_UNKNOWN, sender);
	else
		put_number(out, chosen, sender);
}

/* As a relative time (7.1.1.2), so that the two clocks need not agree. */
static void put_validity(struct buffer *out, msec validity)
{
	msec left = greatest(validity, SECOND);

	if (validity)
		buffer_format(out, "0000%02d%02d%02d%02d000R", (int)(left / DAY),
		              (int)(left % DAY / HOUR), (int)(left % HOUR / MINUTE),
		              (int)(left % MINUTE / SECOND));
	smpp_put_number(out, 0, 1);
}

/* -1 for none. */
static int class_of(const struct channel_part *part)
{
	if (part->flash)
		return 0;
	return part->message_class ? part->message_class : -1;
}

/* 5.2.19. It has no code for UCS-2 with a class, for which carriers take that of TP-DCS. */
static uint32_t coding_of(const struct smpp_config *config, const struct channel_part *part)
{
	enum sms_coding coding = part->body.coding;

	if (coding == SMS_LATIN1 && config->default_alphabet != SMS_ALPHABET_LATIN1)
		return SMPP_CODING_LATIN1;
	if (coding == SMS_UCS2)
		return scheme_encode(coding, class_of(part));

	uint32_t plain = coding == SMS_BINARY ? SMPP_CODING_OCTETS : SMPP_CODING_DEFAULT;
	return class_of(part) < 0 ? plain
	                          : SMPP_CODING_WITH_CLASS | plain | (uint32_t)class_of(part);
}

static void put_content(struct buffer *out, const struct sms_body *body)
{
	if (body->header_length) {
		smpp_put_number(out, (uint32_t)body->header_length, 1);
		buffer_add(out, body->header, body->header_length);
	}
	if (body->payload_length)
		buffer_add(out, body->payload, body->payload_length);
}

static void put_field_header(struct buffer *out, enum smpp_tag tag, size_t length)
{
	smpp_put_number(out, tag, 2);
	smpp_put_number(out, (uint32_t)length, 2);
}

static void put_field(struct buffer *out, enum smpp_tag tag, uint32_t value, size_t octets)
{
	put_field_header(out, tag, octets);
	smpp_put_number(out, value, octets);
}

/* Whether it fits one SMS, where the header takes whole septets. */
static bool is_short(const struct sms_body *body)
{
	size_t header = content_length(body) - body->payload_length;
	size_t bits = body->coding == SMS_GSM7 || body->coding == SMS_LATIN1 ? 7 : 8;

	return 8 * header + bits * body->payload_length <= (size_t)8 * SMS_MAX_OCTETS;
}

static void put_message(struct buffer *out, const struct smpp_config *config,
                        const struct channel_part *part)
{
	size_t length = content_length(&part->body);

	smpp_put_number(out, is_short(&part->body) ? (uint32_t)length : 0, 1);
	if (!is_short(&part->body))
		put_field_header(out, SMPP_MESSAGE_PAYLOAD, length);
	put_content(out, &part->body);
	if (config->long_messages == SMS_JOIN_BY_FIELDS && part->piece.total > 1) {
		put_field(out, SMPP_SAR_MSG_REF_NUM, part->piece.reference, 2);
		put_field(out, SMPP_SAR_TOTAL_SEGMENTS, part->piece.total, 1);
		put_field(out, SMPP_SAR_SEGMENT_SEQNUM, part->piece.number, 1);
	}
}

/* 4.4.1 */
void smpp_put_submit(struct buffer *out, const struct smpp_config *config,
                     const struct channel_part *part)
{
	const char *sender = part->sender && *part->sender ? part->sender : config->sender;

	smpp_put_text(out, config->service_type);
	put_sender(out, &config->sender_numbering, sender ? sender : "");
	put_number(out, &config->recipient_numbering, part->to.text);
	smpp_put_number(out, part->body.header_length ? SMPP_ESM_HAS_HEADER : 0, 1);
	smpp_put_number(out, 0, 3); /* protocol_id, priority_flag, schedule_delivery_time */
	put_validity(out, least(part->validity, config->max_validity));
	smpp_put_number(out, part->want_report, 1);
	smpp_put_number(out, 0, 1); /* replace_if_present_flag */
	smpp_put_number(out, coding_of(config, part), 1);
	smpp_put_number(out, 0, 1); /* sm_default_msg_id */
	put_message(out, config, part);
}
