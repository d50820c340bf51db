/* A submit_sm's way to the air, and the answer that the client gets. */
#include "base/json.h"
#include "base/text.h"
#include "sim/centre/state.h"
#include "sms/alphabet.h"
#include "sms/fields.h"
#include "sms/header.h"
#include "sms/septets.h"

#include <string.h>

enum {
	CODING_LATIN1 = 3,
	STATE_ENROUTE = 1,
	SECOND_US = 1000000
};

struct submit {
	struct wire_reader whole;
	const char *sender, *recipient, *validity;
	char phone[32]; /* the recipient, after a '+' if it is international */
	uint32_t sender_ton, sender_npi, recipient_ton, recipient_npi;
	uint32_t esm_class, registered_delivery, data_coding;
	bool as_payload;
	struct sms_piece sar;
	struct wire_reader content; /* after the header */
	struct sms_header header;
};

static void read_fields(struct wire_reader *in, struct submit *submit)
{
	while (in->left && !in->ran_short) {
		uint32_t tag = wire_number(in, 2);
		size_t length = wire_number(in, 2);
		struct wire_reader value = { wire_octets(in, length), length, false };

		if (in->ran_short)
			return;
		submit->as_payload = submit->as_payload || tag == WIRE_PAYLOAD;
		if (tag == WIRE_PAYLOAD)
			submit->content = value;
		else if (tag == WIRE_SAR_REFERENCE)
			submit->sar.reference = (uint16_t)wire_number(&value, 2);
		else if (tag == WIRE_SAR_TOTAL)
			submit->sar.total = (uint8_t)wire_number(&value, 1);
		else if (tag == WIRE_SAR_NUMBER)
			submit->sar.number = (uint8_t)wire_number(&value, 1);
	}
}

static enum sms_coding coding_of(const struct submit *submit)
{
	return submit->data_coding == CODING_LATIN1 ? SMS_GSM7
	                                            : scheme_coding((uint8_t)submit->data_coding);
}

static uint32_t read_content(struct submit *submit)
{
	struct sms_user_data data = { 0 };

	if (submit->esm_class & WIRE_ESM_HEADER) {
		data.header_length = (uint8_t)wire_number(&submit->content, 1);

		const uint8_t *header = wire_octets(&submit->content, data.header_length);
		if (!header || data.header_length >= SMS_MAX_OCTETS)
			return WIRE_BAD_MESSAGE_LENGTH;
		memcpy(data.header, header, data.header_length);
	}
	submit->header = header_read(&data);

	size_t room = coding_of(submit) == SMS_GSM7
	                      ? SMS_MAX_SEPTETS - septets_for_octets(header_octets(&data))
	                      : SMS_MAX_OCTETS - header_octets(&data);
	return submit->as_payload || submit->content.left <= room ? WIRE_OK
	                                                          : WIRE_BAD_MESSAGE_LENGTH;
}

/* SMPP 3.4, 4.4.1 */
static uint32_t read_submit(struct wire_reader in, struct submit *submit)
{
	submit->whole = in;
	wire_text(&in, 6);
	submit->sender_ton = wire_number(&in, 1);
	submit->sender_npi = wire_number(&in, 1);
	submit->sender = wire_text(&in, 21);
	submit->recipient_ton = wire_number(&in, 1);
	submit->recipient_npi = wire_number(&in, 1);
	submit->recipient = wire_text(&in, 21);
	submit->esm_class = wire_number(&in, 1);
	wire_octets(&in, 2);
	wire_text(&in, 17);
	submit->validity = wire_text(&in, 17);
	submit->registered_delivery = wire_number(&in, 1);
	wire_octets(&in, 1);
	submit->data_coding = wire_number(&in, 1);
	wire_octets(&in, 1);

	size_t length = wire_number(&in, 1);
	submit->content = (struct wire_reader){ wire_octets(&in, length), length, false };
	read_fields(&in, submit);
	snprintf(submit->phone, sizeof submit->phone, "%s%s", submit->recipient_ton == 1 ? "+" : "",
	         submit->recipient);
	if (in.ran_short)
		return WIRE_BAD_COMMAND_LENGTH;
	return submit->as_payload && length ? WIRE_BAD_MESSAGE_LENGTH : read_content(submit);
}

static json_t *hex_json(struct wire_reader octets)
{
	struct buffer hex = { 0 };

	buffer_add_hex(&hex, octets.at, octets.left);

	json_t *text = json_string(buffer_text(&hex));
	buffer_free(&hex);
	return text;
}

static json_t *text_json(const struct centre *centre, const struct submit *submit)
{
	struct alphabet alphabet =
		alphabet_of(submit->header.locking_shift, submit->header.single_shift);
	struct wire_reader content = submit->content;
	struct buffer text = { 0 };
	bool escaped = false;

	if (coding_of(submit) == SMS_UCS2)
		utf16_decode(content.at, content.left, &text);
	else if (submit->data_coding == CODING_LATIN1 ||
	         (!submit->data_coding && centre->settings.latin1))
		while (content.left)
			character_add(&text, wire_number(&content, 1));
	else
		alphabet_decode(&alphabet, content.at, content.left, &escaped, &text);

	json_t *json = json_string(buffer_text(&text));
	buffer_free(&text);
	return json;
}

