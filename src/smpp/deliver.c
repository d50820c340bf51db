#include "smpp/deliver.h"

#include "base/text.h"
#include "sms/alphabet.h"
#include "sms/fields.h"

#include <string.h>
#include <unistr.h>

/* The type of message in esm_class (5.2.12). */
enum {
	TYPE_MASK = 0x3C,
	TYPE_RECEIPT = 0x04,
	TYPE_DELIVERY_ACKNOWLEDGEMENT = 0x08,
	TYPE_INTERMEDIATE = 0x20
};

/* The standard says ASCII. Names come in UTF-8 or Latin-1 as well. */
static void take_address(struct smpp_bytes *in, char address[static PDU_ADDRESS_SIZE])
{
	uint32_t ton = smpp_take_number(in, 1);
	struct buffer text = { 0 };

	smpp_take(in, 1);

	struct smpp_bytes given = smpp_take_text(in);
	given.length = (size_t)least((int64_t)given.length, PDU_ADDRESS_SIZE);
	if (given.length && !u8_check(given.at, given.length))
		buffer_add(&text, given.at, given.length);
	else
		while (given.length)
			character_add(&text, smpp_take_number(&given, 1));

	const char *spelled = buffer_text(&text);
	bool international = ton == SMPP_TON_INTERNATIONAL && text.length &&
	                     strspn(spelled, "0123456789") == text.length;

	if (international && text_starts_with(spelled, "00"))
		spelled += strlen("00");
	else if (spelled[0] == '0') /* no country's code begins so */
		international = false;
	address[0] = '+';
	text_copy(address + international, PDU_ADDRESS_SIZE - international, spelled);
	buffer_free(&text);
}

static void read_field(struct smpp_delivery *delivery, uint32_t tag, struct smpp_bytes value)
{
	struct smpp_bytes digits = value;
	uint32_t number = smpp_take_number(&digits, (size_t)least((int64_t)value.length, 4));

	if (tag == SMPP_MESSAGE_PAYLOAD && value.length)
		delivery->content = value;
	else if (tag == SMPP_RECEIPTED_MESSAGE_ID)
		delivery->receipted_id = value;
	else if (tag == SMPP_MESSAGE_STATE)
		delivery->message_state = (uint8_t)number;
	else if (tag == SMPP_NETWORK_ERROR_CODE)
		delivery->network_error = number & UINT16_MAX;
	else if (tag == SMPP_SAR_MSG_REF_NUM)
		delivery->piece.reference = (uint16_t)number;
	else if (tag == SMPP_SAR_TOTAL_SEGMENTS)
		delivery->piece.total = (uint8_t)number;
	else if (tag == SMPP_SAR_SEGMENT_SEQNUM)
		delivery->piece.number = (uint8_t)number;
}

/* Some centres end with a stray octet, or with a field that is cut short. */
static void read_fields(struct smpp_bytes in, struct smpp_delivery *delivery)
{
	while (in.length) {
		uint32_t tag = smpp_take_number(&in, 2);
		uint32_t length = smpp_take_number(&in, 2);

		read_field(delivery, tag,
		           smpp_take(&in, (size_t)least(length, (int64_t)in.length)));
	}
	if (delivery->piece.number < 1 || delivery->piece.number > delivery->piece.total ||
	    delivery->piece.total < 2)
		delivery->piece = (struct sms_piece){ 0 };
}

/* 4.6.1 and 4.7.1 */
void smpp_read_delivery(const struct smpp_pdu *pdu, struct smpp_delivery *delivery)
{
	struct smpp_bytes in = pdu->body;

	*delivery = (struct smpp_delivery){ 0 };
	smpp_take_text(&in); /* service_type */
	take_address(&in, delivery->source);
	take_address(&in, delivery->destination);
	delivery->esm_class = (uint8_t)smpp_take_number(&in, 1);
	if (pdu->command == SMPP_DELIVER_SM) {
		delivery->protocol = (uint8_t)smpp_take_number(&in, 1);
		smpp_take(&in, 1);   /* priority_flag */
		smpp_take_text(&in); /* schedule_delivery_time */
		smpp_take_text(&in); /* validity_period */
		smpp_take(&in, 1); /* with the next: registered_delivery, replace_if_present_flag */
	}
	smpp_take(&in, 1);
	delivery->data_coding = (uint8_t)smpp_take_number(&in, 1);
	if (pdu->command == SMPP_DELIVER_SM) {
		smpp_take(&in, 1); /* sm_default_msg_id */
		delivery->content = smpp_take(&in, smpp_take_number(&in, 1));
	}
	read_fields(in, delivery);
	if (in.cut_short) {
		delivery->esm_class = delivery->protocol = 0;
		delivery->data_coding = SMPP_CODING_OCTETS;
		delivery->content = pdu->body;
	}
}

/* Never by its text alone, which any phone could write. */
bool smpp_is_receipt(const struct smpp_delivery *delivery)
{
	unsigned type = delivery->esm_class & TYPE_MASK;

	return type & (TYPE_RECEIPT | TYPE_INTERMEDIATE) || type == TYPE_DELIVERY_ACKNOWLEDGEMENT ||
	       (delivery->receipted_id.length && delivery->message_state);
}

bool smpp_is_intermediate(const struct smpp_delivery *delivery)
{
	return (delivery->esm_class & TYPE_MASK) == TYPE_INTERMEDIATE;
}

static bool fits_septets(struct smpp_bytes text)
{
	for (size_t i = 0; i < text.length; i++)
		if (text.at[i] >= SEPTET_VALUES)
			return false;
	return true;
}

/* A character set that we do not know stays data. */
static enum sms_coding coding_of(const struct smpp_config *config, uint8_t data_coding,
                                 struct smpp_bytes payload)
{
	if (data_coding == SMPP_CODING_ASCII || data_coding == SMPP_CODING_LATIN1)
		return SMS_LATIN1;
	if (data_coding == SMPP_CODING_UCS2)
		return SMS_UCS2;
	if (data_coding != SMPP_CODING_DEFAULT && data_coding < SMPP_CODING_GSM_SCHEMES)
		return SMS_BINARY;
	if (scheme_coding(data_coding) != SMS_GSM7)
		return scheme_coding(data_coding);
	if (data_coding == SMPP_CODING_DEFAULT && config->default_alphabet == SMS_ALPHABET_LATIN1)
		return SMS_LATIN1;
	return fits_septets(payload) ? SMS_GSM7 : SMS_LATIN1;
}

void smpp_read_message(const struct smpp_config *config, const struct smpp_delivery *delivery,
                       struct sms_incoming *message)
{
	struct smpp_bytes payload = delivery->content;
	struct smpp_bytes header = { 0 };

	if (delivery->esm_class & SMPP_ESM_HAS_HEADER && payload.length)
		header = smpp_take(&payload, smpp_take_number(&payload, 1));
	*message = (struct sms_incoming){
		.protocol = delivery->protocol,
		.message_class = (uint8_t)(scheme_class(delivery->data_coding) + 1),
		.piece = delivery->piece,
		.body = { .coding = coding_of(config, delivery->data_coding, payload),
		          .header = header.at,
		          .header_length = header.length,
		          .payload = payload.at,
		          .payload_length = payload.length },
	};
	if (payload.cut_short || header.length >= SMS_MAX_OCTETS)
		message->body = (struct sms_body){ .coding = SMS_BINARY,
			                           .payload = delivery->content.at,
			                           .payload_length = delivery->content.length };
	TEXT_COPY(message->from, delivery->source);
}
