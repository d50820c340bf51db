/* Control commands that bring messages, reports and calls from the network. */
#include "base/text.h"
#include "sim/control.h"
#include "sim/tpdu.h"
#include "sms/fields.h"

#include <string.h>

enum {
	LONGEST_TEXT = 4 * SMS_MAX_PARTS * SMS_MAX_SEPTETS
};

#define LATEST_TIME ((int64_t)3000000000)
#define SOMEONE "+15555550100"

static bool has_room(const struct sim_order *order, size_t more)
{
	const struct sim_modem *modem = order->modem;

	return modem->messages.length + modem->reports.length + more <= SIM_MAX_QUEUED ||
	       fault_set(order->why, "at most %d PDUs can wait for a modem", SIM_MAX_QUEUED);
}

static msec time_field(const struct sim_order *order, const char *name)
{
	int64_t seconds = sim_field_number(order->given, name, -1);

	return seconds < 0 ? sim_network_time(order->modem) : seconds * SECOND;
}

/* The text with `serial` in place of each {n}, or the binary data. */
static void read_body(const json_t *given, int64_t serial, struct buffer *body)
{
	const json_t *text = json_object_get(given, "text");
	const char *bytes = json_string_value(text);
	bool numbered = json_object_get(given, "count") != NULL;

	for (size_t i = 0; i < json_string_length(text); i++) {
		if (numbered && text_starts_with(bytes + i, "{n}")) {
			buffer_format(body, "%d", (int)serial);
			i += 2;
		} else {
			buffer_add(body, bytes + i, 1);
		}
	}
	sim_field_add_octets(given, "data", body);
}

static void encode_part(const struct sim_order *order, const struct sms_user_data *data,
                        struct pdu *pdu)
{
	int64_t class = sim_field_number(order->given, "class", -1);
	struct sms_number centre = sim_network_centre(order->modem);
	struct sms_tpdu tpdu = {
		.kind = PDU_DELIVER,
		.deliver = {
			.sent_at = time_field(order, "sent_at"),
			.zone_minutes = (int)order->modem->settings.zone_minutes,
			.scheme = scheme_encode(data->coding, (int)class),
			.data = *data,
		},
	};

	TEXT_COPY(tpdu.deliver.from, sim_field_text(order->given, "sender", SOMEONE));
	sim_pdu_encode(&tpdu, &centre, pdu);
}

static bool bring_parts(const struct sim_order *order, const struct pdu *parts, size_t total)
{
	const json_t *sequence = json_object_get(order->given, "order");
	size_t count = sequence ? json_array_size(sequence) : total;

	for (size_t i = 0; i < json_array_size(sequence); i++)
		if ((size_t)json_integer_value(json_array_get(sequence, i)) > total)
			return fault_set(order->why, "the message has only %zu parts", total);
	if (!has_room(order, count))
		return false;
	for (size_t i = 0; i < count; i++)
		sim_network_bring(
			order->modem,
			&parts[sequence
		                       ? (size_t)json_integer_value(json_array_get(sequence, i)) - 1
		                       : i]);
	for (size_t i = 0; i < total; i++)
		if (json_array_size(json_object_get(order->result, "pdus")) < SIM_MAX_QUEUED)
			json_array_append_new(json_object_get(order->result, "pdus"),
			                      sim_pdu_json(&parts[i]));
	return true;
}

static bool bring_message(const struct sim_order *order, const struct sms_content *content)
{
	int64_t reference =
		sim_field_number(order->given, "reference", ++order->modem->piece_reference);
	struct sms_user_data data;
	struct sms_plan plan;

	if (!sms_plan(content, &plan, order->why))
		return false;
	if (plan.parts > SMS_MAX_PARTS)
		return fault_set(order->why, "a message has at most %d parts", SMS_MAX_PARTS);

	struct pdu *parts = memory_new(plan.parts, sizeof *parts);
	for (unsigned i = 0; i < plan.parts; i++) {
		sms_cut(content, &plan, i, (uint8_t)reference, &data);
		encode_part(order, &data, &parts[i]);
	}

	bool brought = bring_parts(order, parts, plan.parts);
	free(parts);
	return brought;
}

