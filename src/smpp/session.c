#include "smpp/session.h"

#include "base/memory.h"
#include "smpp/status.h"

#define CONFIRMATION_GAP (SECOND / 4)

enum {
	VERSION_3_4 = 0x34,
	MOST_UNREAD_ANSWERS = 20000,
	/* A whole window of the longest payloads fits, with the answers. */
	OUTPUT_CEILING = (SMPP_MAX_IN_FLIGHT + 100) * SMPP_LONGEST_PDU
};

static const char ended_by_centre[] = "the centre has ended the session";

static void put_bare(struct smpp_session *session, uint32_t command, uint32_t status,
                     uint32_t sequence)
{
	smpp_end_pdu(&session->output, smpp_begin_pdu(&session->output, command, status, sequence));
}

/* 4.1 */
static void put_bind(struct smpp_session *session, const char *system_id)
{
	const struct smpp_config *config = session->role.config;
	struct buffer *out = &session->output;
	size_t start = smpp_begin_pdu(out, session->role.bind, SMPP_OK,
	                              smpp_next_sequence(&session->sequence));

	smpp_put_text(out, system_id);
	smpp_put_text(out, config->password);
	smpp_put_text(out, config->system_type);
	smpp_put_number(out, VERSION_3_4, 1);
	smpp_put_number(out, 0, 2); /* addr_ton, addr_npi */
	smpp_put_text(out, config->address_range);
	smpp_end_pdu(out, start);
}

struct smpp_session *smpp_session_new(struct smpp_role role, const char *system_id,
                                      uint32_t last_sequence, msec now)
{
	struct smpp_session *session = memory_new(1, sizeof *session);

	session->role = role;
	session->sequence = last_sequence;
	session->output.ceiling = OUTPUT_CEILING;
	session->deadline = now + role.config->connect_timeout;
	session->enquired_at = now;
	smpp_arrivals_init(&session->arrivals);
	put_bind(session, system_id);
	return session;
}

void smpp_session_free(struct smpp_session *session)
{
	const struct channel_events *events = session->role.events;

	if (session->arrivals.serial > session->confirmed_serial)
		events->disconnected(events->owner, session->arrivals.connection);
	smpp_arrivals_free(&session->arrivals);
	buffer_free(&session->input);
	buffer_free(&session->output);
	free(session);
}

static void note_trouble(struct smpp_session *session, enum channel_state state, const char *reason)
{
	if (*session->trouble.why.text)
		return;
	session->trouble.state = state;
	fault_format(&session->trouble.why, "%s", reason);
}

void smpp_session_end(struct smpp_session *session, enum channel_state state, const char *reason)
{
	struct fault doubt;

	note_trouble(session, state, reason);
	session->phase = SMPP_ENDED;
	fault_format(&doubt, "no answer came before the connection ended: %s", reason);
	if (session->role.window)
		smpp_window_give_up(session->role.window, NEVER, doubt.text);
}

void smpp_session_drain(struct smpp_session *session, enum channel_state state, const char *reason)
{
	note_trouble(session, state, reason);
	if (session->phase == SMPP_BINDING)
		smpp_session_end(session, state, reason);
	else if (session->phase == SMPP_BOUND)
		session->phase = SMPP_DRAINING;
}

void smpp_session_save(struct smpp_session *session)
{
	/* A centre may drop what gets an error, but it sends again what gets no answer. */
	if (!smpp_arrivals_save(&session->arrivals, session->role.events, &session->output))
		smpp_session_drain(session, CHANNEL_ABSENT,
		                   "what the centre delivers cannot be saved in the journal");
}

static void put_enquiry(struct smpp_session *session, enum smpp_command command, msec now)
{
	session->enquiry = smpp_next_sequence(&session->sequence);
	session->enquired_at = now;
	session->enquired_serial = session->arrivals.serial;
	put_bare(session, command, SMPP_OK, session->enquiry);
}

