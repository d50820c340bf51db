/* One bind, from its request to its end. It turns `input` into events and `output`: no I/O. */
#pragma once

#include "smpp/arrivals.h"
#include "smpp/window.h"

#define SMPP_UNBIND_WAIT SECOND

enum smpp_phase {
	SMPP_BINDING,
	SMPP_BOUND,
	SMPP_DRAINING, /* it ends when its parts in flight have finished */
	SMPP_UNBINDING,
	SMPP_ENDED
};

/* Why a connection ended, or could not be made. */
struct smpp_trouble {
	enum channel_state state;
	struct fault why;
};

struct smpp_role {
	const struct smpp_config *config;
	const struct channel_events *events; /* without `arrived`, all is left with the centre */
	struct smpp_window *window;          /* NULL if it sends no parts */
	enum smpp_command bind;
};

/* The bind of the connection that sends. */
static inline enum smpp_command smpp_first_bind(const struct smpp_config *config)
{
	return config->bind == SMPP_AS_TRANSCEIVER ? SMPP_BIND_TRANSCEIVER : SMPP_BIND_TRANSMITTER;
}

struct smpp_session {
	struct smpp_role role;
	enum smpp_phase phase;
	struct smpp_trouble trouble; /* set when it drains or ends */
	char centre[32];             /* what it calls itself */
	bool proven;                 /* it has answered something after the bind */
	struct buffer input, output;
	size_t unread_answers; /* how many requests came since `output` was last empty */
	uint32_t sequence;
	msec deadline; /* of binding, or of unbinding by either side */
	msec heard_at;
	struct smpp_arrivals arrivals;
	struct smpp_pdu unbind_request; /* answered once the parts in flight are */

	/* An answer to enquire_link also shows that the centre has read our acknowledgements. */
	msec enquired_at;
	uint32_t enquiry; /* its sequence; 0 if none is open */
	int64_t enquired_serial, confirmed_serial;
};

struct smpp_session *smpp_session_new(struct smpp_role role, const char *system_id,
                                      uint32_t last_sequence, msec now);
/* Only once it has ended. */
void smpp_session_free(struct smpp_session *session);

/* False while the centre leaves too many of our answers unread. */
bool smpp_session_may_read(const struct smpp_session *session);
/* Takes the whole PDUs in `input`, and does what is due. */
void smpp_session_serve(struct smpp_session *session, msec now);
/* Saves and acknowledges the receipts that came together with answers to parts. */
void smpp_session_save(struct smpp_session *session);
/* When the next thing is due. */
msec smpp_session_due(const struct smpp_session *session);

void smpp_session_drain(struct smpp_session *session, enum channel_state state, const char *reason);
void smpp_session_unbind(struct smpp_session *session, struct deadline by);
/* Its parts in flight are in doubt. The first trouble is the one that is kept. */
void smpp_session_end(struct smpp_session *session, enum channel_state state, const char *reason);
