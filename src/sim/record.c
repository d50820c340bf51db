/* What a modem adds to the record of the air. */
#include "sim/air.h"
#include "sim/modem.h"
#include "sms/header.h"
#include "sms/join.h"

#include <sodium.h>

void sim_record(struct sim_modem *modem, const char *event, json_t *fields)
{
	if (modem->air)
		air_write(modem->air,
		          json_pack("{ss si ss sI}", "event", event, "modem", modem->number, "sim",
		                    modem->settings.iccid, "us", (json_int_t)modem->now),
		          fields);
	else
		json_decref(fields);
}

json_t *sim_pdu_json(const struct pdu *pdu)
{
	char hex[2 * PDU_MAX_OCTETS + 1];

	pdu_to_hex(pdu, hex);
	return json_string(hex);
}

static void add_content(json_t *fields, const struct sms_user_data *data)
{
	char hex[2 * sizeof data->payload + 1];
	struct sms_joined joined = { 0 };

	if (data->coding == SMS_BINARY) {
		sodium_bin2hex(hex, sizeof hex, data->payload, data->payload_length);
		json_object_set_new(fields, "data", json_string(hex));
		return;
	}
	sms_join(&data, 1, &joined);
	json_object_set_new(fields, "text", json_string(buffer_text(&joined.text)));
	sms_joined_free(&joined);
}

json_t *sim_submit_json(const struct sim_submit *submit)
{
	const struct sms_submit *sms = &submit->sms;

	if (!submit->readable)
		return json_pack("{ss sI}", "pdu", submit->hex, "pdu_us",
		                 (json_int_t)submit->pdu_at);

	struct sms_piece piece = header_read(&sms->data).piece;
	json_t *fields =
		json_pack("{ss sI ss si si si sb sb sI sb}", "pdu", submit->hex, "pdu_us",
	                  (json_int_t)submit->pdu_at, "recipient", sms->to.text, "piece_reference",
	                  piece.reference, "piece_number", piece.number, "piece_total", piece.total,
	                  "want_report", sms->want_report, "flash", sms->flash, "validity_s",
	                  (json_int_t)(sms->validity / SECOND), "link_setup", submit->link_setup);
	if (sms->message_class)
		json_object_set_new(fields, "class", json_integer(sms->message_class));
	add_content(fields, &sms->data);
	return fields;
}