void smpp_session_unbind(struct smpp_session *session, struct deadline by)
{
	if (session->phase != SMPP_BOUND && session->phase != SMPP_DRAINING) {
		smpp_session_end(session, CHANNEL_ABSENT, "the link was closed");
		return;
	}
	smpp_session_save(session);
	put_enquiry(session, SMPP_UNBIND, clock_now());
	session->phase = SMPP_UNBINDING;
	session->deadline = by.at;
}

static void take_bind_answer(struct smpp_session *session, const struct smpp_pdu *answer)
{
	struct fault why;

	if (answer->command != SMPP_RESPONSE &&
	    answer->command != (session->role.bind | SMPP_RESPONSE))
		return;
	if (answer->command != SMPP_RESPONSE && answer->status == SMPP_OK) {
		smpp_copy_word(session->centre, sizeof session->centre, answer->body);
		session->phase = SMPP_BOUND;
		return;
	}
	smpp_explain_refused_bind(session->role.bind, answer->status, &why);
	smpp_session_end(session, CHANNEL_REFUSED, why.text);
}

static void take_enquiry_answer(struct smpp_session *session, uint32_t status)
{
	const struct channel_events *events = session->role.events;

	session->enquiry = 0;
	if (session->enquired_serial > session->confirmed_serial) {
		session->confirmed_serial = session->enquired_serial;
		events->confirmed(events->owner, session->arrivals.connection,
		                  session->confirmed_serial);
	}
	if (session->phase == SMPP_UNBINDING)
		smpp_session_end(session, CHANNEL_ABSENT, "the link was closed");
	else if (status == SMPP_NOT_BOUND)
		smpp_session_drain(session, CHANNEL_ABSENT, "the centre has forgotten the bind");
}

/* An answer to nothing that we wait for is passed over. */
static void take_answer(struct smpp_session *session, const struct smpp_pdu *answer, msec now)
{
	bool may_be_for_part =
		session->role.window && (answer->command == SMPP_RESPONSE ||
	                                 answer->command == (SMPP_SUBMIT_SM | SMPP_RESPONSE));

	if (session->phase == SMPP_BINDING) {
		take_bind_answer(session, answer);
	} else if (session->enquiry && answer->sequence == session->enquiry) {
		session->proven = true;
		take_enquiry_answer(session, answer->status);
	} else if (may_be_for_part && smpp_window_answer(session->role.window, answer, now)) {
		session->proven = true;
		if (answer->status == SMPP_NOT_BOUND)
			smpp_session_drain(session, CHANNEL_ABSENT,
			                   "the centre has forgotten the bind");
	}
}

static int flights(const struct smpp_session *session)
{
	return session->role.window ? session->role.window->flying : 0;
}

static void take_unbind(struct smpp_session *session, const struct smpp_pdu *request, msec now)
{
	if (session->unbind_request.command)
		return;
	session->unbind_request = *request;
	session->deadline = now + SMPP_UNBIND_WAIT;
	smpp_session_drain(session, CHANNEL_ABSENT, ended_by_centre);
}

static void take_request(struct smpp_session *session, const struct smpp_pdu *request, msec now)
{
	session->unread_answers++;
	if (request->command == SMPP_DELIVER_SM || request->command == SMPP_DATA_SM) {
		if (session->role.events->arrived && session->phase != SMPP_UNBINDING)
			smpp_arrivals_add(&session->arrivals, session->role.config, request);
	} else if (request->command == SMPP_ENQUIRE_LINK) {
		put_bare(session, SMPP_ENQUIRE_LINK | SMPP_RESPONSE, SMPP_OK, request->sequence);
	} else if (request->command == SMPP_UNBIND) {
		take_unbind(session, request, now);
	} else if (request->command != SMPP_ALERT_NOTIFICATION) { /* which has no answer */
		put_bare(session, SMPP_RESPONSE, SMPP_INVALID_COMMAND, request->sequence);
	}
}

