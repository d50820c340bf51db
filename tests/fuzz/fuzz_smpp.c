/*
 * Any bytes from a centre, to a bound session with a window of parts: every part finishes once,
 * what is handed over is sound, the answers are whole PDUs, and the session ends.
 */
#include "smpp/session.h"

#include "base/log.h"

#include <assert.h>
#include <string.h>
#include <unistr.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum {
	WINDOW = 4
};

struct owner {
	struct channel_part parts[WINDOW];
	int finished[WINDOW];
	bool journal_fails;
	struct buffer copy;
};

static void check_text(const char *text, size_t size)
{
	assert(strnlen(text, size) < size && !u8_check((const uint8_t *)text, strlen(text)));
}

static void may_go(void *owner, struct channel_part *const *parts, size_t count)
{
	(void)owner;
	for (size_t i = 0; i < count; i++)
		parts[i]->cleared = true;
}

static void finished(void *context, struct channel_part *part, const struct submit_result *result)
{
	struct owner *owner = context;

	owner->finished[part - owner->parts]++;
	check_text(result->id, sizeof result->id);
	assert(result->outcome == SUBMIT_ACCEPTED || *result->why.text);
}

static void check_message(struct owner *owner, const struct sms_incoming *message)
{
	const struct sms_body *body = &message->body;

	check_text(message->from, sizeof message->from);
	assert(body->payload_length <= SMS_MAX_INCOMING && body->header_length < SMS_MAX_OCTETS);
	assert(message->piece.number <= message->piece.total && message->message_class <= 4);
	/* Reading every byte shows the sanitizer one that lies outside the input. */
	if (body->header_length)
		buffer_add(&owner->copy, body->header, body->header_length);
	if (body->payload_length)
		buffer_add(&owner->copy, body->payload, body->payload_length);
	for (size_t i = 0; body->coding == SMS_GSM7 && i < body->payload_length; i++)
		assert(body->payload[i] < 0x80);
}

static bool arrived(void *context, const struct channel_arrivals *arrivals)
{
	struct owner *owner = context;

	for (size_t i = 0; i < arrivals->message_count; i++)
		check_message(owner, &arrivals->messages[i]);
	for (size_t i = 0; i < arrivals->receipt_count; i++) {
		const struct sms_receipt *receipt = &arrivals->receipts[i];

		check_text(receipt->id, sizeof receipt->id);
		check_text(receipt->text_id, sizeof receipt->text_id);
		check_text(receipt->recipient, sizeof receipt->recipient);
		check_text(receipt->detail, sizeof receipt->detail);
		assert(*receipt->id || *receipt->text_id);
	}
	return !owner->journal_fails;
}

static void confirmed(void *owner, int64_t connection, int64_t serial)
{
	(void)owner;
	assert(connection > 0 && serial > 0);
}

static void disconnected(void *owner, int64_t connection)
{
	(void)owner;
	assert(connection > 0);
}

static void check_output(const struct buffer *output)
{
	struct smpp_bytes out = { .at = (const uint8_t *)output->bytes, .length = output->length };
	struct smpp_pdu pdu;

	while (smpp_take_pdu(&out, &pdu) == SMPP_WHOLE)
		continue;
	assert(out.length == 0);
}

static void bind_and_send(struct smpp_session *session, struct owner *owner)
{
	smpp_end_pdu(&session->input,
	             smpp_begin_pdu(&session->input, SMPP_BIND_TRANSCEIVER | SMPP_RESPONSE, 0, 1));
	smpp_session_serve(session, clock_now());
	assert(session->phase == SMPP_BOUND);
	for (size_t i = 0; i < WINDOW; i++)
		smpp_window_queue(session->role.window, &owner->parts[i]);
	smpp_window_write(session->role.window, &session->output, &session->sequence);
}

/* The first byte chooses the case; the rest come in reads of a length that it sets too. */
static void play(struct smpp_session *session, const uint8_t *bytes, size_t length)
{
	size_t step = bytes[0] >> 3 ? bytes[0] >> 3 : length;
	msec now = clock_now();

	for (size_t at = 1; at < length && session->phase != SMPP_ENDED; at += step) {
		buffer_add(&session->input, bytes + at,
		           (size_t)least((int64_t)step, (int64_t)(length - at)));
		now += SECOND / 4;
		smpp_session_serve(session, now);
		assert(session->phase == SMPP_ENDED || session->input.length < SMPP_LONGEST_PDU);
	}
	for (int waits = 0; session->phase != SMPP_ENDED; waits++) {
		assert(waits < 10);
		now = greatest(now, smpp_session_due(session));
		smpp_session_serve(session, now);
	}
}

static void say_nothing(enum log_level level, const char *line)
{
	(void)level;
	(void)line;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
	if (!length)
		return -1;

	struct smpp_config config = { .name = "fuzz",
		                      .default_alphabet = bytes[0] & 1,
		                      .receipt_recipient = true,
		                      .in_flight = WINDOW,
		                      .send_timeout = MINUTE,
		                      .connect_timeout = 10 * SECOND,
		                      .keep_alive = 30 * SECOND };
	struct owner owner = { .journal_fails = bytes[0] & 2 };
	struct channel_events events = { .owner = &owner,
		                         .may_go = may_go,
		                         .finished = finished,
		                         .arrived = arrived,
		                         .confirmed = confirmed,
		                         .disconnected = disconnected };
	struct smpp_window window;

	log_divert(say_nothing);
	smpp_window_init(&window, &config, &events);

	struct smpp_role role = { &config, &events, &window, SMPP_BIND_TRANSCEIVER };
	struct smpp_session *session = smpp_session_new(role, "test", 0, clock_now());

	if (bytes[0] & 4)
		bind_and_send(session, &owner);
	play(session, bytes, length);
	check_output(&session->output);
	for (size_t i = 0; i < WINDOW; i++)
		assert(owner.finished[i] == (bytes[0] & 4 ? 1 : 0));
	smpp_session_free(session);
	smpp_window_free(&window);
	buffer_free(&owner.copy);
	return 0;
}
