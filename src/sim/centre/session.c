/* One client's connection: binding, and the PDUs in both directions. */
#include "base/json.h"
#include "base/text.h"
#include "sim/air.h"
#include "sim/centre/state.h"

enum {
	READ_SIZE = 32768,
	MOST_UNREAD = 1 << 20 /* a client that reads nothing is not listened to either */
};

void centre_session_write(struct centre_session *session, uint32_t command, uint32_t status,
                          uint32_t sequence, const void *body, size_t length)
{
	wire_add_number(&session->output, (uint32_t)(WIRE_HEADER + length), 4);
	wire_add_number(&session->output, command, 4);
	wire_add_number(&session->output, status, 4);
	wire_add_number(&session->output, sequence, 4);
	buffer_add(&session->output, body, length);
}

void centre_session_close(struct centre *centre, struct centre_session *session)
{
	for (struct centre_pdu *pdu;
	     (pdu = centre_queue_take_due(&session->unacknowledged, INT64_MAX));)
		centre_queue_add(&centre->deliveries, pdu);
	centre_queue_clear(&session->answers);
	buffer_free(&session->input);
	buffer_free(&session->output);
	if (session->socket != NO_HANDLE)
		centre_record(centre, "closed", NULL);
	poller_close_handle(session->socket);
	*session = (struct centre_session){ .socket = NO_HANDLE };
}

static uint32_t judge_bind(const struct centre_settings *settings, const char *system_id,
                           const char *password)
{
	if (settings->system_id[0] && !text_equal(settings->system_id, system_id))
		return WIRE_BAD_SYSTEM_ID;
	if (!text_equal(settings->password, password))
		return WIRE_BAD_PASSWORD;
	return (uint32_t)settings->bind_status;
}

static void take_bind(struct centre *centre, struct centre_session *session, uint32_t command,
                      uint32_t sequence, struct wire_reader body)
{
	static const char *const kinds[] = { [WIRE_BIND_RECEIVER] = "receiver",
		                             [WIRE_BIND_TRANSMITTER] = "transmitter",
		                             [WIRE_BIND_TRANSCEIVER] = "transceiver" };
	static const char name[] = "simulator";
	const char *system_id = wire_text(&body, sizeof centre->settings.system_id);
	const char *password = wire_text(&body, sizeof centre->settings.password);
	const char *system_type = wire_text(&body, 13);
	uint32_t version = wire_number(&body, 1);
	uint32_t status = judge_bind(&centre->settings, system_id, password);

	wire_octets(&body, 2);
	wire_text(&body, 41);
	if (body.ran_short || body.left)
		status = WIRE_BAD_COMMAND_LENGTH;
	else if (session->may_submit || session->may_receive)
		status = WIRE_ALREADY_BOUND;
	centre_record(centre, status ? "bind_refused" : "bound",
	              json_pack("{ss so so si si}", "kind", kinds[command], "system_id",
	                        json_text("%s", system_id), "system_type",
	                        json_text("%s", system_type), "version", (int)version, "status",
	                        (int)status));
	centre_session_write(session, command | WIRE_RESPONSE, status, sequence, name,
	                     status ? 0 : sizeof name);
	if (status)
		return;
	centre->counts.binds++;
	session->may_submit = command != WIRE_BIND_RECEIVER;
	session->may_receive = command != WIRE_BIND_TRANSMITTER;
}

static void take_acknowledgement(struct centre *centre, struct centre_session *session,
                                 uint32_t status, uint32_t sequence)
{
	struct centre_pdu *pdu = centre_queue_take_numbered(&session->unacknowledged, sequence);

	if (!pdu)
		return;
	if (centre->air)
		centre_record(centre, status ? "declined" : "acknowledged",
		              json_pack("{ss sI si}", "kind",
		                        pdu->is_receipt ? "report" : "message", "serial",
		                        (json_int_t)pdu->serial, "status", (int)status));
	if (status) {
		pdu->due = centre->now + centre->settings.retry_ms * 1000;
		centre_queue_add(&centre->deliveries, pdu);
		return;
	}
	centre->counts.acknowledged++;
	free(pdu);
}