static void take_input(struct smpp_session *session, msec now)
{
	struct smpp_bytes in = { .at = (const uint8_t *)session->input.bytes,
		                 .length = session->input.length };
	enum smpp_framing framing = SMPP_INCOMPLETE;
	int flying = flights(session);
	struct smpp_pdu pdu;

	while (session->phase != SMPP_ENDED && (framing = smpp_take_pdu(&in, &pdu)) == SMPP_WHOLE) {
		session->heard_at = now;
		if (pdu.command & SMPP_RESPONSE)
			take_answer(session, &pdu, now);
		else
			take_request(session, &pdu, now);
	}
	/* A sync for receipts alone would keep the window empty, so that is filled first. */
	if (flights(session) == flying || session->arrivals.message_count ||
	    session->phase != SMPP_BOUND || framing == SMPP_GARBAGE)
		smpp_session_save(session);
	buffer_drop(&session->input, session->input.length - in.length);
	if (framing == SMPP_GARBAGE)
		smpp_session_end(
			session, CHANNEL_SILENT,
			"what the centre sends is not SMPP; check the port, and whether it "
			"needs smpps://");
}

static msec enquiry_due(const struct smpp_session *session)
{
	const struct smpp_config *config = session->role.config;

	if (session->enquiry)
		return session->enquired_at + config->send_timeout;
	if (session->arrivals.serial > session->confirmed_serial)
		return session->enquired_at + least(CONFIRMATION_GAP, config->keep_alive);
	return session->enquired_at + config->keep_alive;
}

msec smpp_session_due(const struct smpp_session *session)
{
	const struct smpp_window *window = session->role.window;

	if (session->phase == SMPP_ENDED || (session->phase == SMPP_DRAINING && !flights(session)))
		return 0;
	if (session->phase == SMPP_BINDING || session->phase == SMPP_UNBINDING ||
	    session->unbind_request.command)
		return session->deadline;
	return least(enquiry_due(session), window ? smpp_window_deadline(window) : NEVER);
}

static void keep_watch(struct smpp_session *session, msec now)
{
	static const char unanswered[] = "the centre did not answer a part within send_timeout";
	struct smpp_window *window = session->role.window;

	if (window && now >= smpp_window_deadline(window)) {
		smpp_window_give_up(window, now, unanswered);
		smpp_session_drain(session, CHANNEL_SILENT, unanswered);
	}
	if (session->phase == SMPP_DRAINING && !flights(session))
		smpp_session_unbind(session, (struct deadline){ now + SMPP_UNBIND_WAIT });
	else if (now < enquiry_due(session))
		return;
	else if (session->enquiry && session->heard_at <= session->enquired_at)
		smpp_session_end(session, CHANNEL_SILENT, "the centre no longer answers");
	else /* also after one that a busy centre has passed over */
		put_enquiry(session, SMPP_ENQUIRE_LINK, now);
}

static void answer_unbind(struct smpp_session *session, msec now)
{
	if (flights(session) && now < session->deadline)
		return;
	put_bare(session, SMPP_UNBIND | SMPP_RESPONSE, SMPP_OK, session->unbind_request.sequence);
	smpp_session_end(session, CHANNEL_ABSENT, ended_by_centre);
}

bool smpp_session_may_read(const struct smpp_session *session)
{
	return session->unread_answers < MOST_UNREAD_ANSWERS;
}

void smpp_session_serve(struct smpp_session *session, msec now)
{
	if (session->input.length && session->phase != SMPP_ENDED)
		take_input(session, now);
	if (session->phase == SMPP_ENDED)
		return;
	if (session->unbind_request.command)
		answer_unbind(session, now);
	else if (session->phase == SMPP_BOUND || session->phase == SMPP_DRAINING)
		keep_watch(session, now);
	else if (now >= session->deadline)
		smpp_session_end(session, CHANNEL_SILENT,
		                 "the centre does not answer the bind; check the port, and whether "
		                 "it needs smpps://");
}
