/* What the centre brings to its client: receipts, and messages from phones. */
#include "base/text.h"
#include "sim/centre/state.h"
#include "sms/split.h"

#include <inttypes.h>
#include <string.h>

enum {
	STATE_DELIVERED = 2,
	CODING_UCS2 = 8
};

enum long_form {
	LONG_HEADER,
	LONG_SAR,
	LONG_PAYLOAD
};

/* SMPP 3.4, 5.2.28 and appendix B. FAILED is in no standard, but carriers send it. */
const char *const centre_states[] = { "none",    "ENROUTE", "DELIVRD", "EXPIRED",
	                              "DELETED", "UNDELIV", "ACCEPTD", "UNKNOWN",
	                              "REJECTD", "FAILED",  NULL };

void centre_spell_id(int64_t serial, int64_t form, char id[static CENTRE_ID_SIZE])
{
	static const char *const formats[] = {
		[ID_DECIMAL] = "%" PRIu64,
		[ID_PADDED_DECIMAL] = "%010" PRIu64,
		[ID_HEX] = "%" PRIx64,
		[ID_UPPER_HEX] = "%" PRIX64,
		[ID_PADDED_HEX] = "%010" PRIX64,
		[ID_UUID] = "c0ffee00-7edb-4bc7-8d3a-%012" PRIx64,
		[ID_UPPER_UUID] = "C0FFEE00-7EDB-4BC7-8D3A-%012" PRIX64,
		[ID_NONE] = "",
	};

	snprintf(id, CENTRE_ID_SIZE, formats[form], (uint64_t)serial);
}

static void add_address(struct buffer *body, const char *address)
{
	bool international = address[0] == '+';
	bool name = address[strspn(address, "+0123456789")] != '\0';

	wire_add_number(body, name ? 5 : international, 1);
	wire_add_number(body, !name, 1);
	wire_add_text(body, address + international);
}

struct envelope {
	const char *from, *to;
	uint32_t esm_class, data_coding;
	bool as_payload, as_data_sm;
};

/* SMPP 3.4, 4.6.1 and 4.7.1 */
static void add_message(struct buffer *body, const struct envelope *envelope,
                        const struct buffer *content)
{
	static const char unused[6];
	bool as_payload = envelope->as_payload || envelope->as_data_sm;

	wire_add_text(body, "");
	add_address(body, envelope->from);
	add_address(body, envelope->to);
	wire_add_number(body, envelope->esm_class, 1);
	buffer_add(body, unused, envelope->as_data_sm ? 1 : 6);
	wire_add_number(body, envelope->data_coding, 1);
	if (!envelope->as_data_sm)
		wire_add_number(body, as_payload ? 0 : (uint32_t)content->length, 2);
	if (!as_payload)
		buffer_add(body, buffer_text(content), content->length);
	else if (content->length)
		wire_add_field(body, WIRE_PAYLOAD, content->bytes, content->length);
}

static void word_receipt(struct buffer *text, int64_t shape, const char *id, int64_t state)
{
	struct tm now = clock_utc(clock_wall());
	bool delivered = state == STATE_DELIVERED;
	char date[16];

	strftime(date, sizeof date, "%Y%m%d%H%M", &now);
	if (shape == RECEIPT_SHORT)
		buffer_format(text, "id:%s submit date:%s done date:%s stat:%s err:%03d", id, date,
		              date, centre_states[state], !delivered);
	else if (shape == RECEIPT_CAPITALS)
		buffer_format(text,
		              "Id:%s Sub:1 Dlvrd:%d Submit Date:%s00 Done Date:0000000000 "
		              "Stat:%s Err:%d Text:id:7 stat:EXPIRED",
		              id, delivered, date + 2, centre_states[state], !delivered);
	else if (shape != RECEIPT_FIELDS && shape != RECEIPT_DATA_SM)
		buffer_format(text,
		              "id:%s sub:001 dlvrd:%03d submit date:%s done date:%s stat:%s "
		              "err:%03d text:",
		              id, delivered, date + 2, date + 2, centre_states[state], !delivered);
}

void centre_order_receipt(struct centre *centre, int64_t serial, const char *phone,
                          const char *sender, int64_t state, int64_t due)
{
	const struct centre_settings *settings = &centre->settings;
	int64_t shape = settings->receipt;
	struct envelope envelope = { phone, sender, WIRE_ESM_RECEIPT,
		                     .as_payload = shape == RECEIPT_PAYLOAD,
		                     .as_data_sm = shape == RECEIPT_DATA_SM };
	struct centre_queue *queue =
		settings->hold_reports ? &centre->held_reports : &centre->deliveries;
	struct buffer text = { 0 };
	struct buffer body = { 0 };
	char id[CENTRE_ID_SIZE];

	if (queue->length >= CENTRE_MAX_QUEUED)
		return;
	centre_spell_id(serial, settings->receipt_id, id);
	word_receipt(&text, shape, id, state);
	add_message(&body, &envelope, &text);
	if (shape == RECEIPT_MIXED_IDS)
		centre_spell_id(serial, settings->answer_id, id);
	if (shape == RECEIPT_BOTH || shape == RECEIPT_MIXED_IDS || !text.length) {
		wire_add_field(&body, WIRE_RECEIPTED_ID, id, strlen(id) + 1);
		wire_add_number_field(&body, WIRE_MESSAGE_STATE, (uint32_t)state, 1);
	}

	struct centre_pdu *pdu = centre_pdu_new(
		envelope.as_data_sm ? WIRE_DATA_SM : WIRE_DELIVER_SM, body.bytes, body.length, due);
	pdu->is_receipt = true;
	pdu->serial = serial;
	centre_queue_add(queue, pdu);
	if (centre->air)
		centre_record(centre, "report",
		              json_pack("{sI ss}", "serial", (json_int_t)serial, "state",
		                        centre_states[state]));
	buffer_free(&text);
	buffer_free(&body);
}