static void take_pdu(struct centre *centre, struct centre_session *session, struct wire_reader pdu)
{
	uint32_t command = wire_number(&pdu, 4);
	uint32_t status = wire_number(&pdu, 4);
	uint32_t sequence = wire_number(&pdu, 4);

	if (command & WIRE_RESPONSE) {
		if (command == (WIRE_ENQUIRE_LINK | WIRE_RESPONSE))
			centre_record(centre, "alive", NULL);
		else if (command == (WIRE_UNBIND | WIRE_RESPONSE))
			session->closing = true;
		else
			take_acknowledgement(centre, session, status, sequence);
	} else if (command == WIRE_SUBMIT_SM) {
		centre_take_submit(centre, session, sequence, pdu);
	} else if (command == WIRE_BIND_RECEIVER || command == WIRE_BIND_TRANSMITTER ||
	           (command == WIRE_BIND_TRANSCEIVER && centre->settings.transceiver)) {
		take_bind(centre, session, command, sequence, pdu);
	} else if (command == WIRE_ENQUIRE_LINK || command == WIRE_UNBIND) {
		centre->counts.enquiries += command == WIRE_ENQUIRE_LINK;
		centre->counts.unbinds += command == WIRE_UNBIND;
		session->closing = command == WIRE_UNBIND;
		centre_session_write(session, command | WIRE_RESPONSE, WIRE_OK, sequence, "", 0);
	} else {
		centre_session_write(session, WIRE_RESPONSE, WIRE_BAD_COMMAND, sequence, "", 0);
	}
}

static void give_answers(struct centre *centre, struct centre_session *session)
{
	for (struct centre_pdu *pdu;
	     !session->closing && (pdu = centre_queue_take_due(&session->answers, centre->now));) {
		if (pdu->command)
			centre_session_write(session, pdu->command, pdu->status, pdu->sequence,
			                     pdu->body, pdu->length);
		session->closing = pdu->then_cut;
		free(pdu);
	}
}

static bool may_deliver(const struct centre *centre, const struct centre_session *session)
{
	return session->may_receive && !session->closing && !centre->settings.silent &&
	       (int64_t)session->unacknowledged.length < centre->settings.deliver_window;
}

static void deliver(struct centre *centre, struct centre_session *session)
{
	for (struct centre_pdu *pdu;
	     may_deliver(centre, session) &&
	     (pdu = centre_queue_take_due(&centre->deliveries, centre->now));) {
		pdu->sequence = ++session->sequence;
		centre_session_write(session, pdu->command, WIRE_OK, pdu->sequence, pdu->body,
		                     pdu->length);
		centre_queue_add(&session->unacknowledged, pdu);
	}
}

static void give_due(struct centre *centre, struct centre_session *session)
{
	if (centre->settings.report_before_answer)
		deliver(centre, session);
	give_answers(centre, session);
	deliver(centre, session);
}

static void take_whole_pdus(struct centre *centre, struct centre_session *session)
{
	struct wire_reader in = { (const uint8_t *)buffer_text(&session->input),
		                  session->input.length, false };

	while (in.left >= WIRE_HEADER && !session->closing) {
		struct wire_reader pdu = in;
		uint32_t length = wire_number(&pdu, 4);

		if (length < WIRE_HEADER || length > WIRE_LONGEST) {
			centre_session_write(session, WIRE_RESPONSE, WIRE_BAD_COMMAND_LENGTH, 0, "",
			                     0);
			session->closing = true;
		}
		if (session->closing || !wire_octets(&in, length))
			break;
		pdu.left = length - 4;
		if (!centre->settings.silent)
			take_pdu(centre, session, pdu);
		give_due(centre, session);
	}
	buffer_drop(&session->input, session->input.length - in.left);
}

/* The record is written before the client can see the answer that it describes. */
static void flush(struct centre *centre, struct centre_session *session)
{
	struct buffer *output = &session->output;
	size_t written = 1;

	air_flush(centre->air);
	while (output->length && written) {
		written = io_write_some(session->socket, output->bytes, output->length);
		buffer_drop(output, written);
	}
}

int64_t centre_session_serve(struct centre *centre, struct centre_session *session)
{
	char bytes[READ_SIZE];
	size_t length = 0;
	struct fault why;

	flush(centre, session);
	if (centre->settings.reading && session->output.length < MOST_UNREAD &&
	    !io_read(session->socket, bytes, sizeof bytes, &length, &why))
		session->closing = true;
	centre->now = clock_system_micros();
	buffer_add(&session->input, bytes, length);
	take_whole_pdus(centre, session);
	give_due(centre, session);
	flush(centre, session);
	if (session->closing) {
		centre_session_close(centre, session);
		return centre->now;
	}

	/* The poller tells only of changes, so read again until there is nothing. */
	int64_t next = length ? centre->now : INT64_MAX;
	if (session->answers.first)
		next = least(next, session->answers.first->due);
	if (centre->deliveries.first && may_deliver(centre, session))
		next = least(next, centre->deliveries.first->due);
	return next;
}