static bool receive(const struct sim_order *order)
{
	const char *language = sim_field_text(order->given, "language", NULL);
	int64_t port = sim_field_number(order->given, "port", -1);
	int64_t count = sim_field_number(order->given, "count", 1);
	struct sms_content content = { .binary = json_object_get(order->given, "data") != NULL,
		                       .ports = { port >= 0, 0, (uint16_t)port } };
	struct buffer body = { 0 };
	bool brought = true;

	if (content.binary == (json_object_get(order->given, "text") != NULL))
		return fault_set(order->why, "give either 'text' or 'data'");
	if (language && !sms_language_named(language, &content.language))
		return fault_set(order->why, "unknown language '%s'", language);
	if (!has_room(order, (size_t)count))
		return false;
	json_object_set_new(order->result, "pdus", json_array());
	for (int64_t serial = 0; brought && serial < count; serial++) {
		buffer_clear(&body);
		read_body(order->given, serial, &body);
		content.bytes = buffer_text(&body);
		content.length = body.length;
		brought = bring_message(order, &content);
	}
	buffer_free(&body);
	return brought;
}

static bool read_pdu(const struct sim_order *order, struct pdu *pdu)
{
	return pdu_from_hex(sim_field_text(order->given, "pdu", ""), pdu) ||
	       fault_set(order->why, "'pdu' is not hex");
}

static bool receive_pdu(const struct sim_order *order)
{
	struct pdu pdu;

	if (!read_pdu(order, &pdu) || !has_room(order, 1))
		return false;
	sim_network_bring(order->modem, &pdu);
	return true;
}

static bool fill_slot(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;
	enum sim_store store = (enum sim_store)sim_field_number(order->given, "store", SIM_SM);
	int first = sim_store_first_index(modem);
	int64_t slot =
		sim_field_number(order->given, "index", sim_store_free_slot(modem, store) + first) -
		first;
	struct sms_tpdu tpdu;
	struct fault ignored;
	struct pdu pdu;

	if (!read_pdu(order, &pdu))
		return false;
	if (slot < 0 || slot >= sim_store_capacity(modem, store) || modem->slots[store][slot])
		return fault_set(order->why, "%s has no such free slot", sim_store_names[store]);
	modem->slots[store][slot] = sim_message_new(
		&pdu, pdu_decode(&pdu, &tpdu, &ignored) && tpdu.kind == PDU_REPORT, 0);
	modem->slots[store][slot]->status = (int)sim_field_number(order->given, "status", 0);
	json_object_set_new(order->result, "index", json_integer(slot + first));
	return true;
}

static bool ring(const struct sim_order *order)
{
	struct sim_modem *modem = order->modem;

	if (!sim_registered(modem) || !modem->port.plugged)
		return fault_set(order->why, "modem %d is not on the network", modem->number);
	TEXT_COPY(modem->session.caller, sim_field_text(order->given, "caller", SOMEONE));
	modem->session.rings = 0;
	sim_call_ring(modem);
	return true;
}

static bool release_in_order(const struct sim_order *order, const json_t *positions)
{
	struct sim_queue *held = &order->modem->held_reports;
	size_t count = held->length;

	for (size_t i = 0; i < json_array_size(positions); i++)
		if ((size_t)json_integer_value(json_array_get(positions, i)) >= count)
			return fault_set(order->why, "only %zu reports are held", count);

	struct sim_message **reports =
		(struct sim_message **)memory_new(count + 1, sizeof(struct sim_message *));
	for (size_t i = 0; i < count; i++)
		reports[i] = sim_queue_take(held, 0);
	for (size_t i = 0; i < json_array_size(positions); i++) {
		struct sim_message *report =
			reports[json_integer_value(json_array_get(positions, i))];

		report->status = 1;
		sim_network_reissue(order->modem, sim_message_new(&report->pdu, true, 0));
	}
	for (size_t i = 0; i < count; i++) {
		if (reports[i]->status)
			free(reports[i]);
		else
			sim_queue_add(held, reports[i]);
	}
	free((void *)reports);
	json_object_set_new(order->result, "released",
	                    json_integer((json_int_t)json_array_size(positions)));
	return true;
}

static bool release(const struct sim_order *order)
{
	struct sim_queue *held = &order->modem->held_reports;
	int64_t count = least(sim_field_number(order->given, "count", SIM_MAX_QUEUED),
	                      (int64_t)held->length);
	bool reverse = sim_field_flag(order->given, "reverse", false);

	if (json_object_get(order->given, "order"))
		return release_in_order(order, json_object_get(order->given, "order"));
	if (reverse)
		sim_queue_reverse(held);
	for (int64_t i = 0; i < count; i++)
		sim_network_reissue(order->modem, sim_queue_take(held, 0));
	if (reverse)
		sim_queue_reverse(held);
	json_object_set_new(order->result, "released", json_integer(count));
	return true;
}