void centre_bring(struct centre *centre, uint32_t command, const struct buffer *body)
{
	struct centre_pdu *pdu =
		centre_pdu_new(command, buffer_text(body), body->length, centre->now);

	pdu->serial = ++centre->counts.incoming;
	centre_queue_add(&centre->deliveries, pdu);
}

/* A phone's message, as the network has cut it. */
struct incoming {
	struct envelope envelope;
	struct sms_content content;
	struct sms_plan plan;
	enum long_form form;
	uint8_t reference;
};

static void add_part(const struct incoming *message, unsigned index, struct buffer *octets)
{
	struct sms_user_data part;

	sms_cut(&message->content, &message->plan, index, message->reference, &part);
	if (message->envelope.esm_class & WIRE_ESM_HEADER) {
		wire_add_number(octets, part.header_length, 1);
		buffer_add(octets, part.header, part.header_length);
	}
	buffer_add(octets, part.payload, part.payload_length);
}

static void bring_part(struct centre *centre, const struct incoming *message, unsigned index)
{
	struct buffer octets = { 0 };
	struct buffer body = { 0 };

	add_part(message, index, &octets);
	while (message->form == LONG_PAYLOAD && ++index < message->plan.parts)
		add_part(message, index, &octets);
	add_message(&body, &message->envelope, &octets);
	if (message->form == LONG_SAR) {
		wire_add_number_field(&body, WIRE_SAR_REFERENCE, 0x100U | message->reference, 2);
		wire_add_number_field(&body, WIRE_SAR_TOTAL, message->plan.parts, 1);
		wire_add_number_field(&body, WIRE_SAR_NUMBER, index + 1, 1);
	}
	centre_bring(centre, WIRE_DELIVER_SM, &body);
	buffer_free(&octets);
	buffer_free(&body);
}

static bool bring_parts(struct centre *centre, struct incoming *message, const json_t *order,
                        struct fault *why)
{
	if (!sms_plan(&message->content, &message->plan, why))
		return false;

	unsigned parts = message->form == LONG_PAYLOAD ? 1 : message->plan.parts;
	if (message->plan.parts > SMS_MAX_PARTS)
		return fault_set(why, "a message has at most %d parts", SMS_MAX_PARTS);
	if (centre->deliveries.length >= CENTRE_MAX_QUEUED)
		return fault_set(why, "at most %d PDUs can wait", CENTRE_MAX_QUEUED);
	for (size_t i = 0; i < json_array_size(order); i++)
		if (json_integer_value(json_array_get(order, i)) > parts)
			return fault_set(why, "the message has only %u parts", parts);
	message->envelope.data_coding = message->plan.coding == SMS_UCS2 ? CODING_UCS2 : 0;
	message->envelope.esm_class =
		message->form == LONG_HEADER && parts > 1 ? WIRE_ESM_HEADER : 0;
	for (unsigned i = 0; i < (order ? json_array_size(order) : parts); i++)
		bring_part(centre, message,
		           order ? (unsigned)json_integer_value(json_array_get(order, i)) - 1 : i);
	return true;
}

bool centre_bring_message(struct centre *centre, const json_t *given, int64_t serial,
                          struct fault *why)
{
	const char *pattern = sim_field_text(given, "text", "");
	const char *mark = json_object_get(given, "count") ? strstr(pattern, "{n}") : NULL;
	char *text = mark ? text_format("%.*s%" PRId64 "%s", (int)(mark - pattern), pattern, serial,
	                                mark + 3)
	                  : text_new(pattern);
	enum long_form form = (enum long_form)sim_field_number(given, "long", LONG_HEADER);
	struct incoming message = {
		.envelope = { .from = sim_field_text(given, "sender", "+15555550100"),
		              .to = sim_field_text(given, "recipient", "12345"),
		              .as_payload = form == LONG_PAYLOAD },
		.content = { .bytes = text, .length = strlen(text) },
		.form = form,
		.reference =
			(uint8_t)sim_field_number(given, "reference", ++centre->piece_reference),
	};
	bool brought = bring_parts(centre, &message, json_object_get(given, "order"), why);

	free(text);
	return brought;
}