static json_t *submit_json(const struct centre *centre, const struct submit *submit)
{
	struct sms_piece piece = submit->sar.total ? submit->sar : submit->header.piece;
	bool binary = coding_of(submit) == SMS_BINARY;

	return json_pack("{so so si si so si si si si si sb sb so si sb sb so}", "pdu",
	                 hex_json(submit->whole), "recipient", json_text("%s", submit->phone),
	                 "recipient_ton", (int)submit->recipient_ton, "recipient_npi",
	                 (int)submit->recipient_npi, "sender", json_text("%s", submit->sender),
	                 "sender_ton", (int)submit->sender_ton, "sender_npi",
	                 (int)submit->sender_npi, "piece_reference", piece.reference,
	                 "piece_number", piece.number, "piece_total", piece.total, "want_report",
	                 submit->registered_delivery & 1, "flash",
	                 scheme_class((uint8_t)submit->data_coding) == 0, "validity",
	                 json_text("%s", submit->validity), "data_coding", (int)submit->data_coding,
	                 "payload", submit->as_payload, "sar", submit->sar.total != 0,
	                 binary ? "data" : "text",
	                 binary ? hex_json(submit->content) : text_json(centre, submit));
}

static uint32_t judge(struct centre *centre, const struct centre_session *session)
{
	const struct centre_settings *settings = &centre->settings;

	if (centre->now - centre->second_began >= SECOND_US) {
		centre->second_began = centre->now;
		centre->sent_this_second = 0;
	}
	if (!session->may_submit)
		return WIRE_NOT_BOUND;
	if ((settings->rate && centre->sent_this_second >= settings->rate) ||
	    (settings->window && (int64_t)session->answers.length >= settings->window))
		return WIRE_THROTTLED;
	return settings->credit == 0 ? (uint32_t)settings->empty_status : WIRE_OK;
}

static void order_receipts(struct centre *centre, const struct submit *submit, int64_t serial,
                           int64_t answer_due)
{
	const struct centre_settings *settings = &centre->settings;
	struct sim_rule rule;
	bool ruled = sim_rules_take(&centre->rules, SIM_RULE_REPORT, submit->phone, &rule);
	int64_t state = ruled ? rule.status : settings->report_state;
	int64_t due = settings->report_before_answer ? centre->now
	                                             : answer_due + settings->report_ms * 1000;

	if (!(submit->registered_delivery & 1) || text_equal(centre_states[state], "none"))
		return;
	if (settings->pending_report_first)
		centre_order_receipt(centre, serial, submit->phone, submit->sender, STATE_ENROUTE,
		                     due);
	centre_order_receipt(centre, serial, submit->phone, submit->sender, state, due);
}

static void count_sent(struct centre *centre)
{
	if (!centre->counts.sent++)
		centre->counts.first_sent_us = centre->now;
	centre->counts.last_sent_us = centre->now;
	centre->sent_this_second++;
	centre->settings.credit -= centre->settings.credit > 0;
	centre->settings.next_id++;
}

static void record(struct centre *centre, const struct submit *submit, bool on_air,
                   const struct centre_pdu *answer)
{
	json_t *fields = submit->header.piece.total
	                         ? submit_json(centre, submit)
	                         : json_pack("{so}", "pdu", hex_json(submit->whole));
	char id[CENTRE_ID_SIZE];

	json_object_set_new(fields, "answer",
	                    answer->command ? json_integer(answer->status) : json_null());
	if (on_air) {
		centre_spell_id(centre->settings.next_id, centre->settings.answer_id, id);
		json_object_set_new(fields, "id", json_string(id));
		json_object_set_new(fields, "serial", json_integer(centre->settings.next_id));
	}
	centre_record(centre, on_air ? "sent" : "refused", fields);
}

/* A command of 0 stands for silence. */
static struct centre_pdu *make_answer(const struct centre *centre, uint32_t status,
                                      const struct sim_rule *rule)
{
	int64_t delay_ms = centre->settings.answer_ms + rule->delay_ms;
	uint32_t command = WIRE_SUBMIT_SM | WIRE_RESPONSE;
	char id[CENTRE_ID_SIZE];

	if (rule->replaces)
		command = text_equal(rule->reply, "nack") ? WIRE_RESPONSE : 0;
	centre_spell_id(centre->settings.next_id, centre->settings.answer_id, id);

	struct centre_pdu *answer = centre_pdu_new(command, id, status ? 0 : strlen(id) + 1,
	                                           centre->now + delay_ms * 1000);
	answer->status = status;
	answer->then_cut = rule->then != SIM_OUTAGE_NONE;
	return answer;
}

void centre_take_submit(struct centre *centre, struct centre_session *session, uint32_t sequence,
                        struct wire_reader body)
{
	struct submit submit = { 0 };
	struct sim_rule rule = { 0 };
	uint32_t refusal = read_submit(body, &submit);

	if (!refusal)
		refusal = judge(centre, session);
	if (!refusal)
		sim_rules_take(&centre->rules, SIM_RULE_PDU, submit.phone, &rule);

	bool on_air = !refusal && !rule.off_air;
	struct centre_pdu *answer =
		make_answer(centre, refusal ? refusal : (uint32_t)rule.error, &rule);

	answer->sequence = sequence;
	if (centre->air)
		record(centre, &submit, on_air, answer);
	if (on_air) {
		order_receipts(centre, &submit, centre->settings.next_id, answer->due);
		count_sent(centre);
	}
	centre->counts.refused += !on_air;
	centre->counts.throttled += answer->status == WIRE_THROTTLED;
	centre_queue_add(&session->answers, answer);
	centre->counts.most_in_flight =
		greatest(centre->counts.most_in_flight, (int64_t)session->answers.length);
}