static bool repeat(const struct sim_order *order)
{
	const struct sim_queue *past = &order->modem->past_reports;
	int64_t skipped = (int64_t)past->length - sim_field_number(order->given, "count", 1);

	for (const struct sim_message *report = past->first; report; report = report->next)
		if (skipped-- <= 0)
			sim_network_reissue(order->modem, sim_message_new(&report->pdu, true, 0));
	return true;
}

static bool make_report(const struct sim_order *order)
{
	struct sms_report report = {
		.reference = (uint8_t)sim_field_number(order->given, "reference", 0),
		.status = (uint8_t)sim_field_number(order->given, "status", 0),
		.submitted_at = time_field(order, "submitted_at"),
		.finished_at = sim_network_time(order->modem),
	};

	TEXT_COPY(report.recipient, sim_field_text(order->given, "recipient", ""));
	if (!has_room(order, 1))
		return false;
	sim_network_report(order->modem, &report, 0);
	return true;
}

static const struct sim_field receive_fields[] = {
	SIM_FIELD("text", SIM_TEXT, 0, LONGEST_TEXT),
	SIM_FIELD("data", SIM_HEX, 0, LONGEST_TEXT),
	SIM_FIELD("sender", SIM_TEXT, 0, PDU_ADDRESS_SIZE - 1),
	SIM_FIELD("order", SIM_NUMBERS, 1, SMS_MAX_PARTS),
	SIM_FIELD("reference", SIM_NUMBER, 0, 255),
	SIM_FIELD("class", SIM_NUMBER, 0, 3),
	SIM_FIELD("port", SIM_NUMBER, 0, 65535),
	SIM_FIELD("language", SIM_TEXT, 1, 32),
	SIM_FIELD("sent_at", SIM_NUMBER, 0, LATEST_TIME),
	SIM_FIELD("count", SIM_NUMBER, 1, SIM_MAX_QUEUED),
	{ 0 },
};

static const struct sim_field store_fields[] = {
	SIM_FIELD_NEEDED("pdu", SIM_HEX, 1, PDU_MAX_OCTETS),
	SIM_FIELD_CHOICE("store", sim_store_names),
	SIM_FIELD("index", SIM_NUMBER, 0, SIM_MAX_SLOTS),
	SIM_FIELD("status", SIM_NUMBER, 0, 3),
	{ 0 },
};

static const struct sim_field release_fields[] = {
	SIM_FIELD("count", SIM_NUMBER, 0, SIM_MAX_QUEUED),
	SIM_FIELD("order", SIM_NUMBERS, 0, SIM_MAX_QUEUED),
	SIM_FIELD_FLAG("reverse"),
	{ 0 },
};

static const struct sim_field report_fields[] = {
	SIM_FIELD_NEEDED("reference", SIM_NUMBER, 0, 255),
	SIM_FIELD("recipient", SIM_TEXT, 0, NUMBER_MAX_DIGITS + 1),
	SIM_FIELD("status", SIM_NUMBER, 0, 255),
	SIM_FIELD("submitted_at", SIM_NUMBER, 0, LATEST_TIME),
	{ 0 },
};

static const struct sim_field pdu_fields[] = { SIM_FIELD_NEEDED("pdu", SIM_HEX, 1, PDU_MAX_OCTETS),
	                                       { 0 } };
static const struct sim_field call_fields[] = {
	SIM_FIELD("caller", SIM_TEXT, 0, NUMBER_MAX_DIGITS + 1), { 0 }
};
static const struct sim_field repeat_fields[] = { SIM_FIELD("count", SIM_NUMBER, 1, SIM_REMEMBERED),
	                                          { 0 } };

const struct sim_control sim_traffic_controls[] = {
	{ "receive", receive_fields, receive },   { "receive_pdu", pdu_fields, receive_pdu },
	{ "store", store_fields, fill_slot },     { "call", call_fields, ring },
	{ "release", release_fields, release },   { "repeat", repeat_fields, repeat },
	{ "report", report_fields, make_report }, { 0 },
};
